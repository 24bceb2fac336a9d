"""The Redis server that Plan Panel runs for itself when REDIS_URL is unset."""

import asyncio
import fcntl
import hashlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import IO
from urllib.parse import quote

from app.settings import Settings, SettingsError
from app.store.installing import install_command, system_ids

LONGEST_SOCKET_PATH = 100
START_SECONDS = 120  # replaying a large append-only file takes a while


def socket_path(data_dir: Path) -> Path:
    beside_the_data = data_dir.resolve() / "redis" / "redis.sock"
    if len(os.fsencode(beside_the_data)) <= LONGEST_SOCKET_PATH:
        return beside_the_data
    folder = Path(tempfile.gettempdir(), f"plan-panel-{hashlib.sha256(bytes(beside_the_data)).hexdigest()[:16]}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise SettingsError(f"{folder} belongs to another user. Choose a shorter PLAN_PANEL_DATA_DIR.")
    return folder / "redis.sock"


def _take(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class PrivateRedis:
    """One server for each data folder. Any process that finds it missing starts it, and the last to leave stops it."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir.resolve() / "redis"
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._users = (self._folder / "users").open("w")
        except OSError as error:
            raise SettingsError(f"PLAN_PANEL_DATA_DIR ({data_dir}) cannot be used: {error.strerror}.") from None
        self._socket = socket_path(data_dir)
        self.process: subprocess.Popen[bytes] | None = None
        self.url = f"unix://{quote(str(self._socket))}"

    def _start_if_missing(self) -> None:
        with (self._folder / "lock").open("w") as lock:
            if not _take(lock):
                return
            program = shutil.which("redis-server") or shutil.which("valkey-server")
            if program is None:
                raise SettingsError(
                    "Plan Panel keeps its data in Redis, and neither redis-server nor valkey-server is on PATH. "
                    f"Install one with `{install_command(system_ids())}`, or set REDIS_URL."
                )
            options = {
                "port": "0",
                "unixsocket": str(self._socket),
                "unixsocketperm": "600",
                "appendonly": "yes",
                "appendfsync": "always",
                "save": "",
                "logfile": "redis.log",
            }
            # The server inherits the lock, and has its own session so that Ctrl-C lets workers drain first.
            self.process = subprocess.Popen(
                [program, *(part for name, value in options.items() for part in (f"--{name}", value))],
                cwd=self._folder,
                env={"PATH": os.defpath},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                start_new_session=True,
            )

    def _send(self, command: bytes, timeout: float) -> bytes:
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(timeout)
            try:
                client.connect(str(self._socket))
                client.sendall(command + b"\r\n")
                return client.recv(16)
            except OSError:
                return b""

    async def start(self) -> None:
        fcntl.flock(self._users, fcntl.LOCK_SH)  # let go of by the system if this process is killed
        for _ in range(START_SECONDS * 100):
            self._start_if_missing()
            await asyncio.sleep(0.01)
            if self._send(b"PING", timeout=1).startswith(b"+PONG"):
                return
            if self.process and self.process.poll() is not None:
                break
        raise SettingsError(f"The private Redis did not start. See {self._folder / 'redis.log'}.")

    async def keep_running(self) -> None:
        while True:
            await asyncio.sleep(1)
            if self.process is None or self.process.poll() is not None:
                self._start_if_missing()

    def stop(self) -> None:
        with self._users:
            fcntl.flock(self._users, fcntl.LOCK_UN)
            if not _take(self._users):
                return
            if self.process and self.process.poll() is None:
                self.process.terminate()
                self.process.wait()
            else:  # another process started it, and has ended or was killed
                self._send(b"SHUTDOWN", timeout=START_SECONDS)


@asynccontextmanager
async def redis_url(settings: Settings) -> AsyncIterator[str]:
    """The operator's Redis, or the private one, kept running meanwhile."""
    if settings.redis_url:
        yield settings.redis_url.get_secret_value()
        return
    server = PrivateRedis(settings.data_dir)
    with ExitStack() as stack:
        stack.callback(server.stop)
        await server.start()
        stack.callback(asyncio.create_task(server.keep_running()).cancel)
        yield server.url
