"""The links in `rewrites.yaml` from causes and findings to rewrites. It imports none of the rewrites."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import yaml
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

_OTHERWISE = " By hand: "


class Obstacle(NamedTuple):
    kind: Literal["causes", "rules"]
    id: str
    message: str
    operators: Collection[str] = ()
    """The one that failed or, where the tool did not say, those of a small model."""


class Link(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    causes: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    """Operators at which it does not hold."""
    saying: str = ""
    """Words that the message must hold."""
    offered: bool = True
    """False for a long shot, which `fix` tries and no report promises."""

    def fits(self, obstacle: Obstacle) -> bool:
        """An operator that is not known rules nothing out."""
        seen = set(obstacle.operators)
        return (
            obstacle.id in getattr(self, obstacle.kind)
            and self.saying in obstacle.message
            and not (self.operators and seen and seen.isdisjoint(self.operators))
            and seen.isdisjoint(self.unless)
        )


class Known(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    does: str
    links: tuple[Link, ...] = Field(min_length=1)


@cache
def known_rewrites() -> dict[str, Known]:
    entries = yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)
    return {each.id: each for each in TypeAdapter(list[Known]).validate_python(entries)}


def called_for(obstacle: Obstacle) -> list[tuple[Known, Link]]:
    return [(each, link) for each in known_rewrites().values() for link in each.links if link.fits(obstacle)]


def offered(obstacle: Obstacle) -> Known | None:
    """The rewrite that a report may point to."""
    sure = (
        each
        for each, link in called_for(obstacle)
        if link.offered and (obstacle.operators or not link.operators)
    )
    return next(sure, None)


def with_offer(remedy: str, rewrite: Known) -> str:
    """The offer comes first, since a crowded terminal shows only a remedy's first sentence."""
    return f"`trtmatrix fix` {rewrite.does}.{_OTHERWISE}{remedy}"


def without_offer(remedy: str) -> str:
    return remedy.rpartition(_OTHERWISE)[2]
