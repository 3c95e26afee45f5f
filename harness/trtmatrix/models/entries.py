"""A team's models, as the scenarios of their first matrix file."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from trtmatrix.errors import BadInput
from trtmatrix.matrix.load import is_remote
from trtmatrix.matrix.shapes import Dims, format_shapes, parse_shapes
from trtmatrix.matrix.starter import Entry, distinct_names
from trtmatrix.models.model import Model
from trtmatrix.models.profile import Asked, settle
from trtmatrix.models.read import read_model
from trtmatrix.models.sources import locate, name_models

_EXAMPLE = "builtin:convnet"
# The onnx package alone ships over a thousand models.
_PACKAGES = ("site-packages", "dist-packages", "node_modules")


def starter_entries(
    arguments: Sequence[str], home: Path, cache: Path, say: Callable[[str], None]
) -> list[Entry]:
    """Paths are made relative to `home`. An unusable model is left out, unless it was named itself."""
    found = arguments or list(_files_under("."))
    if not found:
        say(f"There is no .onnx file under this folder, so {_EXAMPLE} stands in for yours.")
    usable: dict[str, tuple[str, str | None]] = {}
    for name, source in name_models(found or [_EXAMPLE]).items():
        try:
            usable[name] = _spelt(source, home), _guesses(read_model(locate(source, cache, say), cache))
        except BadInput as failure:
            if source in arguments:
                raise
            say(f"Left out: {failure}")
    if not usable:
        raise BadInput("none of these models can be used, so no matrix was written.")
    names = distinct_names(list(usable))
    return [Entry(name, *rest) for name, rest in zip(names, usable.values(), strict=True)]


def _files_under(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _PACKAGES)
        for name in sorted(files):
            if name[0] != "." and name.lower().endswith(".onnx") and os.path.exists(f"{folder}/{name}"):
                yield f"{folder}/{name}"


def _spelt(source: str, home: Path) -> str:
    if is_remote(source):
        return source
    # From the folders as they really are, since `..` leads out of a link's target.
    path = os.path.relpath(Path(source).parent.resolve() / Path(source).name, home.resolve())
    if path != path.rstrip() or path != os.fsencode(path).decode(errors="replace"):
        raise BadInput(f"{source}: a matrix file cannot hold this name. Rename the file.")
    return f"./{path}" if is_remote(path) or path[0] == "~" or path[0].isspace() else path


def _guesses(model: Model) -> str | None:
    """Inputs whose names trtexec's grammar cannot spell keep the default shapes."""
    shapes: dict[str, Dims] = {}
    for each in settle(model.inputs, Asked({}, {}, {})):
        own = {each.input.name: each.shapes.opt}
        with suppress(ValueError):
            if each.input.dynamic and "*" not in each.input.name and parse_shapes(format_shapes(own)) == own:
                shapes |= own
    return format_shapes(shapes) or None
