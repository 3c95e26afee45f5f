"""Operator against release, for a terminal and as Markdown."""

from collections.abc import Iterator, Mapping

from trtmatrix.report.markdown import as_row, as_text
from trtmatrix.results.operator_table import LABELS, MEANINGS, Support, Table, Verdict
from trtmatrix.text import counted, printable

FILE = "operators.md"

_SHORT: Mapping[Verdict, str] = {
    **LABELS,
    "built": "built",
    "needs-constants": "constants",
    "partial": "some",
    "wrong": "wrong",
    "opset-too-new": "too new",
    "not-measured": "skip",
}


def plain(table: Table) -> str:
    found = _supports(table)
    rows = [["", *(printable(each.name) for each in table.columns)]]
    rows += ([operator, *map(_entry, supports)] for operator, supports in found.items())
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    return "\n".join([*lines, "", *_legend(found)])


def markdown(table: Table) -> str:
    def entry(support: Support) -> str:
        label = "" if support.verdict == "needs-constants" else "constant "
        return as_text(_entry(support) + (f" ({label}{', '.join(support.needs)})" if support.needs else ""))

    found = _supports(table)
    cases = counted(sum(map(len, table.operators.values())), "case")
    lines = [
        "# Operator table",
        "",
        f"{cases} of onnx {as_text(table.onnx)}. `operators.json` has each case with the tool's message.",
        "A TensorRT-RTX result says nothing about classic TensorRT or a Jetson.",
        "",
        *(f"- {line}" for line in _legend(found)),
        "",
        as_row(["Operator", *(as_text(each.name) for each in table.columns)]),
        as_row(["---"] * (len(table.columns) + 1)),
        *(as_row([as_text(operator), *map(entry, supports)]) for operator, supports in found.items()),
        "",
        as_row(["Column", "Versions", "Host", "Date"]),
        as_row(["---"] * 4),
    ]
    for each in table.columns:
        versions = ", ".join(f"{name} {version}" for name, version in each.versions.items())
        host = ", ".join(filter(None, (each.host.get(key) for key in ("machine", "cpu", "gpu"))))
        lines.append(as_row([as_text(text) for text in (each.name, versions, host, each.date)]))
    return "\n".join([*lines, ""])


def _supports(table: Table) -> dict[str, list[Support]]:
    return {name: [table.support(name, each) for each in table.columns] for name in sorted(table.operators)}


def _entry(support: Support) -> str:
    if support.verdict in ("wrong", "crash"):  # "wrong 21/24" would be read as 21 wrong cases.
        own = sum(len(each.cases) for each in support.findings if each.verdict == support.verdict)
        return f"{_SHORT[support.verdict]} in {own} of {support.cases}"
    share = f" {support.passed}/{support.cases}" if 0 < support.passed < support.cases else ""
    return _SHORT[support.verdict] + share


def _legend(found: Mapping[str, list[Support]]) -> Iterator[str]:
    shown = [each for supports in found.values() for each in supports]
    verdicts = {each.verdict for each in shown}
    yield from (f"{_SHORT[verdict]}: {text}" for verdict, text in MEANINGS.items() if verdict in verdicts)
    if any("/" in _entry(each) for each in shown):
        yield "3/5: Three of five cases passed. After `works` or `built`, the rest could not be tried."
