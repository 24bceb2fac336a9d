"""A consultation kept the paths of the files that it had read, and called its discussions `talks`."""

from typing import Any

LINES_KEPT = 2_000  # more than a prompt has room for


def keep_files_as_places(consultation: dict[str, Any]) -> dict[str, Any]:
    if paths := consultation.pop("read", None):
        consultation["places"] = [{"path": path, "line": 1, "count": LINES_KEPT, "mark": ""} for path in paths]
    return consultation


def rename_talks(consultation: dict[str, Any]) -> dict[str, Any]:
    if "talks" in consultation:
        consultation["discussions"] = consultation.pop("talks")
    return consultation
