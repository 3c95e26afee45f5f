"""What each release holds and needs: the schema of `releases.yaml`, and searches in it."""

from functools import cache

from trtmatrix.facts.schema import Fact, FactsEntry, Span, find_span, load_facts
from trtmatrix.facts.versions import agree, before, cut, major, numbers, within


class JetPack(Fact):
    """A JetPack release with what it ships and the board families that it runs on."""

    version: str
    l4t: tuple[str, ...]
    ubuntu: str
    python: str
    cuda: str
    cudnn: str
    tensorrt: str
    families: tuple[str, ...]
    image: str | None = None
    earlier_tensorrt: str | None = None
    """What its first L4T releases had."""


class JetPackLine(Fact):
    """The CUDA and TensorRT releases that a major release of JetPack can take besides its own."""

    jetpack: int
    oldest_cuda: str | None = None
    newest_cuda: str | None = None
    cuda_upgrades: tuple[str, str] | None = None
    oldest_tensorrt: str | None = None
    newest_tensorrt: str | None = None
    fixed_tensorrt: bool = False
    server_builds: bool = False


class TensorRTUpgrade(Span):
    """A later build of TensorRT that can be installed on the JetPack releases from `since` on."""

    tensorrt: str
    package: str
    cuda: str | None = None
    modules: tuple[str, ...] = ()

    def cuda_on(self, jetpack: JetPack) -> str:
        """Return the CUDA that the JetPack has once this build is installed."""
        return self.cuda if self.cuda and before(jetpack.cuda, self.cuda) else jetpack.cuda


class KnownFailure(Fact):
    """A public report that a TensorRT build fails on a family of Jetsons."""

    tensorrt: str
    family: str
    report: str


class JetsonModule(Fact):
    """A Jetson module, such as Orin NX, with a pattern for its names."""

    name: str
    family: str
    capability: str
    names: str
    aliases: tuple[str, ...] = ()
    since: str = "0"
    compatible: str | None = None
    """A pattern that is found in its device tree's `compatible`, on any carrier board."""


class JetsonBuilds(Fact):
    """Unofficial GPU builds of ONNX Runtime for a major release of JetPack and a range of CUDA."""

    jetpack: int
    versions: tuple[str, ...]
    cuda: tuple[str, str]
    first_jetpack: str = "0"
    last_jetpack: str | None = None
    fails_later: str | None = None
    """Why it is reported to fail after `last_jetpack`."""
    origin: str
    install: str | None = None
    """A command, in which `{version}` stands for one of the versions."""


class Chip(FactsEntry):
    """The discrete GPUs of one compute capability, with a pattern for their names."""

    capability: str
    names: str
    cards: tuple[str, ...]
    first_cuda: str | None = None
    first_tensorrt: str | None = None


class Architecture(Span):
    """A generation of discrete GPUs, with their names and the CUDA releases that support them."""

    name: str
    first_cuda: str
    last_cuda: int | None = None
    chips: tuple[Chip, ...]


class Driver(Fact):
    """The oldest Linux driver for a major release of CUDA."""

    cuda: int
    driver: int


class ReleaseList(Fact):
    """The releases of CUDA or Python that exist."""

    key: str
    versions: tuple[str, ...]


class GpuFloor(Span):
    """The oldest compute capability that a source allows, from a TensorRT release on."""

    oldest_gpu: str
    reported: bool = False


class CudnnNeed(Span):
    """The major release of cuDNN that TensorRT needs, if any, from a release on."""

    cudnn: int | None = None
    listed: str | None = None


class CudnnListing(Fact):
    """The newest CUDA that NVIDIA lists for a release of cuDNN."""

    version: str
    newest_cuda: str


class CudnnRelease(Span):
    """The major releases of CUDA that cuDNN is built for and the GPUs that it takes, from a release on."""

    cuda: tuple[int, ...]
    oldest_cuda: str | None = None
    newest_cuda: str | None = None
    oldest_gpu: str
    newest_gpu: str | None = None


class TensorRTWheels(Span):
    """What PyPI has of TensorRT, from a release on."""

    python: tuple[str, str] | None = None
    package: str | None = None
    cuda: int | None = None
    """The CUDA that the package is for, where its name does not say."""
    windows: bool = False
    versions: tuple[str, ...] = ()


class OldestOpset(Span):
    """The oldest opset that a tool documents, from a release on."""

    opset: int


class TensorRTPatch(FactsEntry):
    """How a patch release of TensorRT differs from its minor release."""

    version: str
    cuda: tuple[int, ...] = ()
    jetson: bool | None = None
    newest_python: str | None = None


class TensorRTRelease(Fact):
    """A minor release of TensorRT, with the CUDA, GPUs, Python and opsets that it takes."""

    version: str
    date: str | None = None
    cuda: tuple[int, ...]
    oldest_cuda: str | None = None
    newest_cuda: str | None = None
    image_cuda: int | None = None
    oldest_gpu: str
    newest_gpu: str | None = None
    max_opset: int | None = None
    jetson: bool = True
    python: tuple[str, str] | None = None
    patches: tuple[TensorRTPatch, ...] = ()

    @property
    def capability_range(self) -> str:
        """The compute capabilities that it takes, as in "7.5 to 9.0"."""
        return f"{self.oldest_gpu} {f'to {self.newest_gpu}' if self.newest_gpu else 'or later'}"

    def cuda_of(self, version: str) -> tuple[int, ...]:
        """Return the major releases of CUDA that this exact version is built for."""
        return self._patch(version).cuda or self.cuda

    def on_jetson(self, version: str) -> bool:
        """Return False if NVIDIA says that this exact version supports no JetPack."""
        patched = self._patch(version).jetson
        return self.jetson if patched is None else patched

    def newest_python_of(self, version: str) -> str | None:
        """Return the newest Python of this exact version, where later patches have more."""
        return self._patch(version).newest_python

    def _patch(self, version: str) -> TensorRTPatch:
        """Return the facts of this exact version, which are empty for most."""
        named = (patch for patch in self.patches if numbers(patch.version) == numbers(version)[:3])
        return next(named, TensorRTPatch(version=version))


class OnnxRuntimeRelease(Fact):
    """A minor release of ONNX Runtime, with the newest opset and IR version that it loads."""

    version: str
    max_opset: int
    max_ir: int
    measured: bool = False
    tensorrt: str | None = None


class OnnxRelease(Fact):
    """A release of ONNX, with its opset and IR version."""

    version: str
    opset: int
    ir: int


class GpuWheelNeeds(Span):
    """What PyPI's onnxruntime-gpu links to and the GPUs that it has code for, from a release on."""

    versions: tuple[str, ...]
    built_with_cuda: str
    cudnn: int | None = None
    tensorrt: int | None = None
    python: tuple[str, str]
    linux: tuple[str, ...] = ()
    windows: tuple[str, ...] = ()
    arm: tuple[str, ...] = ()

    @property
    def cuda(self) -> int:
        """The major release of CUDA that it links to."""
        return major(self.built_with_cuda)


class Removal(Fact):
    """A range of releases whose wheels were deleted from PyPI."""

    oldest: str
    newest: str


class OtherGpuBuild(Fact):
    """Versions of onnxruntime-gpu that Microsoft also builds for another CUDA, on an index of its own."""

    versions: tuple[str, ...]
    cuda: int
    cudnn: int


class ModelOptNeeds(Span):
    """The Python, CUDA and TensorRT that ModelOpt needs, from a release on."""

    python: str
    oldest_cuda: int = 0
    oldest_tensorrt: int = 0


class ModelOptRelease(Fact):
    """A minor release of ModelOpt, with the ONNX and ONNX Runtime that it asks for."""

    version: str
    date: str | None = None
    onnx: str
    onnxruntime: tuple[str, ...]


class BaseImage(Fact):
    """One of NVIDIA's TensorRT images, with the versions that it holds."""

    image: str
    tensorrt: str
    cuda: str
    python: str | None = None


class Releases(FactsEntry):
    """The contents of `releases.yaml`."""

    jetpack: tuple[JetPack, ...]
    other_jetpacks: tuple[JetPack, ...]
    lines: tuple[JetPackLine, ...]
    upgrades: tuple[TensorRTUpgrade, ...]
    failures: tuple[KnownFailure, ...]
    modules: tuple[JetsonModule, ...]
    onnxruntime_jetson: tuple[JetsonBuilds, ...]
    architectures: tuple[Architecture, ...]
    drivers: tuple[Driver, ...]
    series: tuple[ReleaseList, ...]
    gpu_floors: tuple[GpuFloor, ...]
    gpu_ceilings: tuple[Fact, ...]
    cudnn: tuple[CudnnRelease, ...]
    cudnn_listings: tuple[CudnnListing, ...]
    tensorrt_wheels: tuple[TensorRTWheels, ...]
    tensorrt_cudnn: tuple[CudnnNeed, ...]
    tensorrt_oldest_opsets: tuple[OldestOpset, ...]
    onnxruntime_oldest_opsets: tuple[OldestOpset, ...]
    tensorrt: tuple[TensorRTRelease, ...]
    older_tensorrt: tuple[TensorRTRelease, ...]
    onnxruntime: tuple[OnnxRuntimeRelease, ...]
    onnx: tuple[OnnxRelease, ...]
    onnxruntime_gpu: tuple[GpuWheelNeeds, ...]
    onnxruntime_removals: tuple[Removal, ...]
    onnxruntime_other_builds: tuple[OtherGpuBuild, ...]
    modelopt: tuple[ModelOptNeeds, ...]
    modelopt_releases: tuple[ModelOptRelease, ...]
    bases: tuple[BaseImage, ...]


@cache
def releases() -> Releases:
    """Return the facts on all releases, read once."""
    return load_facts(Releases, "releases.yaml")


def find_jetpack(version: str) -> JetPack | None:
    """Return the fully documented JetPack release with exactly this version."""
    wanted = numbers(version, 3)
    return next((jetpack for jetpack in releases().jetpack if numbers(jetpack.version, 3) == wanted), None)


@cache
def find_tensorrt(version: str) -> TensorRTRelease | None:
    """Return the first TensorRT release that agrees with the version."""
    return next((release for release in releases().tensorrt if agree(release.version, version)), None)


def list_tensorrts() -> tuple[TensorRTRelease, ...]:
    """Return all TensorRT releases in order, with the old ones that `check` cannot predict for."""
    return (*releases().older_tensorrt, *releases().tensorrt)


@cache
def find_any_tensorrt(version: str) -> TensorRTRelease | None:
    """Return the first of `list_tensorrts` that agrees with the version."""
    return next((release for release in list_tensorrts() if agree(release.version, version)), None)


@cache
def list_gpu_wheel_versions(version: str = "") -> tuple[str, ...]:
    """Return the versions of onnxruntime-gpu in order, removed ones too, or those that agree with one."""
    every = (own for wheel in releases().onnxruntime_gpu for own in wheel.versions)
    return tuple(own for own in every if agree(own, version))


@cache
def find_gpu_wheel(version: str) -> GpuWheelNeeds | None:
    """Return the facts on PyPI's onnxruntime-gpu of this version, if its minor release is known."""
    known = version and list_gpu_wheel_versions(cut(version, 2))
    return find_span(releases().onnxruntime_gpu, version) if known else None


@cache
def find_removal(version: str) -> Removal | None:
    """Return the fact that PyPI no longer has this onnxruntime-gpu, or any patch of this minor release."""
    removals = (own for own in releases().onnxruntime_removals if within(version, own.oldest, own.newest))
    return next((own for own in removals if len(numbers(version)) >= len(numbers(own.newest))), None)


@cache
def list_installable_wheels(version: str = "") -> list[str]:
    """Return the versions of onnxruntime-gpu that PyPI still has, or those that agree with a version."""
    return [own for own in list_gpu_wheel_versions(version) if not find_removal(own)]


def find_cudnn_listing(version: str) -> CudnnListing | None:
    """Return the listing of a cuDNN release, or else that of the next one, which bounds it."""
    listings = releases().cudnn_listings
    own = [listing for listing in listings if agree(listing.version, version)]
    if own and len(numbers(version)) > 1:
        return own[-1]
    return next((listing for listing in listings if before(version, listing.version)), None)


def list_other_gpu_builds(version: str) -> list[OtherGpuBuild]:
    """Return Microsoft's builds of an ONNX Runtime version that are not on PyPI."""
    builds = releases().onnxruntime_other_builds
    return [build for build in builds if any(agree(own, version) for own in build.versions)]


@cache
def list_series(key: str, version: str = "") -> tuple[str, ...]:
    """Return the releases of CUDA, cuDNN or Python in order, or those that agree with a version."""
    every = (own for series in releases().series if series.key == key for own in series.versions)
    return tuple(own for own in every if agree(own, version))


@cache
def find_onnxruntime(version: str) -> OnnxRuntimeRelease | None:
    """Return the first ONNX Runtime release that agrees with the version."""
    return next((release for release in releases().onnxruntime if agree(release.version, version)), None)


def find_onnx(version: str) -> OnnxRelease | None:
    """Return the release of ONNX that agrees with the version."""
    return next((release for release in releases().onnx if agree(release.version, version)), None)


def find_modelopt(version: str) -> ModelOptRelease | None:
    """Return the first ModelOpt release that agrees with the version."""
    known = releases().modelopt_releases
    return next((release for release in known if agree(release.version, version)), None)


def find_driver(cuda: int) -> Driver | None:
    """Return the oldest driver for a major release of CUDA."""
    return next((driver for driver in releases().drivers if driver.cuda == cuda), None)


@cache
def list_jetpacks(module: JetsonModule | None = None) -> tuple[JetPack, ...]:
    """Return all JetPack releases in order, or those for a module, with previews and little-known ones."""
    both = (*releases().other_jetpacks, *releases().jetpack)
    fitting = (jetpack for jetpack in both if not module or runs_on(jetpack, module))
    return tuple(sorted(fitting, key=lambda jetpack: numbers(jetpack.version, 3)))


@cache
def match_jetpacks(jetpack: str | None = None, l4t: str | None = None) -> list[JetPack]:
    """Return the JetPack releases that a version and an L4T release can mean.

    `6` is every 6.x. `6.2` is that release, and 6.2.1 only where the L4T release says so.
    """
    found = [release for release in list_jetpacks() if not l4t or any(agree(l4t, own) for own in release.l4t)]
    if not jetpack:
        return found
    wanted, preview = numbers(jetpack), jetpack.endswith("DP")
    found = [release for release in found if numbers(release.version, len(wanted)) == wanted]
    same_kind = [release for release in found if release.version.endswith("DP") == preview]
    found = same_kind if same_kind or preview else found
    exact = [release for release in found if numbers(release.version, 3) == numbers(jetpack, 3)]
    return exact if exact and len(wanted) > 1 else found


def runs_on(jetpack: JetPack, module: JetsonModule) -> bool:
    """Return whether a JetPack release runs on a Jetson module."""
    return module.family in jetpack.families and numbers(jetpack.version, 3) >= numbers(module.since, 3)


def find_line(jetpack: JetPack) -> JetPackLine:
    """Return the facts on the major release that a JetPack belongs to."""
    return next(line for line in releases().lines if line.jetpack == major(jetpack.version))


@cache
def list_upgrades(jetpack: JetPack) -> tuple[TensorRTUpgrade, ...]:
    """Return the later builds of TensorRT that a JetPack release can take."""
    return tuple(
        upgrade
        for upgrade in releases().upgrades
        if major(upgrade.since) == major(jetpack.version)
        and numbers(jetpack.version, 3) >= numbers(upgrade.since, 3)
        and (not jetpack.tensorrt or before(jetpack.tensorrt, upgrade.tensorrt))
        and numbers(jetpack.tensorrt, 3) != numbers(upgrade.tensorrt, 3)
    )


def list_onnxruntime_builds(jetpack: JetPack, cuda: str) -> list[JetsonBuilds]:
    """Return the GPU builds of ONNX Runtime for a JetPack with this CUDA."""
    return [
        build
        for build in releases().onnxruntime_jetson
        if build.jetpack == major(jetpack.version)
        and cuda
        and within(cuda, *build.cuda)
        and numbers(jetpack.version, 3) >= numbers(build.first_jetpack, 3)
        and within(jetpack.version, None, build.last_jetpack)
    ]
