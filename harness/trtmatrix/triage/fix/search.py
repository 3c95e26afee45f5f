"""Searches for the rewrites and options that get a model through the target of `fix`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import onnx_ir as ir

from trtmatrix.errors import HostFault
from trtmatrix.execution.session import Session
from trtmatrix.knowledge.rewrites import Obstacle, rewrites_for
from trtmatrix.matrix.shapes import SHAPE_FIELDS
from trtmatrix.models.prepare import PreparedScenario
from trtmatrix.text import shorten
from trtmatrix.triage.fix import editing
from trtmatrix.triage.fix.answer import Verdict
from trtmatrix.triage.fix.editing import NAMED, ModelEdit, RewriteRefused, RewriteStep
from trtmatrix.triage.fix.rewrites import FOR_OPERATORS, apply_rewrite
from trtmatrix.triage.fix.target import FixTarget, obstacles, rewrite_request, try_on_target
from trtmatrix.triage.trials import prepare

_MOST_STEPS = 30
CUT = "cut-tail"
_INLINE = "inline-functions"
_FIX_SHAPES = "fix-shapes"
_SIMPLIFY = "--simplify"
# The quantizer's options that are known to help, each with its key and value in a scenario.
# They are tried in this order if the target failed, and in reverse if the quantizer did.
QUANTIZER_OPTIONS: Mapping[str, tuple[str, object]] = {
    "--high-precision-dtype=fp32": ("high_precision_dtype", "fp32"),
    "--no-dq-only": ("dq_only", False),
    _SIMPLIFY: ("simplify", True),
}


@dataclass(frozen=True)
class FixOptions:
    """What the user told `fix` beyond the model and the target."""

    named: Sequence[tuple[str, tuple[str, ...]]] = ()
    """The rewrites of `--rewrite`, each with its operators."""
    logged: Sequence[Obstacle] = ()
    """The causes in the log of `--log`."""
    cut_tail: bool = False
    remedy: str | None = None
    """What to do by hand about the log's first cause."""


class SearchState(NamedTuple):
    """A model after some steps, with its verdict and the reasons why further rewrites were refused."""

    ready: PreparedScenario
    verdict: Verdict
    steps: tuple[RewriteStep, ...] = ()
    refusals: tuple[str, ...] = ()


class _Attempt(NamedTuple):
    """A rewrite or an option to try, with the obstacle that calls for it."""

    name: str
    obstacle: Obstacle
    operators: tuple[str, ...] = ()
    long_shot: bool = False


@dataclass(frozen=True)
class Search:
    """Applies rewrites and options to a model, and tries each result on one target."""

    session: Session
    target: FixTarget
    options: FixOptions

    def run(self, start: SearchState) -> SearchState:
        """Return the best state that is reached. Raises RewriteRefused if a named rewrite is refused.

        After a cut the search starts again, so that what it did to the tail is undone.
        """
        start = self._apply_named(start, cuts=True)
        best = last = self._rewrite(start)
        while self.options.cut_tail and (cut := self.find_cut(start, last)):
            start = self._try(start, [cut])
            last = self._rewrite(start)
            best = last if not best.verdict.passes or _badness(last) < _badness(best) else best
        return best

    def find_cut(self, start: SearchState, last: SearchState) -> RewriteStep | None:
        """Return a step that ends the model of `start` before an obstacle that `last` still has."""
        logged = [each for each in self.options.logged if not is_addressed(each, last.steps)]
        for attempt in _plan_attempts([*obstacles(last.verdict, self.target, last.ready), *logged]):
            with suppress(RewriteRefused):
                if attempt.name == CUT and (step := self._make_step(start, attempt)):
                    return step
        return None

    def _rewrite(self, state: SearchState) -> SearchState:
        """Apply the named rewrites, those that the verdicts call for, and those that a log calls for."""
        state = self._follow_verdicts(self._apply_named(state, cuts=False))
        for obstacle in self.options.logged:
            for attempt in sorted(
                _plan_attempts([obstacle], unseen=True), key=lambda attempt: attempt.long_shot
            ):
                if attempt.name == CUT or is_addressed(obstacle, state.steps):
                    continue
                try:
                    if step := self._make_step(state, attempt):
                        state = self._follow_verdicts(self._try(state, [step]))
                except RewriteRefused as reason:
                    state = state._replace(refusals=(*state.refusals, *_refusal(attempt, reason)))
        return state

    def _apply_named(self, state: SearchState, *, cuts: bool) -> SearchState:
        """Apply the rewrites that the user named: either the cuts, or the others."""
        for name, operators in self.options.named:
            if (name == CUT) == cuts:
                attempt = _Attempt(name, Obstacle("causes", NAMED, ""), operators)
                try:
                    step = self._make_step(state, attempt)
                except RewriteRefused as reason:
                    raise RewriteRefused(*_refusal(attempt, reason)) from reason
                if not step:
                    raise RewriteRefused(f"{name} finds nothing to change. To try others, leave it out.")
                state = self._try(state, [step])
        return state

    def _follow_verdicts(self, state: SearchState) -> SearchState:
        """Take one step after another until none is left. Those that only made it worse are undone."""
        states = []
        while len(state.steps) < _MOST_STEPS and (after := self._advance(state)).steps != state.steps:
            states.append(state)
            state = after
        states.append(after if len(state.steps) < _MOST_STEPS else state)
        return min(
            reversed([each for each in states if each.verdict.passes]), key=_badness, default=states[-1]
        )

    def _advance(self, state: SearchState) -> SearchState:
        """Return the state after the first attempt that helps, or else this one with the refusals."""
        found, refusals = obstacles(state.verdict, self.target, state.ready), []
        attempts = [attempt for attempt in _plan_attempts(found) if attempt.name != CUT]
        # No rewrite looks inside a local function. A plugin may stand in for one, and then it has to stay.
        promising = [attempt.obstacle for attempt in attempts if not attempt.long_shot]
        if promising and not state.ready.plugins:
            attempts.append(_Attempt(_INLINE, promising[0]))
        options = list(_option_attempts(state, found))
        # Fixed shapes narrow what the model takes, so the options go first.
        narrowing = [attempt for attempt in attempts if attempt.name == _FIX_SHAPES] if options else []
        for attempt in (*(each for each in attempts if each not in narrowing), *options, *narrowing):
            try:
                if after := self._attempt(state, attempt, options):
                    return after
            except RewriteRefused as reason:
                refusals += _refusal(attempt, reason)
        return state._replace(refusals=tuple(refusals))

    def _attempt(
        self, state: SearchState, attempt: _Attempt, options: Sequence[_Attempt]
    ) -> SearchState | None:
        """Return the state after an attempt, or None if it changes nothing or was a long shot that missed."""
        if not (step := self._make_step(state, attempt)):
            return None
        if not attempt.long_shot:
            return self._try(state, [step])
        choices = [[step]]
        if attempt.name == _FIX_SHAPES:  # ModelOpt often needs both, and neither alone changes its message.
            simplify = (each for each in options if each.name == _SIMPLIFY)
            choices += ([step, replace(_option_step(state, each), model=step.model)] for each in simplify)
        for steps in choices:
            # A release that lacks an option gives no verdict.
            with suppress(*[HostFault] * (steps[-1].rewrite in QUANTIZER_OPTIONS)):
                after = self._try(state, steps)
                if _has_moved(state.verdict, after.verdict, attempt.obstacle, by_message=not options):
                    return after
        return None

    def _try(self, state: SearchState, steps: Sequence[RewriteStep]) -> SearchState:
        """Return the state after some more steps, with the target's verdict on it."""
        ready = state.ready
        for step in steps:
            ready = self._with_step(ready, step)
        told = "; ".join(f"{step.rewrite}: {step.change.summary}" for step in steps)
        self.session.say(f"{told}. Trying that on {self.target.name}")
        return SearchState(ready, try_on_target(self.session, self.target, ready), (*state.steps, *steps))

    def _with_step(self, ready: PreparedScenario, step: RewriteStep) -> PreparedScenario:
        """Return a scenario with the step's model or option."""
        scenario = ready.scenario
        if step.rewrite in QUANTIZER_OPTIONS and scenario.quantize:
            quantize = scenario.quantize.model_copy(update=dict([QUANTIZER_OPTIONS[step.rewrite]]))
            return replace(ready, scenario=scenario.model_copy(update={"quantize": quantize}))
        if step.change.fixed:
            update = {"model": str(step.model.path), "dims": {}} | dict.fromkeys(SHAPE_FIELDS)
            return replace(prepare(self.session, scenario.model_copy(update=update)), warns=ready.warns)
        if step.change.cut:
            ready = replace(ready, scenario=scenario.model_copy(update={"outputs": None}), outputs=None)
        return replace(ready, model=step.model)

    def _make_step(self, state: SearchState, attempt: _Attempt) -> RewriteStep | None:
        """Apply a rewrite to a copy of the model on disk, or return None if it changes nothing."""
        if attempt.name in QUANTIZER_OPTIONS:
            return _option_step(state, attempt)
        model, obstacle = state.ready.model, attempt.obstacle
        request = rewrite_request(self.target, state.verdict, state.ready)
        request = replace(
            request, obstacle=obstacle.id, operators=attempt.operators, message=obstacle.message
        )
        if attempt.name == _FIX_SHAPES and not request.fixed:
            raise RewriteRefused("it needs one shape for each dynamic input. Give --shapes")
        try:
            edited = ir.load(model.path, format="protobuf")
            change = apply_rewrite(attempt.name, edited, request)
        except RewriteRefused:
            raise
        except (
            Exception
        ) as error:  # The libraries raise what they please on a graph that breaks ONNX's rules.
            root = error.__cause__ or error
            reason = f"it failed on this graph with {type(root).__name__}: {root}"
            raise RewriteRefused(shorten(reason, 300)) from error
        if not change:
            return None
        made = editing.write_scratch_model(self.session, edited, "rewritten.onnx")
        return None if made.digest == model.digest else RewriteStep(attempt.name, obstacle, change, made)


def is_addressed(obstacle: Obstacle, steps: Sequence[RewriteStep]) -> bool:
    """Return whether one of the steps is a rewrite that the obstacle calls for, or was for its operator."""
    named = {rewrite.id for rewrite, link in rewrites_for(obstacle) if not link.for_any}
    alike = (step for step in steps if set(obstacle.operators).intersection(step.obstacle.operators))
    return any(alike) or any(step.obstacle == obstacle or step.rewrite in named for step in steps)


def _refusal(attempt: _Attempt, reason: RewriteRefused) -> list[str]:
    return [] if attempt.long_shot else [f"{attempt.name} was refused: {reason}."]


def _badness(state: SearchState) -> tuple[bool, int]:
    return not state.verdict.passes, sum(max(finding.count, 1) for finding in state.verdict.findings)


def _has_moved(before: Verdict, after: Verdict, obstacle: Obstacle, *, by_message: bool) -> bool:
    """Return whether a long shot changed the finding that it was for, or a tool's failure."""
    if before.basis == "predicted":
        old, new = (
            sum(
                max(finding.count, 1) * (1 + (finding.verdict == "fails"))
                for finding in verdict.findings
                if finding.rule == obstacle.id and finding.operator in (*obstacle.operators, None)
            )
            for verdict in (before, after)
        )
        return new < old
    ends = {(each.status, each.stage, each.cause and each.cause.id) for each in (before, after)}
    # Messages hold generated numbers, which change with any edit.
    places = {(each.node, re.sub(r"\d+", "", each.message)) for each in (before, after)}
    return len(ends) > 1 or (by_message and len(places) > 1)


def _plan_attempts(found: Sequence[Obstacle], *, unseen: bool = False) -> list[_Attempt]:
    """List the rewrites to try, each once for each set of operators. Those for any obstacle come last.

    For an `unseen` failure, which no verdict shows to be gone, only those of them that work on its operator.
    """
    pairs = [(obstacle, known, link) for obstacle in found for known, link in rewrites_for(obstacle)]
    attempts: dict[tuple[str, tuple[str, ...]], _Attempt] = {}
    for obstacle, known, link in sorted(
        pairs, key=lambda pair: (pair[2].for_any, pair[2].for_any and pair[1].id == _FIX_SHAPES)
    ):
        operators = tuple(obstacle.operators or link.operators) if known.id in FOR_OPERATORS else ()
        key = known.id, operators
        if known.id in FOR_OPERATORS and not operators:
            continue
        if unseen and link.for_any and not (obstacle.operators and (operators or link.operators)):
            continue
        if key not in attempts or ((link.offered or link.reported) and attempts[key].long_shot):
            attempts[key] = _Attempt(known.id, obstacle, operators, not (link.offered or link.reported))
    return list(attempts.values())


def _option_attempts(state: SearchState, found: Sequence[Obstacle]) -> Iterator[_Attempt]:
    """Yield the quantizer's options that may help, of those that the user left unset."""
    scenario, verdict = state.ready.scenario, state.verdict
    if not scenario.quantize or verdict.passes or verdict.basis == "predicted":
        return
    if verdict.cause and verdict.cause.group == "hardware":
        return
    obstacle = found[0] if found else Obstacle("causes", "an unknown failure", verdict.message)
    options = QUANTIZER_OPTIONS.items()
    for flag, (key, _) in reversed(list(options)) if verdict.stage == "quantize" else options:
        settled = getattr(scenario.quantize, key) is not None
        if not settled and not (key == "high_precision_dtype" and scenario.precision not in (None, "fp32")):
            yield _Attempt(flag, obstacle, long_shot=True)


def _option_step(state: SearchState, attempt: _Attempt) -> RewriteStep:
    change = ModelEdit("gave the quantizer this option", exact=True)
    return RewriteStep(attempt.name, attempt.obstacle, change, state.ready.model)
