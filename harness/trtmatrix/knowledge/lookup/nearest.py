"""The stacks that work and differ least from one that does not."""

from collections.abc import Iterable, Iterator

from trtmatrix.facts.releases import Module, releases
from trtmatrix.facts.versions import agree, before, cut, numbers
from trtmatrix.knowledge.lookup.answer import RANK, Nearby, Stack, worst
from trtmatrix.knowledge.lookup.devices import Gpu, device_named
from trtmatrix.knowledge.lookup.jetpacks import every_jetpack, jetpacks_named, runs_on, upgrades_of
from trtmatrix.knowledge.lookup.query import KEYS
from trtmatrix.knowledge.lookup.verdict import fits, judge, on_jetson, strangers

_MOST = {"stock": 2, "upgraded": 2, "supported": 3}
# A person has a device and needs an operator. The rest can be installed, or exported again.
_FIXED = ("device", "op")
_MOVABLE = ("tensorrt", "onnxruntime", "modelopt", "cuda", "cudnn", "python", "opset")
_SHIPPED = ("jetpack", "l4t", "tensorrt", "cuda", "cudnn", "python")


def nearest(asked: Stack) -> tuple[Nearby, ...]:
    fixed = {key: asked[key] for key in _FIXED if key in asked}
    if any(strangers(fixed)):
        return ()
    jetson = on_jetson(asked) and not isinstance(device_named(asked.get("device", "")), Gpu)
    found: dict[tuple[str, ...], Nearby] = {}
    ranked = sorted(
        _on_jetsons(asked, fixed) if jetson else _elsewhere(asked, fixed),
        key=lambda each: (*_difference(asked, each.stack), RANK[each.status], _age(each.stack)),
    )
    for each in ranked:
        contents = tuple(value for key, value in each.stack.items() if key not in ("jetpack", "l4t"))
        room = sum(other.status == each.status for other in found.values()) < _MOST[each.status]
        if room and (jetson or _difference(asked, each.stack)[0]):
            found.setdefault(contents, each)
    return tuple(found.values())


def _on_jetsons(asked: Stack, fixed: Stack) -> Iterator[Nearby]:
    module = device_named(asked.get("device", ""))
    loose = [key for key in _MOVABLE if key in asked and key not in _SHIPPED]
    fitting = [each for each in every_jetpack() if not isinstance(module, Module) or runs_on(each, module)]
    named = jetpacks_named(asked)
    # Of releases with the same contents, the one asked for is offered, or else the newest.
    distinct = {each.tensorrt + each.cuda: each for each in sorted(fitting, key=named.__contains__)}
    for jetpack in (each for each in distinct.values() if not each.version.endswith("DP")):
        stock = {
            "jetpack": jetpack.version,
            "l4t": next((each for each in jetpack.l4t if agree(each, asked.get("l4t", ""))), None)
            or "".join(jetpack.l4t[-1:]),
            "tensorrt": cut(jetpack.tensorrt, 3),
            "cuda": jetpack.cuda,
            "cudnn": cut(jetpack.cudnn, 2) if "cudnn" in asked else "",
            "python": jetpack.python if "python" in asked else "",
        }
        stacks = [stock] if jetpack.tensorrt else []
        for upgrade in upgrades_of(jetpack):
            cuda = upgrade.cuda if upgrade.cuda and before(jetpack.cuda, upgrade.cuda) else jetpack.cuda
            stacks.append(stock | {"tensorrt": cut(upgrade.tensorrt, 3), "cuda": cuda})
        for stack in stacks:
            start = {key: value for key, value in stack.items() if value} | dict(fixed)
            yield from _completed(start, loose, asked)


def _elsewhere(asked: Stack, fixed: Stack) -> Iterator[Nearby]:
    """Each key in turn is the one that gives way, and the one that the others give way to."""
    loose = [key for key in _MOVABLE if key in asked]
    for key in loose:
        others = [each for each in loose if each != key]
        yield from _completed(fixed, [*others, key], asked)
        yield from _completed(fixed, [key, *others], asked)


def _completed(start: Stack, keys: Iterable[str], asked: Stack) -> Iterator[Nearby]:
    """Adds each key at the value nearest to the one asked for that fits what is there already."""
    stack = dict(start)
    if not fits(stack):
        return
    for key in keys:
        values = [asked[key], *sorted(_values(key), key=lambda value: _distance(asked[key], value))]
        value = next((each for each in values if fits(stack | {key: each})), None)
        if value is None:
            return
        stack[key] = value
    if reasons := judge(stack):
        yield Nearby({key: stack[key] for key in KEYS if key in stack}, worst(reasons))


def _values(key: str) -> list[str]:
    facts = releases()
    return {
        "tensorrt": [each.version for each in facts.tensorrt],
        "onnxruntime": [each.version for each in facts.onnxruntime],
        "modelopt": [each.version for each in facts.modelopt_releases],
        "cuda": ["11.8", "12.9", "13.0"],
        "cudnn": ["8", "9"],
        "python": [f"3.{minor}" for minor in range(8, 15)],
        "opset": [str(each) for each in range(9, facts.onnx[-1].opset + 1)],
    }[key]


def _difference(asked: Stack, stack: Stack) -> tuple[int, int]:
    """How many values change, and how far. Another JetPack counts twice: it means flashing the board."""
    changed = [key for key in (*_MOVABLE, "jetpack", "l4t") if key in asked and key in stack]
    changed = [key for key in changed if not _same(key, asked[key], stack[key])]
    flashed = "jetpack" in changed or "l4t" in changed
    return len(changed) + flashed, sum(_distance(asked[key], stack[key]) for key in changed)


def _same(key: str, asked: str, offered: str) -> bool:
    if key == "jetpack" and len(numbers(asked)) > 1:
        return numbers(asked, 3) == numbers(offered, 3)
    return agree(asked, offered)


def _distance(one: str, other: str) -> int:
    return abs(
        sum(
            weight * (a - b)
            for weight, a, b in zip((2000, 100, 1), numbers(one, 3), numbers(other, 3), strict=True)
        )
    )


def _age(stack: Stack) -> tuple[int, ...]:
    return tuple(-each for each in numbers(stack.get("jetpack", ""), 3))
