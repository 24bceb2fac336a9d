"""Sets the allocator and the garbage collector for a process that will run for months."""

import ctypes
import gc

THRESHOLDS = 2_000, 5, 5
M_ARENA_MAX = -8  # from glibc's malloc.h


def share_one_heap() -> None:
    """Has all threads allocate from one heap, so that each can use what another has freed.

    glibc would give each thread its own, which keeps the most that the thread ever needed: 4 MB for any that happens
    to rebuild Python's table of interned strings. Other C libraries have no such setting.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)


def settle_collector() -> None:
    """Collects often from now on, and leaves out all that has been loaded, so that a full collection is short.

    At the threshold that suits start-up, the cycles that jobs leave behind would pile up for thousands of reviews.
    """
    gc.freeze()
    gc.set_threshold(*THRESHOLDS)
