"""Tunes Python for the tests. pytest loads this plugin first, so that it holds for every import."""

import gc
import os
import sys

# Many containers turn bytecode off, and each process that a test starts would then compile the whole program again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

gc.set_threshold(50_000)  # as the program does


def pytest_collection_finish():
    gc.freeze()  # what is loaded by now lives to the end, so no collection need look at it
