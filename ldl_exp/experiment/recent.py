"""What one job leaves for the next."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any


class RecentCache:
    """Holds the latest `size` values of each kind. The oldest goes before a new one is made."""

    def __init__(self, size: int = 1) -> None:
        self._size = size
        self._held: dict[str, dict[Hashable, Any]] = defaultdict(dict)

    def clear(self) -> None:
        self._held.clear()

    def has(self, kind: str, key: Hashable) -> bool:
        return key in self._held[kind]

    def get[T](self, kind: str, key: Hashable, make: Callable[[], T]) -> T:
        held = self._held[kind]
        if key not in held and len(held) >= self._size:
            del held[next(iter(held))]
        held[key] = held.pop(key) if key in held else make()
        return held[key]
