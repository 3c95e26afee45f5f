"""The engines that one run uses: checks that each fits an environment, and pulls and builds its image."""

import platform
import re
import shutil
import sys
import tarfile
import time
import uuid
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from docker.utils import parse_repository_tag
from humanfriendly import format_size

from trtmatrix.environments.images import LABEL, ImageLayer, ImageRecipe, apply_mirror
from trtmatrix.errors import HostFault, redact
from trtmatrix.execution.host import Machine, this_machine
from trtmatrix.execution.resources import RunResources
from trtmatrix.execution.runners.base import HostUnsupported, Runner, check_gpu
from trtmatrix.execution.runners.docker.container import ContainerConnection
from trtmatrix.execution.runners.docker.engine import DockerEngine
from trtmatrix.execution.runners.local import install_wheels
from trtmatrix.facts import drivers, releases
from trtmatrix.facts.rules.jetson import describe_compatible_l4t
from trtmatrix.facts.versions import major
from trtmatrix.files import digest_of
from trtmatrix.matrix.schema import Environment
from trtmatrix.text import last_line, strip_colour
from trtmatrix.tools import Tool

_BASE_ID = f"{LABEL}.base-id"
_PROGRESS_SECONDS = 15
_SHEBANG = re.compile(rb"\A#!(/bin/sh\n'''exec'.*\n' '''|.*python.*)\n")
# What the probe itself may hold beside a job: ModelOpt with torch takes most of this.
_PROBE_MEMORY = 1 << 30
_HARDWARE_SECONDS = 120
# Where NGC's images and nvidia/cuda keep the libcuda for forward compatibility.
_COMPAT_FOLDERS = ("/usr/local/cuda/compat/lib.real", "/usr/local/cuda/compat")


class ImageBuilder:
    """Pulls base images and builds environments' images on one Docker engine."""

    def __init__(self, engine: DockerEngine, mirrors: Mapping[str, str], resources: RunResources) -> None:
        self._engine, self._mirrors, self._resources = engine, mirrors, resources

    def to_pull(self, image: ImageRecipe) -> str | None:
        """Return the base that has to be pulled for this image, if any."""
        present = self._find_base(image) or self.has(image)
        return None if present else apply_mirror(image.pinned_base, self._mirrors)

    def has(self, image: ImageRecipe) -> bool:
        """Return whether the engine has the image, up to date."""
        return bool(self._find_built(image) if image.layers else self._find_base(image))

    def provide(self, image: ImageRecipe) -> tuple[str, str]:
        """Pull and build the image unless it is up to date, and return its id and its base's id."""
        with self._resources.exclusively(f"image-{re.sub(r'[^a-z0-9.]', '-', image.tag)[:200]}"):
            if current := self._find_built(image):
                return current
            base = self._find_base(image) or self._pull(image)
            top = base
            for layer in image.layers:
                self._resources.say(f"Building {image.tag}" + ("" if layer.wheels else ": apt packages"))
                top = self._build_layer(image, layer, top, base)
            return top, base

    def _find_base(self, image: ImageRecipe) -> str | None:
        """Return the id of the image's base, if the engine has it for the right architecture."""
        for reference in dict.fromkeys((image.pinned_base, apply_mirror(image.pinned_base, self._mirrors))):
            if (found := self._engine.image(reference)) and found["Architecture"] == image.architecture:
                return str(found["Id"])
        return None

    def _find_built(self, image: ImageRecipe) -> tuple[str, str] | None:
        """Return the ids of the image and its base, if it is built and the base has not moved since."""
        if not image.layers or not (found := self._engine.image(image.tag)):
            return None
        built_on = (found["Config"].get("Labels") or {}).get(_BASE_ID, "")
        # The tag of a base that is not locked may have moved since.
        return (found["Id"], built_on) if image.locked or self._find_base(image) in (None, built_on) else None

    def _pull(self, image: ImageRecipe) -> str:
        """Pull the image's base, reporting progress, and return its id."""
        reference = apply_mirror(image.pinned_base, self._mirrors)
        repository, tag = parse_repository_tag(reference)
        if "@" in reference:
            repository = parse_repository_tag(repository)[0]
        self._resources.say(f"Pulling {reference}")
        sizes: dict[str, tuple[int, int]] = {}
        said = time.monotonic()
        with self._engine.calling(f"could not pull {reference}"):
            tag, platform = tag or "latest", f"linux/{image.architecture}"
            for event in self._engine.api.pull(repository, tag, stream=True, decode=True, platform=platform):
                if error := _error_in(event):
                    raise HostFault(f"{self._engine.name} could not pull {reference}: {error}")
                if event.get("status") == "Downloading":
                    detail = event["progressDetail"]
                    sizes[event["id"]] = detail.get("current", 0), detail.get("total", 0)
                if sizes and time.monotonic() - said > _PROGRESS_SECONDS:
                    said = time.monotonic()
                    done, total = (format_size(sum(column)) for column in zip(*sizes.values(), strict=True))
                    self._resources.say(f"Pulled {done} of at least {total}")
        if base := self._find_base(image):
            return base
        raise HostFault(f"{reference} has no {image.architecture} image. Name another base.")

    def _build_layer(self, image: ImageRecipe, layer: ImageLayer, beneath: str, base: str) -> str:
        """Build one layer on the image `beneath`, and return the new image's id."""
        folder = self._resources.new_folder()
        output: deque[str] = deque(maxlen=200)
        built: str | None = None
        try:
            (folder / "Dockerfile").write_text(layer.text(image.labels | {_BASE_ID: base}), encoding="utf-8")
            with (
                self._write_build_context(image, layer, folder).open("rb") as context,
                self._engine.calling(f"could not build {image.tag}"),
            ):
                for event in self._engine.api.build(
                    fileobj=context,
                    custom_context=True,
                    tag=image.tag if layer.wheels else None,
                    buildargs={"BASE": beneath, **layer.arguments},
                    platform=f"linux/{image.architecture}",
                    network_mode=layer.network,
                    rm=True,
                    forcerm=True,
                    decode=True,
                ):
                    output.append(event.get("stream", ""))
                    if error := _error_in(event):
                        why = _explain_build_failure("".join(output), error)
                        raise HostFault(f"{image.name} could not be built on {image.base}: {why}")
                    built = event.get("aux", {}).get("ID", built)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        if built is None:
            raise HostFault(f"{self._engine.name} broke off the build of {image.tag}.")
        return built

    def _write_build_context(self, image: ImageRecipe, layer: ImageLayer, folder: Path) -> Path:
        """Write the tar file with a layer's Dockerfile and packages, and return its path."""
        with tarfile.open(folder / "context.tar", "w", dereference=True) as archive:
            archive.add(folder / "Dockerfile", "Dockerfile", filter=readable_by_all)
            if layer.wheels:
                options = f"--python={sys.executable}", *image.wheel_options
                lock = image.lock.with_credentials(image.spec)
                install_wheels(image.name, lock, folder, self._resources, *options)
                _rewrite_shebangs(folder / "packages" / "bin")
                archive.add(folder / "packages", "packages", filter=readable_by_all)
        return folder / "context.tar"


def _error_in(event: Mapping[str, Any]) -> str | None:
    """Return the error that an event of a pull or a build reports. API 1.48 deprecates its key "error"."""
    return (event.get("errorDetail") or {}).get("message") or event.get("error")


def _rewrite_shebangs(scripts: Path) -> None:
    """Make scripts start with `env python3`. uv names this machine's interpreter, in one line or three."""
    for script in scripts.glob("*"):
        content = script.read_bytes() if script.is_file() else b""
        if (mended := _SHEBANG.sub(b"#!/usr/bin/env python3\n", content)) != content:
            script.unlink()  # It may be a link into uv's cache.
            script.write_bytes(mended)


def readable_by_all(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    """Make a tar entry root's and readable by all, since a container runs as the user nobody."""
    entry.uid, entry.gid, entry.uname, entry.gname, entry.mode = 0, 0, "", "", 0o755
    return entry


def _explain_build_failure(output: str, error: str) -> str:
    """Return the lines of a build's output that say what went wrong."""
    text, error = redact(strip_colour(output)).rpartition(" ---> Running in ")[2], redact(error)
    printed = (line for line in text.splitlines()[1:] if not line.startswith("Removing intermediate"))
    lines = list(filter(None, map(str.strip, printed)))
    if "exec format error" in text:
        return "its apt layer has to be built on its own architecture."
    # As of Docker 29, COPY asks for the base's manifest for the engine's platform, not the build's:
    # CreateImage in moby's daemon/containerd/image_builder.go, and docker/for-mac#7607.
    if re.search(r"failed to export image: .*(content digest .* not found|no match for platform)", error):
        return (
            f"{error[:600]}. With the containerd image store, Docker's legacy builder cannot build for"
            " another architecture on a multi-platform base. Build it on its own architecture, or give --base"
            " the digest for that architecture, which `docker manifest inspect` lists."
        )
    return " ".join(lines[-2:])[:600] if lines and "non-zero code" in error else error[:600]


class DockerHosts:
    """The Docker engines that one run uses, and the runners on them.

    `required` says that the user asked for Docker, so that its absence is an error and not a skip.
    """

    def __init__(self, mirrors: Mapping[str, str], resources: RunResources, *, required: bool) -> None:
        self._mirrors, self._resources, self._required = mirrors, resources, required
        self._engines: dict[str | None, DockerEngine | HostFault] = {}
        self._machines: dict[DockerEngine, Machine] = {}
        # One volume on each engine holds the run's models, so that each is sent there once.
        self._store = f"{LABEL}-{uuid.uuid4().hex[:12]}"

    def engine_for(self, spec: Environment) -> DockerEngine:
        """Return the environment's engine. Raise HostUnsupported if its host is plainly unfit."""
        try:
            engine = self._connect(spec.engine)
        except HostFault as fault:
            if spec.engine:
                raise
            check_board(spec, self._resources.where, this_machine().machine, this_machine().l4t)
            check_gpu_before_pull(spec, self._resources.where, this_machine())
            if self._required:
                raise
            raise HostUnsupported(f"needs Docker, but {fault}") from fault
        check_board(spec, engine.where, engine.machine, engine.l4t)
        if spec.platform != "cpu" and engine.gpu_obstacle:
            raise HostUnsupported(f"needs an NVIDIA GPU; {engine.where} {engine.gpu_obstacle}")
        if engine.here and this_machine().gpu:  # That spares a pull. A container's own view still decides.
            check_gpu_before_pull(spec, engine.where, this_machine())
        return engine

    def builder(self, spec: Environment) -> ImageBuilder:
        """Return the image builder of the environment's engine, which need not be able to run the image."""
        return ImageBuilder(self._connect(spec.engine), self._mirrors, self._resources)

    def announce(self, images: Iterable[ImageRecipe]) -> None:
        """Tell the user which bases will be pulled, before any is."""
        pulls: dict[str | None, list[str]] = {}
        for image in images:
            with suppress(HostFault):
                pulls.setdefault(self.builder(image.spec).to_pull(image), []).append(image.name)
        for reference, names in pulls.items():
            if reference:
                size = ", which may be several gigabytes," if "nvidia/" in reference else ""
                self._resources.say(f"Will pull {reference}{size} for {', '.join(names)}")

    def runner(self, image: ImageRecipe) -> Runner:
        """Pull and build the image if need be, and return a runner that starts probes in it."""
        spec, engine = image.spec, self.engine_for(image.spec)
        if engine in self._machines:
            check_gpu_before_pull(spec, engine.where, self._machines[engine])
        built, base = self.builder(spec).provide(image)
        machine, variables = self._machines.get(engine) or self._inspect_machine(engine, built, image, {}), {}
        # The toolkit puts a CUDA image's own libcuda before an older driver's, and that opens only data
        # centre GPUs. So another image may yet see the GPU, unless this machine itself sees none.
        if machine.gpu or spec.platform != "cuda" or (engine.here and not this_machine().gpu):
            self._machines[engine] = machine
        if needs_forward_compatibility(spec, machine):
            variables = _forward_compatible_variables(engine.image(built) or {})
            served = self._inspect_machine(engine, built, image, variables)
            machine, variables = (served, variables) if served.gpu else (machine, {})
        check_gpu(spec, engine.where, machine)

        def connect(tool: Tool, memory: int) -> ContainerConnection:
            limit = memory + _PROBE_MEMORY
            return ContainerConnection(engine, built, tool, self._resources, limit, self._store, variables)

        pins = image.lock.pins(spec)
        pins |= {"python": image.lock.header.python} if image.lock.header.python else {}
        repair = f"Correct its pins, or name another image than {image.base}."
        contents = digest_of([image.tag, base])
        return Runner(image.name, machine, contents, pins, repair, connect, image.tag)

    def close(self) -> None:
        """Clean up and disconnect from every engine."""
        for engine in self._engines.values():
            if isinstance(engine, DockerEngine):
                engine.close()

    def _connect(self, address: str | None) -> DockerEngine:
        """Return the engine at that address, connecting once. Raise HostFault if that failed."""
        if address not in self._engines:
            try:
                self._engines[address] = DockerEngine(address, self._resources.where)
            except HostFault as fault:
                self._engines[address] = fault
        if isinstance(engine := self._engines[address], HostFault):
            raise engine.with_traceback(None)
        return engine

    def _inspect_machine(
        self, engine: DockerEngine, built: str, image: ImageRecipe, variables: Mapping[str, str]
    ) -> Machine:
        """Return the engine's machine as a container of that image sees it."""
        connection = ContainerConnection(engine, built, "hardware", self._resources, variables=variables)
        with closing(connection):
            with suppress(EOFError):
                if seen := connection.receive(_HARDWARE_SECONDS):
                    return Machine.model_validate(seen | _host_details(engine, seen))
            raise HostFault(f"Python does not run in {image.tag}: {last_line(connection.error_output())}")


def _host_details(engine: DockerEngine, seen: Mapping[str, object]) -> dict[str, object]:
    """Return what a container cannot see of its host. Boards of one kind may share a GPU UUID."""
    told: dict[str, object] = {"os": engine.info["OperatingSystem"], "l4t": engine.l4t}
    told["module"] = this_machine().module if engine.here else None
    if engine.l4t and seen.get("gpu_id") and engine.info["Name"] != platform.node():
        told["gpu_id"] = digest_of(engine.info["ID"])[:32]
    return told


def needs_forward_compatibility(spec: Environment, machine: Machine) -> bool:
    """Return whether the driver is too old for the environment's CUDA, but an image's own libcuda may serve.

    NVIDIA offers that on data centre GPUs, for the branches that it lists for each CUDA.
    """
    if not (spec.platform == "cuda" and spec.cuda and machine.gpu and machine.driver):
        return False
    wanted, own = drivers.find_toolkit(spec.cuda), drivers.find_newest_toolkit(machine.driver)
    if not (wanted and own and major(own.cuda) < major(spec.cuda)):
        return False
    return major(machine.driver) in wanted.forward and bool(drivers.is_data_center_gpu(machine.gpu))


def check_gpu_before_pull(spec: Environment, where: str, machine: Machine) -> None:
    """Do as `check_gpu` does, but pass a driver of which only a container of the image can tell."""
    hopeful = needs_forward_compatibility(spec, machine)
    check_gpu(spec, where, machine.model_copy(update={"cuda": spec.cuda}) if hopeful else machine)


def _forward_compatible_variables(image: Mapping[str, Any]) -> dict[str, str]:
    """Return the variables with which a container of the image takes the image's libcuda for the driver's."""
    own = dict(entry.split("=", 1) for entry in image.get("Config", {}).get("Env") or ())
    return {"LD_LIBRARY_PATH": ":".join(filter(None, (*_COMPAT_FOLDERS, own.get("LD_LIBRARY_PATH"))))}


def check_board(spec: Environment, where: str, machine: str, l4t: str | None) -> None:
    """Raise HostUnsupported unless the host is x86 or the kind of Jetson that the environment needs."""
    if not spec.jetpack:
        if machine != "x86_64":
            raise HostUnsupported(f"needs x86_64; {where} is {machine}")
        return
    stock = releases.find_jetpack(spec.jetpack)
    line = describe_compatible_l4t(stock.l4t[0]) if stock else None
    needs = "needs a Jetson" + (f" with L4T {line}" if line else "")
    if l4t is None:
        raise HostUnsupported(
            f"{needs}; {where} is {machine}. Run it on a board, or name one as its `engine`"
        )
    if line and describe_compatible_l4t(l4t) != line:
        raise HostUnsupported(f"{needs}; {where} has L4T {l4t}")
