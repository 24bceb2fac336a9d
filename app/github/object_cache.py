"""A bounded cache for what cannot change: blobs, trees and merge bases, named by their hashes."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")
CAPACITY_BYTES = 24 * 2**20
OVERHEAD_BYTES = 500
# The listing of a very large tree counts as no more than this. So one such listing fits beside the plans that are read
# from it, and a second pushes it out.
HEAVIEST_BYTES = CAPACITY_BYTES * 2 // 3


class ObjectCache:
    def __init__(self) -> None:
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes = 0

    async def get(self, key: Hashable, load: Callable[[], Awaitable[T]], size: Callable[[T], int]) -> T:
        if key in self._items:
            self._items.move_to_end(key)
            cached: T = self._items[key][0]
            return cached
        value = await load()
        if key not in self._items:
            weight = min(size(value) + OVERHEAD_BYTES, HEAVIEST_BYTES)
            self._items[key] = value, weight
            self._bytes += weight
            while self._bytes > CAPACITY_BYTES:
                _, (_, freed) = self._items.popitem(last=False)
                self._bytes -= freed
        return value
