"""Jetson modules and discrete GPUs, by the names that people and the boards themselves give."""

import re
from dataclasses import dataclass
from functools import lru_cache

from trtmatrix.facts.releases import Architecture, Chip, JetsonModule, releases
from trtmatrix.facts.schema import find_span
from trtmatrix.facts.versions import within

# Where TensorRT-RTX is given no GPU, it builds one engine for many.
DEFAULT = "default"

_KNOWN_CAPABILITIES = ("3.5", "12.1")
# People leave these out: "4090", "1080 Ti".
BRANDS = ("", "rtx", "gtx")
_MEMORY = re.compile(r"(?<![a-z0-9])[0-9]+ ?gb?\b|(2|4|8|16|32|64|128)gb\b")
# A data-centre card's form, as in A100-SXM4-80GB and H100 80GB HBM3.
_FORM = re.compile(r"\b(sxm[0-9]?|pcie|hbm[0-9]e?)\b")
NOISE = re.compile(
    rf"nvidia|jetson|geforce|tesla|{_MEMORY.pattern}"
    r"|dev(eloper)?.?kit|engineering.?reference|industrial|module|series|super"
    r"|laptop|mobile|notebook|(with )?max.?q( design)?|generation|\bgpu\b|\(?nvgpu\)?|\bgrid\b|[\W_]"
)


@dataclass(frozen=True)
class DiscreteGpu:
    """A GPU that is not a Jetson's, under the name that the user gave."""

    name: str
    capability: str
    architecture: Architecture

    @property
    def chip(self) -> Chip | None:
        """The facts on its compute capability, if any known card has it."""
        return next((chip for chip in self.architecture.chips if chip.capability == self.capability), None)

    @property
    def first_cuda(self) -> str:
        """The first CUDA release that can compile for it."""
        return (self.chip.first_cuda if self.chip else None) or self.architecture.first_cuda

    @property
    def cuda_range(self) -> str:
        """The CUDA releases that support it, as in "8.0 to 12"."""
        last = self.architecture.last_cuda
        return f"{self.first_cuda} {f'to {last}' if last else 'or later'}"

    @property
    def on_arm(self) -> bool:
        """Whether it comes only with an Arm processor, as GB10 and GH200 do."""
        return self.capability == "12.1" or bool(re.search(r"g[hb][23]00", self.name.lower()))


@lru_cache(maxsize=256)
def find_device(name: str) -> JetsonModule | DiscreteGpu | None:
    """Return the Jetson module or the GPU that has this name or compute capability."""
    if not name:
        return None
    plain, modules = NOISE.sub("", name.lower().replace("_", " ")), releases().modules
    if module := next((module for module in modules if re.fullmatch(module.names, plain)), None):
        return module
    capability = next(filter(None, (_find_capability(brand + plain) for brand in BRANDS)), None)
    if capability is None or not within(capability, *_KNOWN_CAPABILITIES):
        return None
    # The last module of a family stands for the family.
    if module := next((module for module in reversed(modules) if module.capability == capability), None):
        return module
    kind = find_span(releases().architectures, capability)
    return DiscreteGpu(name, capability, kind) if kind else None


def name_model(name: str) -> str:
    """Return a GPU's name without what people vary, or "" if it stands for several models, as sm86 does."""
    plain = re.sub(r"nvidia|geforce|tesla|gpu|[\W_]", "", name.lower())
    # The brand goes last, or a GTX 970 would be left looking like a compute capability.
    return "" if re.fullmatch(r"(sm|compute)?[0-9]{2,3}|orin|xavier", plain) else re.sub("[rg]tx", "", plain)


def names_card(name: str, reported: str) -> bool:
    """Return whether a name means the card that the driver reports. It may leave out the form and memory.

    A slice of a card, such as A10-4Q or one of MIG, is not that card.
    """
    forms = reported.lower(), _FORM.sub("", reported.lower())
    return name_model(name) in {name_model(each) for form in forms for each in (form, _MEMORY.sub("", form))}


def find_memory(name: str) -> int | None:
    """Return the bytes of memory that a name such as "Orin Nano 4GB" states, if it does."""
    size = _MEMORY.search(name.lower().replace("_", " "))
    return int(size[0].rstrip(" gb")) << 30 if size else None


def list_generation(name: str) -> list[str]:
    """Return the compute capabilities of an architecture that has several: `sm80` and `sm86` for Ampere."""
    plain = NOISE.sub("", name.lower()).removesuffix("architecture")
    named = (kind for kind in releases().architectures if kind.name.lower() == plain and kind.chips[1:])
    return [format_sm(chip.capability) for kind in named for chip in kind.chips]


def parse_build_target(name: str) -> str:
    """Return the target that TensorRT-RTX builds for: `sm86` for "RTX 3090". Raises ValueError."""
    plain = re.sub(r"nvidia|geforce|tesla|[\s_-]", "", name.lower())
    if plain == DEFAULT:
        return DEFAULT
    device, capability = find_device(name), _find_capability(plain)
    if looks_like_jetson(plain) or (isinstance(device, JetsonModule) and not capability):
        raise ValueError(
            f'"{name}" is a Jetson, which runs TensorRT. A TensorRT-RTX build would say nothing about it.'
            f' `trtmatrix run MODEL --for "{name}"` answers for it.'
        )
    if capability := capability or (device.capability if device else None):
        return format_sm(capability)
    raise ValueError(describe_unknown_gpu(name))


def looks_like_jetson(name: str) -> bool:
    """Return whether the name has a Jetson's word in it, even if no module is so named."""
    return bool(re.search(r"jetson|orin|xavier|thor|nano|^tx2", name.lower()))


def describe_unknown_gpu(name: str) -> str:
    """Return the message for a GPU that is not in the table."""
    return f'unknown GPU "{name}". Give its compute capability, such as sm86, or a name like "RTX 3090".'


def format_sm(capability: str) -> str:
    """Return `sm86` for the compute capability 8.6."""
    return f"sm{capability.replace('.', '')}"


def _find_capability(plain: str) -> str | None:
    """Return the compute capability for a number or a card's name, in lower case without separators."""
    if number := re.fullmatch(r"(?:sm|compute)?([1-9][0-9]?)\.?([0-9])", plain):
        return f"{number[1]}.{number[2]}"
    chips = (chip for kind in releases().architectures for chip in kind.chips)
    return next((chip.capability for chip in chips if re.fullmatch(chip.names, plain)), None)
