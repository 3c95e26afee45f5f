"""Judges each environment of a device from its cell, the documents and the examination."""

import re
from collections.abc import Iterator, Sequence

from trtmatrix.deployment.answer import BASES, VERDICTS, Blocker, EnvironmentAnswer
from trtmatrix.deployment.devices import Candidate, Device
from trtmatrix.deployment.examination import Examination, blocker_of
from trtmatrix.deployment.planning import by_prediction, predict_on
from trtmatrix.knowledge.rewrites import known_rewrites
from trtmatrix.knowledge.trtexec import has_flag
from trtmatrix.probe.nvinfer.errors import NO_SUCH_TARGET
from trtmatrix.results.cell import SIMULATED, Cell
from trtmatrix.results.prediction import Finding
from trtmatrix.tools import title_of


def judge_device(device: Device, found: Examination, cells: Sequence[Cell]) -> list[EnvironmentAnswer]:
    """Return the verdict in each of a device's environments, the best first. `cells` are the scenario's."""
    own = {candidate.name: _cell_for(candidate, device, cells) for candidate in device.candidates}
    # A failure that the documents did not foresee may as well happen on the releases that were not tried.
    unforeseen = [
        Blocker(
            verdict="risky",
            basis="documented",
            message=f"it failed on {cell.environment}, and no document says that this release differs",
        )
        for candidate in device.candidates
        if (cell := own[candidate.name])
        and cell.failed
        and candidate.tool == "tensorrt"
        and all(blocker.verdict != "fails" for blocker in _documented_blockers(candidate, found))
    ]
    answers = [
        _from_cell(candidate, device, found, cell)
        if (cell := own[candidate.name]) and _has_built_or_failed(cell)
        else _from_documents(candidate, found, cell, unforeseen[:1])
        for candidate in device.candidates
    ]
    hopeless = {
        each.name
        for verdict, each in by_prediction(device, found.prepared, found.quantized)
        if verdict == "fails"
    }

    def badness(answer: EnvironmentAnswer) -> tuple[object, ...]:
        untried = not answer.cell and (answer.environment in hopeless or bool(unforeseen))
        stands_in = answer.tool != "tensorrt" and not (device.chosen and answer.cell)
        rank = VERDICTS.index("fails" if untried else answer.verdict)
        # Among those that all fail, the one that is sure to tells the most.
        return stands_in, rank, -VERDICTS.index(answer.verdict), not answer.cell or answer.tool != "tensorrt"

    return sorted(answers, key=badness)


def _cell_for(candidate: Candidate, device: Device, cells: Sequence[Cell]) -> Cell | None:
    """Return the candidate's cell, unless it ended in the quantizer or was measured for another GPU."""
    for cell in cells:
        if (
            candidate.environment
            and cell.environment == candidate.environment.name
            and cell.stage != "quantize"
        ):
            if candidate.tool == "tensorrt" and (not cell.gpu or device.is_like(cell.host)):
                return cell
            if cell.device == device.architecture:
                return cell
    return None


def _has_built_or_failed(cell: Cell) -> bool:
    return cell.measured or cell.stage == "run"


def _from_cell(candidate: Candidate, device: Device, found: Examination, cell: Cell) -> EnvironmentAnswer:
    """Return the verdict where the real tool has built for the device, or failed to."""
    same, ran = device.is_same(cell.host), cell.stage == "run" and cell.measured
    blockers, notes = [], [note for note in cell.notes if note not in found.notes]
    if cell.failed:
        blocker = blocker_of(cell, f"{title_of(candidate.tool)} gave `{cell.status}` at {cell.stage}")
        # Time and memory are those of the host, and may suffice on the device.
        of_the_host = cell.status == "timeout" or (cell.status == "out-of-memory" and not same)
        blockers.append(blocker.model_copy(update={"verdict": "risky"}) if of_the_host else blocker)
        # A tool stops at its first obstacle.
        blockers += (
            each for each in _documented_blockers(candidate, found) if not cell.node or each.node != cell.node
        )
    elif not cell.measured:
        blockers.append(
            Blocker(verdict="risky", basis="measured", message=f"it built, and was not run: {cell.message}")
        )
    if not ran:
        blockers += found.blockers
        blockers += _silent_blockers(candidate, found) if not cell.failed else ()
    warning = cell.warning or ""
    for blocker in blockers:
        warning = re.sub(f"(?i)({SIMULATED})?{re.escape(blocker.message.rstrip('. '))}", "", warning)
    if warning := warning.strip(". "):
        blockers.append(Blocker(verdict="risky", basis="measured", message=warning))
    if ran and not same and cell.host:
        notes.append(f"It ran on {cell.host.gpu}, which has the same architecture but may have other memory.")
    answer = _conclude(candidate, blockers, notes, cell)
    return answer.model_copy(update={"verdict": "works"}) if ran and same and not blockers else answer


def _from_documents(
    candidate: Candidate, found: Examination, cell: Cell | None, others: Sequence[Blocker]
) -> EnvironmentAnswer:
    """Return the verdict where the tool did not run. `cell` is the skipped one, if there is any."""
    blockers, notes = [*_documented_blockers(candidate, found), *found.blockers], []
    if cell and cell.message.startswith(NO_SUCH_TARGET):
        blockers.append(Blocker(verdict="fails", basis="measured", message=cell.message))
    if candidate.target and not has_flag(candidate.version, "--stronglyTyped"):
        blockers += found.weakly_typed
    why = f"it was not measured: {cell.message}" if cell else "it was not measured"
    if not candidate.target and all(blocker.verdict != "fails" for blocker in blockers):
        text = f"{why.rstrip('. ')}. No documents predict for {title_of(candidate.tool)} {candidate.version}"
        blockers.append(Blocker(verdict="risky", basis="documented", message=text))
    elif cell and candidate.target and not cell.needs_hardware:
        notes.append(f"On {candidate.name} {why}")
    if candidate.target and found.prepared.scenario.dla is not None:
        blockers.append(
            Blocker(verdict="risky", basis="documented", message="what the DLA takes is not predicted")
        )
    return _conclude(candidate, [*blockers, *(others if candidate.target else ())], notes, None)


def _conclude(
    candidate: Candidate, blockers: Sequence[Blocker], notes: Sequence[str], cell: Cell | None
) -> EnvironmentAnswer:
    """Return the answer that the worst blocker gives, on the firmest basis among the equally bad."""
    ordered = sorted(blockers, key=lambda blocker: (blocker.verdict != "fails", BASES.index(blocker.basis)))
    return EnvironmentAnswer(
        environment=cell.environment if cell else candidate.name,
        tool=candidate.tool,
        version=cell.versions.get(candidate.tool, candidate.version) if cell else candidate.version,
        verdict=ordered[0].verdict if ordered else "likely",
        basis=ordered[0].basis if ordered else "measured" if cell else "documented",
        blockers=tuple(ordered),
        notes=tuple(notes),
        cell=cell,
    )


def _findings(candidate: Candidate, found: Examination) -> tuple[Finding, ...]:
    prediction = predict_on(candidate, found.prepared, found.quantized)
    return prediction.findings if prediction else ()


def _documented_blockers(candidate: Candidate, found: Examination) -> Iterator[Blocker]:
    return map(_as_blocker, _findings(candidate, found))


def _silent_blockers(candidate: Candidate, found: Examination) -> Iterator[Blocker]:
    """Yield the documented faults that a build does not show."""
    return (_as_blocker(finding) for finding in _findings(candidate, found) if finding.silent)


def _as_blocker(finding: Finding) -> Blocker:
    return Blocker(
        verdict=finding.verdict,
        basis="documented",
        message=finding.message,
        node=finding.node,
        remedy=f"`trtmatrix fix` {known_rewrites()[finding.rewrite].does}." if finding.rewrite else None,
        sources=finding.sources,
        repair="rewrite" if finding.rewrite else None,
    )
