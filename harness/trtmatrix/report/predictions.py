"""Predictions for a terminal: releases with equal findings share a row, and each finding is told once."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from trtmatrix.knowledge.rewrites import known_rewrites
from trtmatrix.report.wrapping import WIDEST_PROSE, terminal_width, wrap
from trtmatrix.results.prediction import Finding, Prediction
from trtmatrix.text import printable

_KINDS = {"x86-trt": "TensorRT", "jetpack": "JetPack", "ort": "ONNX Runtime"}


def oldest(predictions: Sequence[Prediction]) -> dict[str, str | None]:
    """For each kind of environment that was checked, its oldest with no known obstacle."""
    return {
        kind: next((each.environment for each in members if each.verdict == "no-known-obstacle"), None)
        for kind, members in groupby(predictions, lambda each: _split(each.environment)[0])
    }


def describe(model: str, predictions: Sequence[Prediction], known: Sequence[str]) -> Iterator[str]:
    """`known` is every environment in order, so that a range never spans one that was not checked."""
    width = terminal_width(60, WIDEST_PROSE)
    distinct = dict.fromkeys(finding for each in predictions for finding in each.findings)
    numbers = {finding: number for number, finding in enumerate(distinct, 1)}

    yield from _wrapped(f"{model}: documented, not measured. Nothing was run.", "", width)
    yield ""
    yield f"{'Releases':<30}{'Prediction':<19}{'Findings' * bool(numbers)}".rstrip()
    for first, last in _ranges(predictions, {name: place for place, name in enumerate(known)}):
        span = _title(first.environment) + (f" to {_split(last.environment)[1]}" if last is not first else "")
        cited = ", ".join(map(str, sorted(numbers[finding] for finding in first.findings)))
        yield from _wrapped(cited, f"{span:<30}{first.verdict.replace('-', ' '):<19}", width)

    for finding, number in numbers.items():
        yield ""
        yield from _finding(finding, f"{number}.".ljust(4), width)

    yield ""
    best = oldest(predictions)
    named = ", ".join(_title(name) if name else f"no {_KINDS[kind]}" for kind, name in best.items())
    yield from _wrapped(
        f"Oldest with no known obstacle: {named if any(best.values()) else 'none'}.", "", width
    )
    if "ort" in best:
        yield "For ONNX Runtime only the opset and IR version are checked."


def _ranges(
    predictions: Sequence[Prediction], places: Mapping[str, int]
) -> Iterator[tuple[Prediction, Prediction]]:
    def key(pair: tuple[int, Prediction]) -> object:
        index, each = pair
        return _split(each.environment)[0], each.findings, places[each.environment] - index

    for _, pairs in groupby(enumerate(predictions), key):
        members = [each for _, each in pairs]
        yield members[0], members[-1]


def _finding(finding: Finding, label: str, width: int) -> Iterator[str]:
    yield from _wrapped(f"[{finding.verdict}] {finding.message}", label, width)
    margin = " " * len(label)
    if finding.nodes:
        yield margin + _nodes(finding, width - len(margin))
    if finding.rewrite:
        yield from _wrapped(f"`trtmatrix fix` {known_rewrites()[finding.rewrite].does}.", margin, width)
    # A source is never broken, so that it can be followed or copied.
    for index, source in enumerate(finding.sources):
        yield f"{margin}{'    ' if index else 'See '}{source}"


def _nodes(finding: Finding, width: int) -> str:
    """As many as fit on a line. The first is always given whole, so that it can be searched for."""
    line = ""
    for shown in range(1, len(finding.nodes) + 1):
        more = f" and {finding.count - shown:,} more" if finding.count > shown else ""
        longer = f"At {', '.join(finding.nodes[:shown])}{more}"
        if line and len(longer) > width:
            break
        line = longer
    return printable(line)


def _wrapped(text: str, label: str, width: int) -> list[str]:
    return wrap(text, width, label) or [label.rstrip()]


def _split(environment: str) -> tuple[str, str]:
    kind, _, version = environment.rpartition("-")
    return kind, version


def _title(environment: str) -> str:
    kind, version = _split(environment)
    return f"{_KINDS[kind]} {version}"
