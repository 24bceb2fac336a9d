"""The signals that ask a command to stop."""

import asyncio
import signal
import threading
from collections.abc import Callable


def on_stop_signal(act: Callable[[], object]) -> None:
    """Calls `act` in the running loop on Ctrl-C, SIGTERM or a closed terminal, in place of ending the process."""
    if threading.current_thread() is not threading.main_thread():  # only the main thread gets signals
        return
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else (signal.SIGHUP,))):
        asyncio.get_running_loop().add_signal_handler(number, act)
