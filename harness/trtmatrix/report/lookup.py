"""A look-up's answer as text or JSON. It does without Rich, whose import alone would take half the time."""

import json
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict

from trtmatrix.knowledge.lookup.answer import Answer, Entry, Measurement, Nearby, Reason
from trtmatrix.report.wrapping import wrap
from trtmatrix.results.operator_table import LABELS, Finding, Summary
from trtmatrix.text import counted, listed, printable, shortened

_HEADLINES = {
    "supported": "Compatible: nothing known stands in the way.",
    "stock": "Compatible: a stock JetPack stack.",
    "upgraded": "Compatible: not stock, but JetPack can be upgraded to it.",
    "unknown": "Not known. That does not mean that it fails.",
    "unsupported": "Not compatible: unsupported.",
    "known-to-fail": "Not compatible: known to fail.",
}
_LABELS = {
    "l4t": "L4T",
    "cuda": "CUDA",
    "cudnn": "cuDNN",
    "tensorrt": "TensorRT",
    "jetpack": "JetPack",
    "onnxruntime": "ONNX Runtime",
    "modelopt": "ModelOpt",
    "onnx": "ONNX",
    "ir": "IR version",
    "max_ir": "Highest IR version",
    "max_opset": "Highest opset",
    "first_jetpack": "First JetPack",
    "earlier_tensorrt": "TensorRT at first",
    "stock_tensorrt": "Stock TensorRT",
    "tensorrt_upgrades": "TensorRT upgrades",
    "cuda_upgrades": "CUDA upgrades",
    "upgrade_for": "Upgrade for JetPack",
    "built_with_tensorrt": "Built with TensorRT",
    "onnxruntime_builds": "ONNX Runtime, unofficial",
}
_MOST_FINDINGS = 4
_ONE_A_LINE = ("limits", "stock_tensorrt", "known_to_fail", "image")
_TOOLS = {
    "tensorrt": "TensorRT",
    "tensorrt-rtx": "TensorRT-RTX, which says nothing of TensorRT or JetPack",
    "onnxruntime": "ONNX Runtime",
}


def print_answer(answer: Answer, as_json: bool) -> None:
    print(json.dumps(asdict(answer), indent=2) if as_json else "\n\n".join(_sections(answer)))


def wrapped(text: str, first: str = "") -> str:
    width = max(60, min(shutil.get_terminal_size((110, 0)).columns, 120))
    return "\n".join(wrap(text, width, first, whole_words=True))


def nearby_lines(nearest: Iterable[Nearby], indent: str) -> Iterator[str]:
    """Each as a look-up takes it."""
    for each in nearest:
        terms = " ".join(f"{key}={shlex.quote(value)}" for key, value in each.stack.items())
        yield printable(f"{indent}{each.status:<9}  {terms}")


def _sections(answer: Answer) -> Iterator[str]:
    facts = answer.facts
    if len(answer.query) > 1 and answer.status:
        yield "\n".join([_HEADLINES[answer.status], *map(_reason, answer.reasons)])
        if answer.nearest:
            yield "\n".join(["Nearest stacks that go together", *nearby_lines(answer.nearest, "  ")])
        # The rest is a look-up of one key away, but which releases a device takes is part of the way out.
        facts = facts[:1] if not answer.compatible and _is_device(facts) else ()
    elif answer.reasons:
        yield "\n".join(wrapped(each.text) for each in answer.reasons)
    yield from map(_entry, facts)
    tools = [each.tool for each in answer.operator_cases] + [each.tool for each in answer.measured]
    for tool in dict.fromkeys(tools):
        cases = _cases([each for each in answer.operator_cases if each.tool == tool])
        cells = _measured([each for each in answer.measured if each.tool == tool], "scenario" in answer.query)
        yield "\n".join([f"Measured on {_TOOLS.get(tool, tool)}", *cases, *cells])
    cited = [*(each.sources for each in answer.reasons), *(each.sources for each in facts)]
    if sources := dict.fromkeys(source for each in cited for source in each):
        yield "\n  ".join(["Sources", *sources])


def _is_device(facts: Sequence[Entry]) -> bool:
    return bool(facts) and next(iter(facts[0].values)) == "compute_capability"


def _reason(reason: Reason) -> str:
    return wrapped(f"{reason.text} ({reason.basis})" if reason.sources else reason.text, "  - ")


def _entry(entry: Entry) -> str:
    labels = {key: _LABELS.get(key, key.replace("_", " ").capitalize()) for key in entry.values}
    width = max(map(len, labels.values()))
    lines = [printable(f"{entry.title} ({entry.basis}{'' if entry.verified else ', not verified'})")]
    for key, value in entry.values.items():
        rows = [value] if isinstance(value, str) else value if key in _ONE_A_LINE else [", ".join(value)]
        for number, row in enumerate(rows):
            lines.append(wrapped(row, f"  {'' if number else labels[key]:<{width}}  "))
    return "\n".join(lines)


def _cases(found: Sequence[Summary]) -> Iterator[str]:
    """Environments that did the same share their lines."""
    alike: dict[tuple[str, str, tuple[Finding, ...]], list[str]] = {}
    for each in found:
        share = f"{each.passed} of ONNX's {counted(each.cases, 'case')} passed"
        share += f", with constant {', '.join(each.needs)}" if each.needs else ""
        remarks = tuple(one for one in each.findings if one.message or one.verdict == "opset-too-new")
        alike.setdefault((LABELS[each.verdict], share, remarks), []).append(each.column)
    for (label, share, remarks), columns in alike.items():
        yield wrapped(f"{', '.join(columns)}: {share}", f"  {label:<16}  ")
        for verdict, message, cases in (
            (one.verdict, one.message, one.cases) for one in remarks[:_MOST_FINDINGS]
        ):
            said = f": {message}" if message else ""
            yield wrapped(f"{LABELS[verdict]} ({listed(cases, 2)}){said}", " " * 20 + "- ")
        if rest := sum(len(one.cases) for one in remarks[_MOST_FINDINGS:]):
            yield wrapped(f"--json has {counted(rest, 'more case')}", " " * 20 + "- ")


def _measured(found: Sequence[Measurement], one_scenario: bool) -> Iterator[str]:
    """Environments that did the same share a line."""
    scenarios: dict[tuple[str, str, str], list[str]] = {}
    for each in found:
        setting = [each.environment, each.device, each.quantizer, each.provider != "cpu" and each.provider]
        where = "/".join(part for part in setting if part) if one_scenario else each.environment
        passed = "ran" if each.stage == "run" else "built"
        outcome = passed if each.status == "pass" else f"{each.status} at {each.stage}"
        why = f"cause: {each.cause}" if each.cause else shortened(each.message, 200)
        scenarios.setdefault((outcome, why, where), []).append(each.scenario)
    places: dict[tuple[str, str, str], list[str]] = {}
    for (outcome, why, where), names in scenarios.items():
        places.setdefault((outcome, why, "" if one_scenario else listed(names, 4)), []).append(where)
    for (outcome, why, subjects), wheres in places.items():
        yield wrapped(", ".join(wheres) + (f": {subjects}" if subjects else ""), f"  {outcome:<16}  ")
        if why:
            yield wrapped(why, " " * 22)
