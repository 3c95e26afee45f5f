"""trtexec's grammar for shapes: `name:1x3x224x224,'other:0':4,third:scalar`."""

import re
from collections.abc import Mapping

Dims = tuple[int, ...]

SHAPE_FIELDS = ("shapes", "min_shapes", "opt_shapes", "max_shapes")

_LARGEST = 2**63 - 1


def parse_shapes(text: str) -> dict[str, Dims]:
    """Names, which may hold one `*`, with their dimensions. Raises ValueError."""
    shapes: dict[str, Dims] = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        name, _, dims = (part.strip() for part in entry.rpartition(":"))
        if _is_quoted(name):
            name = name[1:-1]
        if not name:
            raise ValueError(f'"{entry}" names no input. Write NAME:1x3x224x224, with commas between inputs.')
        if name.count("*") > 1:
            raise ValueError(f'"{name}" holds more than one *.')
        if name in shapes:
            raise ValueError(f'"{name}" is given two shapes.')
        shapes[name] = _dims(dims, entry)
    if not shapes:
        raise ValueError("no shape is given. Write NAME:1x3x224x224.")
    return shapes


def _is_quoted(name: str) -> bool:
    return len(name) > 2 and name[0] == name[-1] and name[0] in "'\""


def _dims(text: str, entry: str) -> Dims:
    if text.lower() == "scalar":
        return ()
    parts = [part.strip() for part in re.split(r"[xX\N{MULTIPLICATION SIGN}]", text)]
    # Negative numbers are for shape tensors, where -1 is a value like any other.
    if not all(re.fullmatch(r"-?[0-9]{1,19}", part) and abs(int(part)) <= _LARGEST for part in parts):
        raise ValueError(
            f'"{entry}" is not a shape. Write whole numbers joined by x, as in NAME:1x3x224x224.'
        )
    return tuple(map(int, parts))


def format_dims(dims: tuple[int | str, ...]) -> str:
    return "x".join(str(dim) if dim != "" else "?" for dim in dims) or "scalar"


def format_shapes(shapes: Mapping[str, Dims]) -> str:
    return ",".join(f"{_spelt(name)}:{format_dims(dims)}" for name, dims in shapes.items())


def _spelt(name: str) -> str:
    return f"'{name}'" if name != name.strip() or _is_quoted(name) else name


def names_input(pattern: str, name: str) -> bool:
    before, star, after = pattern.partition("*")
    if not star:
        return pattern == name
    return len(name) >= len(before) + len(after) and name.startswith(before) and name.endswith(after)


def shape_for(name: str, shapes: Mapping[str, Dims]) -> Dims | None:
    """An input's own entry, or else the first wildcard that fits it."""
    if name in shapes:
        return shapes[name]
    return next((dims for pattern, dims in shapes.items() if names_input(pattern, name)), None)
