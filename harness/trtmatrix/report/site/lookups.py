"""The data of the look-up pages. The documented facts are those that `trtmatrix lookup` gives."""

from trtmatrix.facts import operators
from trtmatrix.facts.versions import numbers
from trtmatrix.knowledge.lookup.entries import entries
from trtmatrix.knowledge.lookup.jetpacks import every_jetpack, upgrades_of
from trtmatrix.report.site.columns import TITLES, group_title
from trtmatrix.results.operator_table import LABELS, MEANINGS, Column, Table


def jetpack_data() -> dict[str, object]:
    """The newest first."""
    stacks = [
        vars(entry) | {"version": each.version, "upgrades": upgrades_of(each)}
        for each in reversed(every_jetpack())
        for entry in entries({"jetpack": each.version})
        if entry.title == f"JetPack {each.version}"
    ]
    return {"stacks": stacks}


def operator_data(table: Table | None) -> dict[str, object]:
    table = table or Table("", (), {})
    columns = sorted(table.columns, key=_place)
    rows = [
        {
            "name": name,
            "documented": entries({"op": name}),
            "measured": [table.support(name, each)._asdict() for each in columns]
            if name in table.operators
            else [],
        }
        for name in sorted({*operators.operators(), *operators.bundled(), *table.operators}, key=str.casefold)
    ]
    return {
        "operators": {
            "onnx": table.onnx,
            "read_to": operators.facts().read_to,
            "verdicts": {name: {"label": LABELS[name], "meaning": MEANINGS[name]} for name in LABELS},
            "columns": [
                {"id": each.name, "group": group_title(each.tool, each.provider), **vars(each)}
                for each in columns
            ],
            "rows": rows,
        }
    }


def _place(column: Column) -> tuple[object, ...]:
    rank = [*TITLES, column.tool].index(column.tool)
    return rank, group_title(column.tool, column.provider), numbers(column.versions.get(column.tool, ""))
