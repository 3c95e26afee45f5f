"""The GPUs that a type, a release or a JetPack needs."""

from collections.abc import Iterator, Sequence

from trtmatrix.facts import releases
from trtmatrix.facts.operators import before
from trtmatrix.knowledge.lookup.jetpacks import runs_on
from trtmatrix.knowledge.lookup.tool_rules import tensorrt_on_gpu
from trtmatrix.knowledge.predict.abilities import abilities
from trtmatrix.knowledge.predict.rules.terms import Observation, Ruling
from trtmatrix.knowledge.predict.rules.types import types_at
from trtmatrix.knowledge.predict.site import Site
from trtmatrix.knowledge.predict.targets import Gpu, Target, release_of


def observe(site: Site) -> Iterator[Observation]:
    if site.kind == "node":
        types = types_at(site)
        for need in abilities().gpu_needs:
            if need.type in types and (need.type != "INT8" or site.quantizes):
                yield Observation("gpu", need.type)


def judge(seen: Observation, target: Target) -> Ruling | None:
    need = next(each for each in abilities().gpu_needs if each.type == seen.subject)
    since = next(each.since for each in abilities().types if need.type in each.names)
    if before(target.version, since):
        return None
    message = f"{need.name} needs a GPU of compute capability {need.capability} or later"
    if not target.gpus:
        return Ruling("risky", f"{message}. Name yours with --gpu.", need.sources) if need.rare else None
    lacking = [gpu for gpu in target.gpus if before(gpu.capability, need.capability)]
    return _ruling(message, lacking, target, need.sources, stated=need.verified)


def of_release(target: Target) -> Iterator[tuple[str, Ruling | None]]:
    """What holds for any model."""
    if target.jetpack:
        if jetpack := releases.jetpack(target.jetpack):
            foreign = [gpu for gpu in target.gpus if gpu.module and not runs_on(jetpack, gpu.module)]
            message = f"This JetPack is not for {' or '.join(gpu.name for gpu in foreign)}."
            sources = tuple(
                dict.fromkeys(each for gpu in foreign if gpu.module for each in gpu.module.sources)
            )
            verdict = Ruling("fails" if len(foreign) == len(target.gpus) else "risky", message, sources)
            yield "board", verdict if foreign else None
    elif release := releases.tensorrt(release_of(target.version)):
        reasons = {gpu: tensorrt_on_gpu(release, gpu.name, gpu.capability) for gpu in target.gpus}
        certain = all(each.status == "unsupported" for each in reasons.values())
        for gpu, reason in reasons.items():
            if reason.status != "supported":
                # With the release left out, those that share a finding share its number.
                message = reason.text.replace(f"TensorRT {release.version}", "This release", 1)
                rule = "old-gpu" if before(gpu.capability, release.oldest_gpu) else "new-gpu"
                yield rule, Ruling("fails" if certain else "risky", message, reason.sources)


def _ruling(
    message: str, lacking: Sequence[Gpu], target: Target, sources: tuple[str, ...], *, stated: bool
) -> Ruling | None:
    if not lacking:
        return None
    named = ", ".join(f"{gpu.name} is {gpu.capability}" for gpu in lacking)
    certain = stated and len(lacking) == len(target.gpus)
    return Ruling("fails" if certain else "risky", f"{message}; {named}.", sources)
