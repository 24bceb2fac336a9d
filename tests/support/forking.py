"""Runs plan-panel in a process of its own, without the two seconds that a new Python takes to import it.

The process is forked from a server that has the imports done. It runs the real entry point, and takes real signals.
A test about what is imported, or about how Python itself starts, needs `subprocess` instead.
"""

import multiprocessing
import os
import sys
import tempfile

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["tests.support.preloaded"])


class Forked:
    """Like `subprocess.Popen`. Output is appended to two files, which may be the same one."""

    def __init__(self, arguments, *, env, cwd, stdout, stderr):
        stdout.touch()
        stderr.touch()
        theirs, self.stdin = _server.Pipe(duplex=False)
        options = ([str(each) for each in arguments], dict(env), cwd, theirs, stdout, stderr)
        self._process = _server.Process(target=_run, args=options, daemon=True)
        with theirs:
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self):
        self._process.join()
        return self.poll()


def _run(arguments, env, cwd, stdin, stdout, stderr):
    from app.cli.main import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None  # so that TMPDIR is read again
    os.dup2(stdin.fileno(), 0)
    for descriptor, file in ((1, stdout), (2, stderr)):
        with file.open("ab") as output:
            os.dup2(output.fileno(), descriptor)
    sys.argv = ["plan-panel", *arguments]
    main()
