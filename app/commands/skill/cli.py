"""plan-panel skill install."""

import hashlib
import os
from pathlib import Path

import app
from app.local.project import Project
from app.local.terminal import FAILED, PASSED, BadInput, complain, say

NAME = "plan-panel"
# The plugin's own copy, which stands beside our packages in a checkout and in a wheel.
SOURCE = Path(app.__file__).parent.parent / "plugins" / NAME / "skills" / NAME / "SKILL.md"
RECEIPT = ".installed"  # the digest of the text as it was installed, which tells an older copy from an edited one


async def install_skill(*, for_user: bool) -> int:
    text = SOURCE.read_text(encoding="utf-8")
    status = PASSED
    for folder in _user_folders() if for_user else _project_folders():
        file = folder / SOURCE.name
        try:
            done = _install(file, text)
        except OSError as error:
            raise BadInput(f"{file} cannot be written: {error.strerror}.") from None
        if done:
            say(f"{done}: {file}", whole=True)
        else:
            complain(f"{file} has been edited, and was left alone. To replace it, delete it and run this again.")
            status = FAILED
    return status


def _user_folders() -> list[Path]:
    """Claude Code reads only the first. Codex, Copilot and Cursor read the second."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return [claude / "skills" / NAME, Path.home() / ".agents/skills" / NAME]


def _project_folders() -> list[Path]:
    root = Project.around().root
    folders = [root / each / "skills" / NAME for each in (".claude", ".agents")]
    for folder in folders:
        if not all((folder / name).resolve().is_relative_to(root.resolve()) for name in (SOURCE.name, RECEIPT)):
            raise BadInput(f"A symbolic link leads {folder} out of the project. Remove it, or install with --user.")
    return [Path(os.path.relpath(folder)) for folder in folders]


def _install(file: Path, text: str) -> str | None:
    """What was done, in a word or two. None if the file is someone's own."""
    receipt = file.with_name(RECEIPT)
    done = "Installed"
    if file.exists():
        # Read as text, so that the line endings of a checkout on Windows are no edit.
        found = file.read_text(encoding="utf-8-sig", errors="replace")
        is_ours = receipt.is_file() and receipt.read_text(errors="replace").strip() == _digest(found)
        if found != text and not is_ours:
            return None
        done = "Up to date" if found == text else "Updated"
    if done != "Up to date":
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    receipt.write_text(f"{_digest(text)}\n")
    return done


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
