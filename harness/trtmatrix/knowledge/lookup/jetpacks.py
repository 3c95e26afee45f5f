"""Which JetPack releases a question is about, and what each of them takes."""

from functools import cache

from trtmatrix.facts.releases import JetPack, JetsonBuilds, Line, Module, Upgrade, releases
from trtmatrix.facts.versions import agree, before, major, numbers, within
from trtmatrix.knowledge.lookup.answer import Stack


@cache
def every_jetpack() -> tuple[JetPack, ...]:
    both = (*releases().other_jetpacks, *releases().jetpack)
    return tuple(sorted(both, key=lambda each: numbers(each.version, 3)))


def jetpacks_named(stack: Stack) -> list[JetPack]:
    """`6` is every 6.x. `6.2` is that release, and 6.2.1 only where the L4T release says so."""
    return list(_named(stack.get("jetpack"), stack.get("l4t")))


@cache
def _named(version: str | None, l4t: str | None) -> list[JetPack]:
    found = list(every_jetpack())
    if l4t:
        found = [each for each in found if any(agree(l4t, own) for own in each.l4t)]
    if version:
        wanted, preview = numbers(version), version.endswith("DP")
        found = [each for each in found if numbers(each.version, len(wanted)) == wanted]
        found = [each for each in found if each.version.endswith("DP") == preview] or found * (not preview)
        exact = [each for each in found if numbers(each.version, 3) == numbers(version, 3)]
        return exact if exact and len(wanted) > 1 else found
    return found


def runs_on(jetpack: JetPack, module: Module) -> bool:
    return module.family in jetpack.families and numbers(jetpack.version, 3) >= numbers(module.since, 3)


def line_of(jetpack: JetPack) -> Line:
    return next(each for each in releases().lines if each.jetpack == major(jetpack.version))


@cache
def upgrades_of(jetpack: JetPack) -> tuple[Upgrade, ...]:
    return tuple(
        each
        for each in releases().upgrades
        if major(each.since) == major(jetpack.version)
        and numbers(jetpack.version, 3) >= numbers(each.since, 3)
        and (not jetpack.tensorrt or before(jetpack.tensorrt, each.tensorrt))
        and numbers(jetpack.tensorrt, 3) != numbers(each.tensorrt, 3)
    )


def onnxruntime_builds(jetpack: JetPack, cuda: str) -> list[JetsonBuilds]:
    return [
        each
        for each in releases().onnxruntime_jetson
        if each.jetpack == major(jetpack.version) and cuda and within(cuda, *each.cuda)
    ]
