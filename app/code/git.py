"""Runs git on a bare repository, cut off from this machine's config and unable to start other programs."""

import os
import re
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

NO_GIT = "git is not on PATH."
# How this machine reaches GitHub. No other variable is passed on.
INHERITED = ("PATH", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH")
CERTIFICATES = {"SSL_CERT_FILE": "GIT_SSL_CAINFO", "SSL_CERT_DIR": "GIT_SSL_CAPATH"}
ISOLATED = {
    "HOME": os.devnull,
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
}
INERT = {"core.hooksPath": os.devnull, "core.fsmonitor": "false", "protocol.allow": "never"}
LOGIN_IN_URL = re.compile(r"[^\s/']+@")  # a proxy's, which git may quote


class GitError(Exception):
    """The message is a sentence for a person, and holds no token."""


class GitFailed(GitError):
    """Git ran and gave up. The message is the start of what it said."""

    def __init__(self, said: str) -> None:
        first = next((line for line in said.splitlines() if line.startswith(("fatal: ", "error: "))), said.strip())
        cause = LOGIN_IN_URL.sub("", first.removeprefix("fatal: ").removeprefix("error: "))
        super().__init__(f"git: {cause[:300].rstrip('.')}.")
        self.said = said


class Git:
    """Its commands block, so they belong in a thread. Another thread may `stop` them."""

    def __init__(self, git_dir: Path, lock: int) -> None:
        """Git inherits the descriptor `lock`, so the lock is held for as long as git outlives a killed worker."""
        self._git_dir = git_dir
        self._lock = lock
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = threading.Event()

    @contextmanager
    def output(self, *args: str, stdin: str = "", config: Mapping[str, str] | None = None) -> Iterator[IO[bytes]]:
        """Starts a command, and yields its output. Raises GitError if it fails."""
        with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as errors:
            source.write(stdin.encode())
            source.seek(0)
            try:
                process = self._process = subprocess.Popen(
                    ["git", *args],
                    stdin=source,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=_environment(self._git_dir, INERT | dict(config or {})),
                    pass_fds=[self._lock],
                    start_new_session=True,
                )
            except FileNotFoundError:
                raise GitError(NO_GIT) from None
            with process:
                assert process.stdout is not None
                try:
                    if self._stopped.is_set():
                        self._kill()
                    yield process.stdout
                except BaseException:
                    self._kill()
                    raise
            if self._stopped.is_set():
                raise GitError("git was stopped.")
            if process.returncode:
                errors.seek(0)
                raise GitFailed(errors.read(4000).decode(errors="replace"))

    def stop(self) -> None:
        self._stopped.set()
        self._kill()

    def _kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # it has just ended
                os.killpg(self._process.pid, signal.SIGKILL)


def _environment(git_dir: Path, config: Mapping[str, str]) -> dict[str, str]:
    """Config travels here, because a command line and a file could show its token to others."""
    certificates = {ours: os.environ[theirs] for theirs, ours in CERTIFICATES.items() if os.environ.get(theirs)}
    inherited = {name: value for name, value in os.environ.items() if name.upper() in INHERITED}
    settings = " ".join("'" + f"{name}={value}".replace("'", r"'\''") + "'" for name, value in config.items())
    return certificates | inherited | ISOLATED | {"GIT_DIR": str(git_dir), "GIT_CONFIG_PARAMETERS": settings}
