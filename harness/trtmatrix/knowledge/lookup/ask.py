"""From a question to its answer."""

from trtmatrix.errors import BadInput
from trtmatrix.knowledge.lookup.answer import Answer, Measurement, Reason, Stack, compatible, worst
from trtmatrix.knowledge.lookup.entries import entries
from trtmatrix.knowledge.lookup.nearest import nearest
from trtmatrix.knowledge.lookup.query import named, read_query
from trtmatrix.knowledge.lookup.verdict import judge, on_jetson, strangers
from trtmatrix.results.operator_table import Summary, Table


def lookup(**keys: str | int) -> Answer:
    """What `trtmatrix lookup` answers: `lookup(device="Orin NX", tensorrt="10.3")`. Raises BadInput."""
    for key, value in keys.items():
        if not isinstance(value, str | int):
            raise BadInput(f"give {key} as text, not as {value!r}: as numbers, 10.1 and 10.10 are the same.")
    return answer(read_query((key, str(value)) for key, value in keys.items()))


def answer(asked: Stack) -> Answer:
    table = _operator_table(asked)
    asked = {**asked, "op": next(iter(table.operators))} if table else asked
    stack = {key: value for key, value in asked.items() if key != "scenario"}
    documented = judge(stack) if len(asked) > 1 else list(strangers(stack))
    if table and any(strangers({"op": asked["op"]})):
        documented = _undocumented(documented, asked)
    measured, cases, from_results = _measured(asked, table)
    reasons = documented + from_results
    # What holds for CUDA 12 as a whole is not said of a 12.99.
    unreleased = {key for each in strangers(stack) for key in each.keys} & {"cuda", "python"}
    facts = entries({key: value for key, value in asked.items() if key not in unreleased})
    if len(asked) == 1:
        if not (facts or measured or cases or reasons):
            reasons = [_unanswered(key, value, "") for key, value in asked.items()]
        return Answer(None, "unknown" if reasons else None, asked, tuple(reasons), (), facts, measured, cases)
    if compatible(worst(reasons)):
        covered = {key for each in reasons for key in each.keys}
        reasons += [_unanswered(key, asked[key], " with the rest") for key in asked if key not in covered]
    status = worst(reasons)
    if compatible(status) is False:
        reasons = [each for each in reasons if not compatible(each.status)]
    nearby = () if compatible(worst(documented)) else nearest(stack)
    return Answer(compatible(status), status, asked, tuple(reasons), nearby, facts, measured, cases)


def _unanswered(key: str, value: str, setting: str) -> Reason:
    return Reason("unknown", (key,), f"Nothing is known of {named(key, value)}{setting}.")


def _undocumented(reasons: list[Reason], asked: Stack) -> list[Reason]:
    """The operator is ONNX's and no misspelling, though TensorRT's documents do not name it."""
    kept = [each for each in reasons if each.keys != ("op",)]
    for_tensorrt = "tensorrt" in asked or (on_jetson(asked) and "onnxruntime" not in asked)
    return [*kept, _unanswered("op", asked["op"], " in TensorRT")] if for_tensorrt else kept


def _operator_table(asked: Stack) -> Table | None:
    if "op" not in asked or "scenario" in asked:
        return None
    from trtmatrix.knowledge.lookup import operator_cases

    return operator_cases.published(asked["op"])


def _measured(
    asked: Stack, table: Table | None
) -> tuple[tuple[Measurement, ...], tuple[Summary, ...], list[Reason]]:
    if "scenario" not in asked and "op" not in asked:
        return (), (), []
    from trtmatrix.knowledge.lookup import measured, operator_cases

    cases = operator_cases.summaries(table, asked) if table else ()
    reasons = list(operator_cases.case_reasons(cases, asked))
    cells = measured.published(None if "scenario" in asked else asked["op"])
    found = measured.measurements(cells, asked)
    answered = any("onnxruntime" in each.keys for each in reasons)
    return found, cases, [*reasons, *measured.measured_reasons(cells, found, asked, answered=answered)]
