"""What goes with a JetPack release."""

from collections.abc import Iterator

from trtmatrix.facts import releases
from trtmatrix.facts.releases import JetPack, Module, Upgrade
from trtmatrix.facts.versions import agree, before, cut, major, numbers, within
from trtmatrix.knowledge.lookup.answer import Reason, Stack, Status
from trtmatrix.knowledge.lookup.jetpacks import line_of, onnxruntime_builds, runs_on, upgrades_of
from trtmatrix.knowledge.lookup.query import named


def on_jetpack(stack: Stack, jetpack: JetPack, module: Module | None) -> Iterator[Reason]:
    if module:
        fits = runs_on(jetpack, module)
        text = f"JetPack {jetpack.version} {'runs' if fits else 'does not run'} on {module.name}."
        yield Reason("stock" if fits else "unsupported", ("device", "jetpack"), text, module.sources)
    if "l4t" in stack:
        text = f"L4T {stack['l4t']} belongs to JetPack {jetpack.version}."
        yield Reason("stock", ("jetpack", "l4t"), text, jetpack.sources)
    if "tensorrt" in stack:
        yield from _tensorrt(stack, jetpack, module)
    if "cuda" in stack:
        yield _cuda(stack["cuda"], jetpack)
    if "cudnn" in stack:
        yield _as_shipped("cudnn", stack["cudnn"], jetpack.cudnn, jetpack)
    if "python" in stack:
        yield _as_shipped("python", stack["python"], jetpack.python, jetpack)
    if "onnxruntime" in stack:
        yield _onnxruntime(stack["onnxruntime"], held(stack, jetpack).get("cuda", ""), jetpack)


def held(stack: Stack, jetpack: JetPack) -> Stack:
    """The stack, with what the JetPack or its later TensorRT brings where the stack names nothing."""
    upgrade = _upgrade(stack["tensorrt"], jetpack) if "tensorrt" in stack else None
    cuda = upgrade.cuda if upgrade and upgrade.cuda and before(jetpack.cuda, upgrade.cuda) else jetpack.cuda
    stock = {"tensorrt": jetpack.tensorrt, "cuda": cuda, "python": jetpack.python}
    return {key: value for key, value in stock.items() if value} | dict(stack)


def known_failures(stack: Stack, families: tuple[str, ...]) -> Iterator[Reason]:
    """A report is of one build, so it does not count against 10.0 as a whole."""
    version = stack.get("tensorrt", "")
    for each in releases.releases().failures:
        if families == (each.family,) and len(numbers(version)) > 2 and agree(version, each.tensorrt):
            text = f"TensorRT {each.tensorrt} is known to fail on {each.family.title()}. {each.report}"
            yield Reason("known-to-fail", ("device", "tensorrt"), text, each.sources, "reported")


def _tensorrt(stack: Stack, jetpack: JetPack, module: Module | None) -> Iterator[Reason]:
    version, line, keys = stack["tensorrt"], line_of(jetpack), ("jetpack", "tensorrt")
    it, release = f"JetPack {jetpack.version}", releases.tensorrt(version)
    has = f"{it} ships TensorRT {jetpack.tensorrt}. " if jetpack.tensorrt else ""
    if shipped := _shipped(version, jetpack):
        yield Reason("stock", keys, f"{it} ships TensorRT {shipped}.", jetpack.sources)
        yield from _built_for(stack, str(major(jetpack.cuda)), jetpack.sources)
    elif upgrade := _upgrade(version, jetpack):
        yield _raised(upgrade, jetpack, module)
        if upgrade.cuda:
            yield from _built_for(stack, upgrade.cuda, upgrade.sources)
    elif release and not release.on_jetson(version):
        yield Reason("unsupported", keys, f"TensorRT {version} supports no JetPack.", release.sources)
    elif release and (
        not within(version, line.oldest_tensorrt, line.newest_tensorrt) or release.version in line.no_tensorrt
    ):
        text = f"{has}TensorRT {version} is not built for JetPack {line.jetpack}."
        yield Reason("unsupported", keys, text, line.sources)
    elif later := _for_later_jetpack(version, jetpack):
        text = f"{has}TensorRT {later.tensorrt} needs JetPack {later.since} or later."
        yield Reason("unsupported", keys, text, later.sources)
    else:
        yield Reason("unknown", keys, f"{has}No build of TensorRT {version} for {it} is known.")


def _shipped(version: str, jetpack: JetPack) -> str | None:
    """The fourth number differs between the packages of one release."""
    stock = filter(None, (jetpack.tensorrt, jetpack.earlier_tensorrt))
    return next((each for each in stock if agree(cut(version, 3), each)), None)


def _upgrade(version: str, jetpack: JetPack) -> Upgrade | None:
    return next((each for each in upgrades_of(jetpack) if agree(cut(version, 3), each.tensorrt)), None)


def _for_later_jetpack(version: str, jetpack: JetPack) -> Upgrade | None:
    for each in releases.releases().upgrades:
        if agree(version, each.tensorrt) and numbers(jetpack.version, 3) < numbers(each.since, 3):
            return each
    return None


def _raised(upgrade: Upgrade, jetpack: JetPack, module: Module | None) -> Reason:
    text = f"JetPack {jetpack.version} can be raised to TensorRT {upgrade.tensorrt} with {upgrade.package}."
    status: Status = "upgraded"
    if upgrade.cuda and before(jetpack.cuda, upgrade.cuda):
        text += f" That needs CUDA {upgrade.cuda} in place of its {jetpack.cuda}."
    for each in releases.releases().failures:
        if each.family in jetpack.families and agree(cut(each.tensorrt, 2), upgrade.tensorrt):
            text += f" Take that very build: {each.tensorrt} is known to fail."
    if upgrade.modules:
        text += f" NVIDIA names only {' and '.join(upgrade.modules)}."
        status = "unknown" if module and module.name not in upgrade.modules else status
    return Reason(status, ("jetpack", "tensorrt"), text, upgrade.sources)


def _built_for(stack: Stack, built: str, sources: tuple[str, ...]) -> Iterator[Reason]:
    cuda = stack.get("cuda")
    if cuda and (major(cuda) != major(built) or before(cuda, built)):
        text = f"That TensorRT is built for CUDA {built}. Whether it works with CUDA {cuda} is not known."
        yield Reason("unknown", ("tensorrt", "cuda"), text, sources)


def _cuda(version: str, jetpack: JetPack) -> Reason:
    line, keys = line_of(jetpack), ("jetpack", "cuda")
    has = f"JetPack {jetpack.version} ships CUDA {jetpack.cuda or line.oldest_cuda}"
    if line.cuda_upgrades and within(version, *line.cuda_upgrades) and before(jetpack.cuda, version):
        most = line.cuda_upgrades[1]
        return Reason("upgraded", keys, f"{has} and can be raised as far as {most}.", line.sources)
    if not within(version, line.oldest_cuda, line.newest_cuda):
        text = f"{has}. CUDA {version} is not built for JetPack {line.jetpack}."
        return Reason("unsupported", keys, text, line.sources)
    return _as_shipped("cuda", version, jetpack.cuda, jetpack)


def _as_shipped(key: str, version: str, stock: str, jetpack: JetPack) -> Reason:
    it, keys = f"JetPack {jetpack.version}", ("jetpack", key)
    if stock and agree(cut(version, 2), stock):
        return Reason("stock", keys, f"{it} ships {named(key, stock)}.", jetpack.sources)
    has = f"{it} ships {named(key, stock)}. " if stock else ""
    return Reason("unknown", keys, f"{has}Nothing is known of {named(key, version)} on {it}.")


def _onnxruntime(version: str, cuda: str, jetpack: JetPack) -> Reason:
    builds, keys = onnxruntime_builds(jetpack, cuda), ("jetpack", "onnxruntime")
    where = f"JetPack {jetpack.version}" + (f" with CUDA {cuda}" if cuda else "")
    for each in builds:
        if built := next((own for own in each.versions if agree(cut(version, 2), own)), None):
            text = f"ONNX Runtime {built} has an unofficial GPU build for {where}."
            return Reason("supported", keys, text, each.sources)
    return Reason("unknown", keys, f"No GPU build of ONNX Runtime {version} is known for {where}.")
