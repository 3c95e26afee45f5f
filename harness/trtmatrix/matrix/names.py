"""Finds the names that patterns fit, without going over every name for each one that is spelt out."""

import fnmatch
import re
from collections.abc import Iterable

# fnmatch takes quadratic time over a run of open brackets.
_LONGEST_GLOB = 1000


def is_glob(pattern: str) -> bool:
    return len(pattern) <= _LONGEST_GLOB and bool(re.search(r"[*?[]", pattern))


class NameIndex:
    """Letter case does not count."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._places: dict[str, list[int]] = {}
        for place, name in enumerate(self._names):
            self._places.setdefault(name.lower(), []).append(place)

    def fitting(self, patterns: Iterable[str]) -> list[str]:
        """In the order in which the names were given."""
        found: set[str] = set()
        for pattern in map(str.lower, patterns):
            found.update(fnmatch.filter(self._places, pattern) if is_glob(pattern) else (), [pattern])
        places = sorted(place for name in found for place in self._places.get(name, ()))
        return [self._names[place] for place in places]
