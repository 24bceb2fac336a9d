import argparse
import asyncio
import json
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from soak.run import soak


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m soak", description="Soak the service under faults, on loopback.")
    parser.add_argument("--pulls", type=int, default=1000, help="how many pull requests (default: 1000)")
    parser.add_argument("--seed", type=int, default=1, help="fixes the stories and the order of the blows (default: 1)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args()
    if options.pulls < 1:
        parser.error("--pulls must be at least 1")
    # Either signal ends the soak as Ctrl-C does, even in the background, so that no process is left behind.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with TemporaryDirectory(prefix="soak-") as folder:
        figures = asyncio.run(soak(options.pulls, options.seed, Path(folder)))
    text = json.dumps(figures, indent=2)
    print(text)
    if options.json:
        options.json.write_text(text + "\n")
    sys.exit(0 if figures["passed"] else 1)


if __name__ == "__main__":
    main()
