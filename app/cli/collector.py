"""Sets the garbage collector for a process that has started and will now run for months."""

import gc

THRESHOLDS = 2_000, 5, 5


def settle_collector() -> None:
    """Collects often from now on, and leaves out all that has been loaded, so that a full collection is short.

    At the threshold that suits start-up, the cycles that jobs leave behind would pile up for thousands of reviews.
    """
    gc.freeze()
    gc.set_threshold(*THRESHOLDS)
