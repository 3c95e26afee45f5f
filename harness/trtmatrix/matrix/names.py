"""Names and globs, as people give them."""

import fnmatch
import re
from collections.abc import Iterable

# fnmatch takes quadratic time over a run of open brackets.
_LONGEST_GLOB = 1000


def is_glob(pattern: str) -> bool:
    return len(pattern) <= _LONGEST_GLOB and bool(re.search(r"[*?[]", pattern))


def names_in(patterns: Iterable[str]) -> list[str]:
    return [part.strip() for text in patterns for part in text.split(",")]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether a name or glob fits, whatever the letter case."""
    name = name.lower()
    return any(
        name == each or (is_glob(each) and fnmatch.fnmatchcase(name, each))
        for each in map(str.lower, patterns)
    )


class NameIndex:
    """Finds what patterns fit without going over every name for each one. Letter case does not count."""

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
