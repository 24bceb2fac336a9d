"""Documents are read on several threads at once."""

import subprocess
import sys


def test_cmarks_extensions_are_registered_before_any_thread_can_race_to_do_it():
    code = "import app.plans.comments, cmarkgfm.cmark as c; print(c.find_syntax_extension('table') is not None)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "True\n"
