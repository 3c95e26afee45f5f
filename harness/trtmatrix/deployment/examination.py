"""Finds on this host's CPU what will go wrong on any device: shapes, quantizing, and reduced precision."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from trtmatrix.deployment.answer import Blocker
from trtmatrix.execution import steps
from trtmatrix.execution.cell import converter_for, quantize
from trtmatrix.execution.compare import Expected, open_outputs, worst_by_output
from trtmatrix.execution.scheduler import Work
from trtmatrix.execution.session import Session
from trtmatrix.execution.shapes import (
    TriedShapes,
    blame_on_inputs,
    describe_failure,
    shape_warnings,
    try_shapes,
)
from trtmatrix.execution.simulate import simulate
from trtmatrix.execution.step import Outcome
from trtmatrix.knowledge.cell_causes import with_causes
from trtmatrix.knowledge.rewrites import has_offer
from trtmatrix.matrix.load import NamedEnvironment
from trtmatrix.models.graph import reduced_precisions
from trtmatrix.models.model import Model
from trtmatrix.models.prepare import PreparedScenario
from trtmatrix.models.read import read_proto
from trtmatrix.results.accuracy import judge, judge_quantized
from trtmatrix.results.cell import SIMULATED, Cell
from trtmatrix.results.gist import strip_wrapping
from trtmatrix.text import shorten
from trtmatrix.tools import QUANTIZER
from trtmatrix.types import UNMEASURED

_LONGEST_MESSAGE = 400


@dataclass
class Examination:
    """What was found of a scenario without its device."""

    prepared: PreparedScenario
    """With the shapes that work, where we had to choose."""
    quantized: Model | None = None
    converted: Model | None = None
    """In half precision, for a release that has no builder flag for it."""
    blockers: list[Blocker] = field(default_factory=list)
    weakly_typed: list[Blocker] = field(default_factory=list)
    """The blockers of a release that cannot be told to keep a model's own types."""
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """What the host kept from being done."""

    @cached_property
    def precision(self) -> str:
        """The lowest precision that the scenario asks for, or else that its model has."""
        scenario = self.prepared.scenario
        if scenario.quantize or scenario.precision != "fp32":
            return scenario.quantize.mode if scenario.quantize else scenario.precision
        return next(iter(reduced_precisions(read_proto(self.prepared.model.path))), "fp32")

    def doubt(self, message: str, **fields: object) -> None:
        """Add a blocker that was seen on the reference, and that a device may not share."""
        self.blockers.append(
            Blocker.model_validate({"verdict": "risky", "basis": "simulated", "message": message, **fields})
        )


def examine(
    prepared: PreparedScenario, session: Session, quantizer: NamedEnvironment | None, *, convert: bool
) -> Work[Examination]:
    """Yield the steps that try a scenario's shapes and its numbers. With no quantizer, none is run."""
    reference = session.matrix.reference
    tried = yield from try_shapes(prepared, reference)
    found = Examination(tried.prepared, notes=list(tried.prepared.notes))
    for warning in shape_warnings(tried, reference, ran=False):
        found.doubt(warning)
    if "" in tried.failures and not found.blockers:
        text = describe_failure(tried, "", reference)
        found.doubt(text, remedy="If the values that we made up are at fault, give --inputs.")
    elif tried.untried:
        found.notes.append(f"The model was not run, since {tried.untried}")
    elif prepared.outputs and "" not in tried.failures:
        yield from _compare_given(found, session)
    if prepared.scenario.quantize and quantizer:
        yield from _quantize(found, quantizer, session)
    elif prepared.scenario.quantize:
        found.notes.append("It was not quantized, since it is predicted to fail whatever that gives.")
    if found.quantized:
        yield from _compare_quantized(found, found.quantized, tried, session)
    if prepared.half_precision:
        yield from _simulate(found, tried, session)
    if prepared.model.arithmetic == "fp16" and prepared.scenario.precision == "fp32" and not found.blockers:
        yield from _simulate_weak_typing(found, tried, session)
    if convert:
        converter = converter_for(prepared.scenario.precision, session.matrix)
        made = yield steps.convert_step(converter, found.prepared)
        found.converted = session.cache.model(made.model) if made.model else None
        found.notes += [] if made.model else [f"{converter.name} could not convert it: {_brief(made)}"]
    return found


def _compare_given(found: Examination, session: Session) -> Work[None]:
    """Add a blocker if the model itself does not give the outputs that the user expects."""
    prepared, reference, data = found.prepared, session.matrix.reference, found.prepared.outputs
    assert data
    original = yield steps.reference_step(reference, prepared, prepared.model)
    got = open_outputs(original, (), session.cache)
    expected = Expected(prepared, got, reference.name, {name: [data.stored(name)] for name in data.arrays})
    verdict = judge(
        worst_by_output(expected.deviations(got, prepared.model.arithmetic), expected.unchecked())
    )
    if text := verdict.failure or verdict.warning:
        found.doubt(
            f"on {reference.name} the model itself gives {text}",
            verdict="fails" if verdict.failure else "risky",
        )


def _quantize(found: Examination, quantizer: NamedEnvironment, session: Session) -> Work[None]:
    prepared = found.prepared
    made = yield from quantize(quantizer, prepared, found.notes)
    if made.model:
        found.quantized = session.cache.model(made.model)
        found.notes += made.notes
        if not prepared.calibration_data:
            found.notes.append(
                "It was calibrated on random data. Give --calibration-data before you ship it."
            )
        return
    excuse = None
    if made.status in ("fail", "crash"):
        failed = made.model_copy(update={"stage": "quantize"})
        excuse = yield from blame_on_inputs(
            failed, QUANTIZER, prepared, session.matrix.reference, session.cache
        )
    if excuse or made.status in (*UNMEASURED, "timeout", "out-of-memory"):
        text = f"it could not be quantized on {quantizer.name}: {excuse or _brief(made)}"
        found.doubt(text)
        found.faults += [text] * (made.status == "error")
        return
    fields = made.model_dump(include={"status", "message", "node", "operator", "versions", "log"})
    cell = Cell(scenario="", environment=quantizer.name, tool=QUANTIZER, stage="quantize", **fields)
    (cell,) = with_causes([cell], session.cache.folder)
    # Only what the device's own TensorRT did counts as measured.
    blocker = blocker_of(cell, f"it was not quantized, since {quantizer.name} failed with these options")
    found.blockers.append(blocker.model_copy(update={"basis": "simulated", "repair": "quantizer"}))


def _compare_quantized(found: Examination, model: Model, tried: TriedShapes, session: Session) -> Work[None]:
    prepared, points, reference = found.prepared, tried.working_points, session.matrix.reference
    original = yield steps.reference_step(reference, prepared, prepared.model, points)
    ran = (yield steps.reference_step(reference, prepared, model, points)) if original.outputs else original
    if not ran.outputs:
        _leave_unchecked(found, f"{reference.name} cannot run it: {_brief(ran)}", ran)
        return
    expected = Expected(prepared, open_outputs(original, points, session.cache), reference.name)
    deviations = expected.deviations(open_outputs(ran, points, session.cache), "quantized")
    loss = worst_by_output(deviations, expected.unchecked())
    verdict = judge_quantized(loss, loss, {}, calibrated=prepared.calibration_data is not None)
    if verdict.failure:
        found.doubt(f"quantizing gives {verdict.failure}", verdict="fails", repair="quantized")
    elif verdict.warning and verdict.accuracy:
        found.doubt(
            f"quantizing gives {verdict.warning}",
            repair="quantized" if prepared.calibration_data else None,
            remedy=None
            if prepared.calibration_data
            else "Give --calibration-data: random data may be at fault.",
        )
    elif verdict.accuracy:
        found.notes.append(f"Quantizing gives an error of {verdict.accuracy.error:.2g} on {reference.name}.")
    else:
        _leave_unchecked(found, "no output can be compared", ran)


def _leave_unchecked(found: Examination, reason: str, outcome: Outcome) -> None:
    """Doubt the numbers, which nothing else would show to be wrong before the model is shipped."""
    text = f"its numbers could not be checked: {reason}"
    curable = outcome.outputs and not found.prepared.inputs
    found.doubt(text, remedy="Give real inputs with --inputs." if curable else None)
    found.faults += [text] * (outcome.status == "error")


def _simulate(found: Examination, tried: TriedShapes, session: Session) -> Work[None]:
    prepared, reference = found.prepared, session.matrix.reference
    simulated = yield from simulate(tried, reference, session.cache)
    if simulated.error is None:
        original = yield steps.reference_step(reference, prepared, prepared.model, tried.working_points)
        _leave_unchecked(found, simulated.describe(), original)
    elif simulated.doubtful:
        node = simulated.first_wrong.node if simulated.first_wrong else None
        repair = "half" if prepared.model.arithmetic == "fp32" else None
        found.doubt(simulated.describe().removeprefix(SIMULATED), node=node or None, repair=repair)
    else:
        found.notes.append(simulated.describe())


def _simulate_weak_typing(found: Examination, tried: TriedShapes, session: Session) -> Work[None]:
    """Find what happens if the builder lowers the nodes too that an FP16 model keeps in FP32."""
    scenario = found.prepared.scenario.model_copy(update={"precision": "fp16"})
    lowered = replace(tried, prepared=replace(found.prepared, scenario=scenario))
    simulated = yield from simulate(lowered, session.matrix.reference, session.cache)
    if simulated.doubtful:
        said = simulated.describe().removeprefix(SIMULATED)
        found.weakly_typed.append(
            Blocker(
                verdict="risky",
                basis="simulated",
                message=f"this release may lower the model's FP32 nodes too, and then {said}",
                remedy="Name those nodes with --layerPrecisions, as the command that `fix --to` prints does.",
            )
        )


def blocker_of(cell: Cell, what: str) -> Blocker:
    """Return a measured failure as a blocker. `what` says in a few words what failed."""
    cause, said = cell.cause, shorten(strip_wrapping(cell.message), _LONGEST_MESSAGE)
    repair = ("quantized" if cell.quantizer else "half") if cell.accuracy else None
    return Blocker.model_validate(
        {
            "verdict": "fails",
            "basis": "measured",
            "message": f"{what}: {said}",
            "cause": cause and cause.explanation,
            "node": cell.node,
            "remedy": cause and cause.remedy,
            "sources": cause.sources if cause else (),
            "repair": "rewrite" if cause and has_offer(cause.remedy) else repair,
        }
    )


def _brief(outcome: Outcome) -> str:
    return shorten(strip_wrapping(outcome.message), _LONGEST_MESSAGE)
