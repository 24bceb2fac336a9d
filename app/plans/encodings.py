"""chardet, made safe to call from several threads."""

import threading
from functools import cache
from typing import Any

import chardet

_loading = threading.Lock()


def detect_encoding(data: bytes, **options: Any) -> chardet.DetectionDict:
    with _loading:
        _load_models()
    return chardet.detect(data, **options)


@cache
def _load_models() -> None:
    """Has chardet load its models. They take 25 MB, and each thread that finds them missing would load its own."""
    chardet.detect(b"Any text will do.")
