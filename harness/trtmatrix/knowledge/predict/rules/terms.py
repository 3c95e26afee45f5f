"""What passes between a rule's two halves, and the wording that rules share."""

from typing import NamedTuple

from trtmatrix.facts.operators import before, facts
from trtmatrix.knowledge.predict.targets import Target
from trtmatrix.results.prediction import Severity


class Observation(NamedTuple):
    rule: str
    subject: str
    """An operator or a type. Nodes with the same rule, subject and certainty make one finding."""
    detail: str = ""
    certain: bool = True


class Ruling(NamedTuple):
    verdict: Severity
    message: str
    sources: tuple[str, ...]

    def doubted(self, reason: str) -> "Ruling":
        return Ruling("risky", f"{self.message} {reason}".strip(), self.sources)


def as_far_as_read(ruling: Ruling, target: Target) -> Ruling:
    """What an older release lacked is only a doubt for one whose documents were not read."""
    if ruling.verdict == "fails" and before(facts().read_to, target.version):
        return ruling.doubted(f"The documents were read up to {facts().read_to} only.")
    return ruling


def unless_plugin(ruling: Ruling, target: Target) -> Ruling:
    return ruling.doubted("It builds only if your plugin has that name.") if target.plugins else ruling
