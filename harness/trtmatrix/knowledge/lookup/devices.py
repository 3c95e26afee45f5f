"""Jetson modules and discrete GPUs, by the names that people and the boards themselves give."""

import re
from dataclasses import dataclass
from functools import lru_cache

from trtmatrix.facts.releases import Architecture, Module, covering, releases
from trtmatrix.facts.versions import within
from trtmatrix.matrix import gpus

_KNOWN_CAPABILITIES = ("3.5", "12.1")
_NOISE = re.compile(
    r"nvidia|jetson|geforce|tesla|(?<![a-z0-9])[0-9]+ ?gb?\b|(2|4|8|16|32|64|128)gb\b"
    r"|dev(eloper)?.?kit|engineering.?reference|industrial|module|series|super|[\W_]"
)


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: str
    architecture: Architecture


@lru_cache(maxsize=64)
def device_named(name: str) -> Module | Gpu | None:
    plain = _NOISE.sub("", name.lower().replace("_", " "))
    if module := next((each for each in releases().modules if re.fullmatch(each.names, plain)), None):
        return module
    capability = _capability(plain) or _capability(f"rtx{plain}")
    if capability is None or not within(capability, *_KNOWN_CAPABILITIES):
        return None
    # The last module of a family stands for the family.
    if module := next((each for each in reversed(releases().modules) if each.capability == capability), None):
        return module
    architecture = covering(releases().architectures, capability)
    return Gpu(name, capability, architecture) if architecture else None


def _capability(plain: str) -> str | None:
    for architecture in releases().architectures:
        for capability, pattern in architecture.names:
            if re.fullmatch(pattern, plain):
                return capability
    try:
        sm = gpus.architecture(plain)
    except ValueError:
        return None
    return None if sm == gpus.DEFAULT else f"{sm[2:-1]}.{sm[-1]}"
