"""Every change from format 1 to format 2, by the kind of document that it changes, in the order in which they run.

A step takes one parsed JSON document and returns it upgraded. It may change its argument, reads nothing else, and
leaves a document that is already upgraded as it is. The parts of a document are upgraded before the document itself:
a ledger's steps see plans, decisions and runs that have been through theirs.
"""

from collections.abc import Callable
from typing import Any

from app.migration import (
    citations,
    consultation,
    decision_records,
    decision_sources,
    finalize,
    outbox,
    plain_names,
    plan_files,
    run_requests,
    stuck,
)

Json = dict[str, Any]
Step = Callable[[Json], Json]

# In a plan.
FINDING: list[Step] = [
    citations.list_the_citation,
]

# In a ledger or a snapshot.
PLAN: list[Step] = [
    plan_files.list_the_file,
]

# In a ledger, a snapshot, a saved consultation, or the decision.json of a run.
DECISION: list[Step] = [
    decision_records.mark_those_with_no_record,
    decision_sources.name_the_challenged_text,
    decision_sources.name_the_task_to_draft,
]

# In a ledger or a saved consultation.
CONSULTATION: list[Step] = [
    consultation.keep_files_as_places,
    consultation.rename_talks,
]

# In Redis, or in a local ledger.
LEDGER: list[Step] = [
    finalize.name_plan_and_verdict,
    finalize.take_in_the_check,
    run_requests.type_the_runs,
    decision_records.note_the_answered_offer,
    stuck.name_the_fields,
    plain_names.rename_read_ticket,
    outbox.move_posts_to_the_outbox,  # last, since other steps read the old posts
]

SNAPSHOT: list[Step] = []

# What the publisher has put on a pull request.
PAGE: list[Step] = []

# {"name": ..., "payload": ...}
QUEUED_JOB: list[Step] = [
    plain_names.rename_publish_job,
]

# In Redis, or the metadata.json of a run folder, which lacks the run's files.
RUN_RECORD: list[Step] = [
    plain_names.call_papers_artifacts,
]

# The state.json of a run folder.
LOCAL_LEDGER: list[Step] = []

# The consultation.json of a run folder.
SAVED_CONSULTATION: list[Step] = []

# The task.json of a run folder.
SAVED_TASK: list[Step] = []
