"""Lets one run at a time work on a plan. Each saves a whole ledger, so two at once would lose what one had found."""

import fcntl
import hashlib
from contextlib import ExitStack

from app.deliberation.panel import Refused
from app.local.terminal import BadInput
from app.plans import Document
from app.settings import Settings


class PlanLocks(ExitStack):
    """Holds plans until the block ends. The system lets go of them if the process is killed."""

    def take(self, project: str, document: Document, *, from_stdin: bool = False) -> None:
        """Call it before loading the plan's ledger. A plan on standard input has no name, so it goes by its text."""
        plan = f"{project}\0{document.digest if from_stdin else document.path}"
        data_dir = Settings.load().data_dir
        file = data_dir / "locks" / hashlib.sha256(plan.encode(errors="replace")).hexdigest()[:32]
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            fcntl.flock(self.enter_context(file.open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"Another run is working on {document.path}. Run this again when it has ended.") from None
        except OSError as error:
            raise BadInput(f"PLAN_PANEL_DATA_DIR ({data_dir}) cannot be used: {error.strerror}.") from None
