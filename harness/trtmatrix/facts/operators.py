"""The operator facts in `operators.yaml`. Light enough for a look-up: named tuples close the schema."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from trtmatrix.facts.versions import numbers


class Support(NamedTuple):
    """One table's word on some operators; with no `release`, that none supports them."""

    operators: tuple[str, ...]
    sources: tuple[str, ...]
    release: str | None = None
    disputed_from: str | None = None


class Limit(NamedTuple):
    id: str
    operators: tuple[str, ...]
    rule: str
    sources: tuple[str, ...]
    documented_from: str | None = None
    disputed_from: str | None = None
    lifted_in: str | None = None
    doubtful: bool = False
    note: str | None = None
    since: str | None = None

    def holds_in(self, release: str) -> bool:
        begun = self.since is None or not before(release, self.since)
        return begun and (self.lifted_in is None or before(release, self.lifted_in))


class Bundled(NamedTuple):
    """Operators outside ONNX that come with TensorRT."""

    names: tuple[str, ...]
    since: str
    sources: tuple[str, ...]
    removed_in: str | None = None
    verified: bool = True


class Opsets(NamedTuple):
    first: Mapping[int, Sequence[str]]
    deprecated: Mapping[str, int]
    sources: tuple[str, ...]


class Facts(NamedTuple):
    read_to: str
    supported: tuple[Support, ...]
    unsupported: tuple[Support, ...]
    bundled: tuple[Bundled, ...]
    opsets: Opsets
    limits: tuple[Limit, ...]


class Operator(NamedTuple):
    name: str
    status: Literal["supported", "unsupported", "unknown"]
    first_release: str | None = None
    disputed_from: str | None = None
    limits: tuple[Limit, ...] = ()
    sources: tuple[str, ...] = ()


def before(release: str, other: str) -> bool:
    """Compares TensorRT releases by their first two numbers, which is as far as the documents go."""
    return numbers(release, 2) < numbers(other, 2)


@cache
def facts() -> Facts:
    document = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    kinds = {"supported": Support, "unsupported": Support, "bundled": Bundled, "limits": Limit}
    for key, kind in kinds.items():
        document[key] = tuple(kind(**_frozen(entry)) for entry in document[key])
    document["opsets"] = Opsets(**_frozen(document["opsets"]))
    return Facts(**document)


@cache
def operators() -> Mapping[str, Operator]:
    """Every operator that the documents name, by its name in ONNX."""
    return {
        name: Operator(
            name,
            "supported" if entry.release else "unsupported",
            entry.release,
            entry.disputed_from,
            tuple(limit for limit in facts().limits if name in limit.operators),
            entry.sources,
        )
        for entry in (*facts().supported, *facts().unsupported)
        for name in entry.operators
    }


def operator(name: str) -> Operator:
    """What is documented of an operator, named as people write it: `NonZero`, `nonzero`, `non_zero`."""
    wanted = plain_name(name)
    return next(
        (each for each in operators().values() if each.name.casefold() == wanted),
        Operator(name.strip(), "unknown"),
    )


@cache
def bundled() -> Mapping[str, Bundled]:
    return {name: entry for entry in facts().bundled for name in entry.names}


def spelling(name: str) -> str:
    """The proper name of an operator, of ONNX or bundled. One that is not known stays as it is."""
    wanted = plain_name(name)
    return next((each for each in (*operators(), *bundled()) if plain_name(each) == wanted), name.strip())


@cache
def first_opset(name: str) -> int | None:
    return next((opset for opset, names in facts().opsets.first.items() if name in names), None)


def plain_name(name: str) -> str:
    return "".join(filter(str.isalnum, name)).casefold()


def _frozen(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
