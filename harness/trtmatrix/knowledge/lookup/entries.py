"""All that the facts hold of one key."""

from collections.abc import Callable, Iterable, Iterator

from trtmatrix.facts import operators, releases
from trtmatrix.facts.releases import Fact, JetPack, Module
from trtmatrix.facts.versions import agree, before, cut, major, within
from trtmatrix.knowledge.lookup.answer import Basis, Entry, Stack
from trtmatrix.knowledge.lookup.devices import Gpu, device_named
from trtmatrix.knowledge.lookup.jetpacks import (
    every_jetpack,
    jetpacks_named,
    line_of,
    onnxruntime_builds,
    runs_on,
    upgrades_of,
)
from trtmatrix.knowledge.lookup.model_rules import OLDEST_OPSET, described, highest_opset, tensorrt_opset
from trtmatrix.knowledge.lookup.query import named
from trtmatrix.knowledge.lookup.tool_rules import capabilities, takes_python

Values = str | int | Iterable[str | int] | None


def entries(asked: Stack) -> tuple[Entry, ...]:
    found = [each for key, value in asked.items() if key in _BY_KEY for each in _BY_KEY[key](value)]
    return tuple({each.title: each for each in found if each.values}.values())


def _entry(title: str, facts: Iterable[Fact | None], **values: Values) -> Entry:
    used = [each for each in facts if each]
    plain = {
        key: str(value) if isinstance(value, str | int) else tuple(dict.fromkeys(map(str, value)))
        for key, value in values.items()
        if value
    }
    sources = tuple(dict.fromkeys(source for each in used for source in each.sources))
    kept = {key: value for key, value in plain.items() if value}
    return Entry(title, kept, sources, all(each.verified for each in used))


def _shipping(field: str, version: str) -> list[JetPack]:
    return [each for each in releases.releases().jetpack if agree(getattr(each, field), version)]


def _versions(found: Iterable[JetPack]) -> list[str]:
    return [each.version for each in found]


def _jetpacks(key: str, value: str) -> Iterator[Entry]:
    for each in jetpacks_named({key: value}):
        line, upgrades, builds = line_of(each), upgrades_of(each), onnxruntime_builds(each, each.cuda)
        raised = line.cuda_upgrades and line.cuda_upgrades[1]
        yield _entry(
            f"JetPack {each.version}",
            (each, line if raised else None, *upgrades, *builds),
            l4t=each.l4t,
            ubuntu=each.ubuntu,
            cuda=each.cuda,
            cudnn=each.cudnn,
            tensorrt=each.tensorrt,
            earlier_tensorrt=each.earlier_tensorrt,
            python=each.python,
            boards=_boards(each),
            image=each.image,
            onnxruntime_builds=[version for build in builds for version in build.versions],
            tensorrt_upgrades=[upgrade.tensorrt for upgrade in upgrades],
            cuda_upgrades=raised and f"up to {raised}",
        )


def _boards(jetpack: JetPack) -> list[str]:
    """Without the entries that stand for a whole family."""
    modules = releases.releases().modules
    return [each.name for each in modules if runs_on(jetpack, each) and each.name not in ("Orin", "Xavier")]


def _device(name: str) -> Iterator[Entry]:
    device = device_named(name)
    if isinstance(device, Module):
        fitting = [each for each in every_jetpack() if runs_on(each, device)]
        failures = [each for each in releases.releases().failures if each.family == device.family]
        by_tensorrt: dict[str, list[str]] = {}
        for each in fitting:
            if each.tensorrt:
                by_tensorrt.setdefault(f"{cut(each.tensorrt, 3)} with CUDA {each.cuda}", []).append(
                    each.version
                )
        yield _entry(
            f"Jetson {device.name}",
            (device, *failures),
            compute_capability=device.capability,
            jetpack=_versions(fitting),
            stock_tensorrt=[f"{held}: JetPack {', '.join(names)}" for held, names in by_tensorrt.items()],
            known_to_fail=[f"TensorRT {each.tensorrt}" for each in failures],
        )
    elif isinstance(device, Gpu):
        kind = device.architecture
        taking = [each for each in releases.releases().tensorrt if each.takes_gpu(device.capability)]
        yield _entry(
            device.name,
            (kind,),
            compute_capability=device.capability,
            architecture=kind.name,
            cuda=f"{kind.first_cuda} {f'to {kind.last_cuda}' if kind.last_cuda else 'and later'}",
            tensorrt=[each.version for each in taking],
        )


def _tensorrt(version: str) -> Iterator[Entry]:
    facts = releases.releases()
    found = [each for each in facts.tensorrt if agree(each.version, version)]
    if not found:
        shipping = _shipping("tensorrt", version)
        yield _entry(f"TensorRT {version}", shipping, jetpack=_versions(shipping))
    for each in found:
        exact = version if len(found) == 1 else each.version
        upgrades = [own for own in facts.upgrades if agree(own.tensorrt, cut(exact, 3))]
        failures = [own for own in facts.failures if agree(own.tensorrt, exact)]
        bases = [own for own in facts.bases if agree(own.tensorrt, cut(exact, 3))]
        links = [
            own.version
            for own in facts.onnxruntime
            if (link := releases.covering(facts.onnxruntime_gpu, own.version))
            and link.tensorrt == major(exact)
            and not (own.tensorrt and before(exact, own.tensorrt))
        ]
        yield _entry(
            f"TensorRT {exact}",
            (each, *upgrades, *failures),
            released=each.date and f"{each.date}{'' if exact == each.version else f', as {each.version}'}",
            cuda=each.cuda_of(exact),
            compute_capability=capabilities(each),
            max_opset=highest_opset(each),
            python=each.python and " to ".join(each.python),
            jetpack=_versions(_shipping("tensorrt", cut(exact, 3))) if each.on_jetson(exact) else "none",
            upgrade_for=[
                own.version for own in every_jetpack() if any(up in upgrades for up in upgrades_of(own))
            ],
            known_to_fail=[f"{own.tensorrt} on {own.family.title()}. {own.report}" for own in failures],
            image=[own.image + ("" if own.verified else " (not verified)") for own in bases],
            onnxruntime=links,
            new_operators=[
                op.name for op in operators.operators().values() if op.first_release == each.version
            ],
        )


def _cuda(version: str) -> Iterator[Entry]:
    facts, number = releases.releases(), major(version)
    driver, shipping = releases.driver_for(number), _shipping("cuda", version)
    raised = [
        each
        for each in facts.jetpack
        if (span := line_of(each).cuda_upgrades) and within(version, *span) and before(each.cuda, version)
    ]
    yield _entry(
        f"CUDA {version}",
        (driver, *shipping[-1:], *map(line_of, raised)),
        driver=f"{driver.driver} or later" if driver else None,
        jetpack=_versions(shipping),
        upgrade_for=_versions(raised),
        tensorrt=[each.version for each in facts.tensorrt if number in each.cuda],
        onnxruntime=_linking("cuda", number),
    )


def _cudnn(version: str) -> Iterator[Entry]:
    shipping = _shipping("cudnn", cut(version, 2))
    yield _entry(
        f"cuDNN {version}",
        (
            *shipping[-1:],
            *(each for each in releases.releases().onnxruntime_gpu if each.cudnn == major(version)),
        ),
        jetpack=_versions(shipping),
        onnxruntime=_linking("cudnn", major(version)),
    )


def _linking(library: str, number: int) -> list[str]:
    facts = releases.releases()
    return [
        each.version
        for each in facts.onnxruntime
        if getattr(releases.covering(facts.onnxruntime_gpu, each.version), library, None) == number
    ]


def _python(version: str) -> Iterator[Entry]:
    facts, shipping = releases.releases(), _shipping("python", version)
    spans = [each for each in facts.modelopt if takes_python(each.python, version)]
    yield _entry(
        f"Python {version}",
        (*shipping[-1:], *spans),
        jetpack=_versions(shipping),
        modelopt=[
            each.version
            for each in facts.modelopt_releases
            if releases.covering(facts.modelopt, each.version) in spans
        ],
    )


def _onnxruntime(version: str) -> Iterator[Entry]:
    facts, release = releases.releases(), releases.onnxruntime(version)
    links = releases.covering(facts.onnxruntime_gpu, version) if release else None
    builds = [
        each for each in facts.onnxruntime_jetson if cut(version, 2) in (cut(own, 2) for own in each.versions)
    ]
    title = named("onnxruntime", version)
    yield _entry(
        title,
        (release, links, *builds),
        python=release.python if release else None,
        cuda=links.cuda if links else None,
        cudnn=links.cudnn if links else None,
        tensorrt=links.tensorrt if links else None,
        built_with_tensorrt=release.tensorrt if release else None,
        jetpack=[
            each.version
            for each in facts.jetpack
            if any(own in builds for own in onnxruntime_builds(each, each.cuda))
        ],
        modelopt=[each.version for each in facts.modelopt_releases if cut(version, 2) in each.onnxruntime],
    )
    if release:
        limits = {"max_opset": str(release.max_opset), "max_ir": str(release.max_ir)}
        basis: Basis = "measured" if release.measured else "documented"
        yield Entry(f"Models that {title} loads", limits, release.sources[:1], basis=basis)


def _modelopt(version: str) -> Iterator[Entry]:
    facts, release = releases.releases(), releases.modelopt(version)
    if not before(facts.modelopt_releases[-1].version, version) and (
        wants := releases.covering(facts.modelopt, version)
    ):
        yield _entry(
            f"ModelOpt {version}",
            (wants, release),
            released=release.date if release else None,
            python=wants.python,
            cuda=wants.oldest_cuda and f"{wants.oldest_cuda} or later",
            tensorrt=wants.oldest_tensorrt and f"{wants.oldest_tensorrt} or later",
            onnx=release.onnx if release else None,
            onnxruntime=release.onnxruntime if release else None,
        )


def _opset(number: str) -> Iterator[Entry]:
    facts, opset = releases.releases(), int(number)
    onnx = next((each for each in facts.onnx if each.opset == opset), None)
    taking = [each for each in facts.tensorrt if tensorrt_opset(opset, each).status == "supported"]
    yield _entry(
        f"Opset {opset}",
        (onnx, *taking[:1]),
        onnx=onnx.version if onnx else None,
        ir=onnx.ir if onnx else None,
        tensorrt=[each.version for each in taking],
        jetpack=[each.version for each in facts.jetpack if releases.tensorrt(each.tensorrt) in taking],
    )
    if loading := [
        each for each in facts.onnxruntime if OLDEST_OPSET["onnxruntime"] <= opset <= each.max_opset
    ]:
        yield Entry(
            f"Releases that load opset {opset}",
            {"onnxruntime": f"{loading[0].version} and later"},
            loading[0].sources[:1],
            basis="measured" if loading[0].measured else "documented",
        )


def _operator(name: str) -> Iterator[Entry]:
    op, facts = operators.operator(name), operators.facts()
    jetpacks = releases.releases().jetpack
    if own := operators.bundled().get(name):
        yield _entry(
            f"{name} in TensorRT",
            (Fact(sources=own.sources, verified=own.verified),),
            kind="not of ONNX; one of NVIDIA's plugins or of the parser's own operators",
            first_release=f"{own.since}{' or earlier' * (own.since == facts.bundled[0].since)}",
            removed_in=own.removed_in,
        )
    if op.status == "unknown":
        return
    first, oldest = op.first_release, facts.supported[0].release
    jetpack = first and next((each for each in jetpacks if not operators.before(each.tensorrt, first)), None)
    yield _entry(
        f"{op.name} in TensorRT",
        (Fact(sources=op.sources), *(Fact(sources=each.sources) for each in op.limits)),
        first_release=f"{first}{' or earlier' * (first == oldest)}"
        if first
        else f"none up to {facts.read_to}",
        disputed_from=op.disputed_from,
        first_opset=operators.first_opset(op.name),
        first_jetpack=f"{jetpack.version}{' or earlier' * (jetpack is jetpacks[0])}" if jetpack else None,
        limits=map(described, op.limits),
    )


_BY_KEY: dict[str, Callable[[str], Iterator[Entry]]] = {
    "device": _device,
    "jetpack": lambda value: _jetpacks("jetpack", value),
    "l4t": lambda value: _jetpacks("l4t", value),
    "tensorrt": _tensorrt,
    "cuda": _cuda,
    "cudnn": _cudnn,
    "python": _python,
    "onnxruntime": _onnxruntime,
    "modelopt": _modelopt,
    "opset": _opset,
    "op": _operator,
}
