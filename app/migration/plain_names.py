"""A ledger's field and a job got plainer names."""

from typing import Any

Json = dict[str, Any]


def rename_read_ticket(ledger: Json) -> Json:
    if "reading" in ledger:
        ledger["read_ticket"] = ledger.pop("reading")
    return ledger


def rename_publish_job(job: Json) -> Json:
    if job["name"] == "tend":
        job["name"] = "publish"
    return job


def call_papers_artifacts(run_record: dict[str, Any]) -> dict[str, Any]:
    if "papers" in run_record:
        run_record["artifacts"] = run_record.pop("papers")
    return run_record
