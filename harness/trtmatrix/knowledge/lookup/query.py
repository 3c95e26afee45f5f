"""Keys and values as people write them, to a query."""

import re
import unicodedata
from collections.abc import Iterable

from trtmatrix.errors import BadInput, unknown
from trtmatrix.facts.operators import spelling
from trtmatrix.facts.versions import numbers
from trtmatrix.knowledge.lookup.answer import Stack
from trtmatrix.knowledge.lookup.devices import device_named

# Each key with its name in a sentence, an example and its other spellings.
_KEYS = {
    "device": ("", "Orin NX", "board|gpu|module"),
    "jetpack": ("JetPack", "6.2", "jp|jetpacksdk"),
    "l4t": ("L4T", "36.4.3", "jetsonlinux"),
    "tensorrt": ("TensorRT", "10.3", "trt"),
    "cuda": ("CUDA", "12.6", "cu|cudatoolkit"),
    "cudnn": ("cuDNN", "9.3", "libcudnn"),
    "python": ("Python", "3.10", "py|cp"),
    "onnxruntime": ("ONNX Runtime", "1.22", "ort|onnxruntimegpu"),
    "modelopt": ("ModelOpt", "0.33", "modeloptimizer"),
    "opset": ("opset", "17", "onnxopset"),
    "op": ("", "NonZero", "operator"),
    "scenario": ("scenario", "convnet", "scenarios"),
}
KEYS = tuple(_KEYS)
MAX_CHARACTERS = 2000

_USAGE = f"Write KEY=VALUE, such as jetpack=6.2. The keys are {', '.join(KEYS)}."
_VERSION = re.compile(
    r"(?P<name>l4t|[a-z _-]*?)[ _-]*[rv]?\s*(?P<number>[0-9]{1,6}(\.[0-9]{1,6}){0,4})(\.[x*])*"
    r"\s*(?P<mark>dp|developer preview|ea|ga|\(rev[^)]*\)|\.?(post|rc|dev|a|b)[0-9]+|[+-]\w[\w.+~-]*)?"
)
_RELEASE_FILE = re.compile(r"r([0-9]+) \(release\), revision: ([0-9]+\.[0-9]+)")


def named(key: str, value: str) -> str:
    """As in a sentence: TensorRT 10.3."""
    return f"{_KEYS[key][0]} {value}".strip()


def pairs_in(arguments: Iterable[str]) -> list[tuple[str, str]]:
    """The shell's word breaks do not count, so `device = Orin NX` needs no quotes."""
    text = _clean(" ".join(arguments))
    first, *rest = re.split(r"(?:^|(?<=[\s,;]))([\w-]+) ?==? ?", text)
    pairs = list(zip(rest[::2], rest[1::2], strict=True))
    if not first.strip():
        return pairs
    bare = _VERSION.fullmatch(first.strip(" ,;").lower())
    if bare and (key := _key(bare["name"])):
        return [(key, first), *pairs]
    raise BadInput(f'"{first.strip()}" has no key. {_USAGE}')


def read_query(pairs: Iterable[tuple[str, str]]) -> Stack:
    query: dict[str, str] = {}
    for written, text in pairs:
        key = _key(written)
        if key is None:
            raise BadInput(unknown("key", written, KEYS))
        value = _value(key, _clean(text).strip(" ,;\"'`\u201c\u201d\u2018\u2019"))
        if query.setdefault(key, value) != value:
            raise BadInput(f"{key} is given as both {query[key]} and {value}. Ask about one at a time.")
    if not query:
        raise BadInput(f"nothing to look up. {_USAGE}")
    return {key: query[key] for key in KEYS if key in query}


def _clean(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"a look-up may have {MAX_CHARACTERS:,} characters at most. {_USAGE}")
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _key(written: str) -> str | None:
    plain = re.sub(r"nvidia|version|[\s_-]", "", written.lower())
    return next((key for key, (*_, others) in _KEYS.items() if plain in (key, *others.split("|"))), None)


def _value(key: str, text: str) -> str:
    if not text:
        raise BadInput(f'{key} has no value. Write one such as {key}="{_KEYS[key][1]}".')
    if key == "device":
        return found.name if (found := device_named(text)) else text
    if key == "op":
        return spelling(re.sub(r"(?i)^(ai\.)?onnx(::|[.:])", "", text))
    if key == "scenario":
        return re.sub(r"[ _]", "-", text.lower())
    return _version(key, text)


def _version(key: str, text: str) -> str:
    if key == "tensorrt" and "rtx" in text.lower():
        raise BadInput("TensorRT-RTX is another tool than TensorRT. scenario= and op= show what it did.")
    if key == "l4t" and (line := _RELEASE_FILE.search(text.lower())):
        return ".".join(line.groups())
    found = _VERSION.fullmatch(text.lower())
    if found and (not found["name"] or _key(found["name"]) == key):
        version, mark = _spelt_out(key, found["number"]), found["mark"] or ""
        count = len(numbers(version))
        if key == "jetpack" and mark in ("dp", "developer preview"):
            return f"{version} DP"
        if key == "tensorrt" and mark == "ea" and count == 2:
            return f"{version}.0"
        if count == 1 if key == "opset" else count > 1 or key not in ("python", "onnxruntime", "modelopt"):
            return version
    raise BadInput(f'{key}: "{text}" is not one version. Write one such as {key}={_KEYS[key][1]}.')


def _spelt_out(key: str, number: str) -> str:
    """Wheels' tags and trtexec's banner leave the dots out: cu124, cp310, v8502, v100300."""
    packed = {
        "cuda": r"(1[0-9])([0-9])",
        "python": r"(3)([0-9]{1,2})",
        "tensorrt": r"([78])([0-9])([0-9]{2})|(1[0-9])([0-9]{2})([0-9]{2})",
    }
    if key in packed and (parts := re.fullmatch(packed[key], number)):
        number = ".".join(filter(None, parts.groups()))
    return ".".join(map(str, numbers(number)))
