"""Writes edits over a plan's own files."""

import errno
import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from app.ledger.findings import new_uid
from app.local.agent.rounds import if_unfinished
from app.local.results import file_as_named
from app.local.terminal import BadInput
from app.plans import Document, Placed, by_file, revise


def overwrite_plan(name: str, document: Document, placed: Sequence[Placed], folder: Path) -> None:
    """Writes every edited file, or none if one has changed since it was read or cannot be written.

    Each is written beside the original first, so a full disk cuts nothing short. `folder` has the edits as a patch.
    """
    drafts: dict[Path, Path] = {}
    with ExitStack() as cleanup:
        try:
            for file, edits in by_file(document, placed):
                shown = file_as_named(name, document.path, file.path)
                target = Path(shown).resolve()  # a link stays a link
                if target.read_bytes() != revise(file, []):
                    raise BadInput(f"{shown} changed in the meantime, and was left alone. The edits are in {folder}.")
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
                drafts[target] = target.with_name(f".plan-panel-{new_uid()}")
                cleanup.callback(drafts[target].unlink, missing_ok=True)
                drafts[target].touch(mode=0o600)
                drafts[target].write_bytes(revise(file, edits))
                shutil.copymode(target, drafts[target])
            for target, draft in drafts.items():
                if_unfinished(partial(_restore, target, target.read_bytes(), draft.read_bytes()))
                draft.replace(target)
        except OSError as error:
            raise BadInput(f"{shown}: {error.strerror}. The edits are in {folder}.") from None


def _restore(file: Path, original: bytes, edited: bytes) -> None:
    """Takes an edit back, unless someone has changed the file since."""
    if file.read_bytes() == edited:
        file.write_bytes(original)
