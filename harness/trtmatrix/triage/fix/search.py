"""Applies a rewrite that an obstacle calls for, tries the result, and repeats while there is another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import onnx_ir as ir

from trtmatrix.execution.session import Session
from trtmatrix.knowledge.rewrites import Obstacle, called_for
from trtmatrix.models.model import Model
from trtmatrix.models.prepare import Ready
from trtmatrix.models.read import read_model
from trtmatrix.report.text import shortened
from trtmatrix.triage.fix.answer import Verdict
from trtmatrix.triage.fix.applying import apply
from trtmatrix.triage.fix.target import Target, judge, need_of, obstacles
from trtmatrix.triage.fix.terms import Change, Need, Refused
from trtmatrix.triage.writing import write_model

_MOST_ROUNDS = 30
_INLINE = "inline-functions"


@dataclass(frozen=True)
class Round:
    rewrite: str
    obstacle: Obstacle
    change: Change
    model: Model


@dataclass(frozen=True)
class Search:
    rounds: Sequence[Round]
    verdict: Verdict
    """Of the last model."""
    refusals: Sequence[str]
    """Of the rewrites that it still calls for."""


def search(session: Session, target: Target, ready: Ready, verdict: Verdict) -> Search:
    say = session.context.runners.workplace.say
    rounds: list[Round] = []
    refusals: dict[str, None] = {}
    while len(rounds) < _MOST_ROUNDS:
        refusals, made = {}, None
        need = need_of(target, verdict, ready)
        for name, obstacle, operators in _attempts(obstacles(verdict, target, ready), ready):
            asked = replace(need, obstacle=obstacle.id, operators=operators)
            try:
                made = _attempt(session, name, obstacle, ready.model, asked)
            except Refused as reason:
                refusals[f"{name} was refused: {reason}."] = None
            if made:
                break
        if not made:
            break
        rounds.append(made)
        say(f"{made.rewrite}: {made.change.summary}. Trying that on {target.name}")
        ready = replace(ready, model=made.model)
        verdict = judge(session, target, ready)
    return Search(rounds, verdict, list(refusals))


def _attempts(found: Sequence[Obstacle], ready: Ready) -> Iterator[tuple[str, Obstacle, tuple[str, ...]]]:
    """Each rewrite once, with the operators that it is for."""
    attempts: dict[tuple[str, tuple[str, ...]], Obstacle] = {}
    promising = None
    for obstacle in found:
        for known, link in called_for(obstacle):
            operators = tuple(obstacle.operators or link.operators) if known.id == "expand-operator" else ()
            attempts.setdefault((known.id, operators), obstacle)
            promising = promising or (obstacle if link.offered else None)
    yield from ((name, obstacle, operators) for (name, operators), obstacle in attempts.items())
    # No rewrite looks inside a local function. A plugin may stand in for one, and then it has to stay.
    if promising and not ready.plugins:
        yield _INLINE, promising, ()


def _attempt(session: Session, name: str, obstacle: Obstacle, model: Model, need: Need) -> Round | None:
    workplace = session.context.runners.workplace
    try:
        edited = ir.load(model.path, format="protobuf")
        change = apply(name, edited, need)
    except Refused:
        raise
    except Exception as error:  # The libraries raise what they please on a graph that breaks ONNX's rules.
        root = error.__cause__ or error
        raise Refused(
            shortened(f"it failed on this graph with {type(root).__name__}: {root}", 300)
        ) from error
    if not change:
        return None
    path = workplace.new_folder() / "rewritten.onnx"
    write_model(edited, path)
    made = read_model(path, workplace.cache)
    return None if made.digest == model.digest else Round(name, obstacle, change, made)
