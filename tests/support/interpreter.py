"""Tunes Python and pytest for the tests. pytest loads this plugin first, so that it holds for every import."""

import gc
import os
import sys

import pytest

# Many containers turn bytecode off, and each process that a test starts would then compile the whole program again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

gc.set_threshold(50_000)  # as the program does


def pytest_collection_finish():
    gc.freeze()  # what is loaded by now lives to the end, so no collection need look at it


def pytest_sessionfinish():
    gc.collect()  # pytest reports what goes wrong in a destructor
    gc.freeze()  # and need not look five more times


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Half as many again as there are cores, since some tests wait for a lease or a timer."""
    cores = yield
    return cores if "PYTEST_XDIST_AUTO_NUM_WORKERS" in os.environ else cores * 3 // 2
