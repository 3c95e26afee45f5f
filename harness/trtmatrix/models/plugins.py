"""TensorRT plugins: shared libraries, and Python files that register one when they are imported."""

from dataclasses import dataclass
from pathlib import Path

from trtmatrix.errors import BadInput
from trtmatrix.files import digest_of
from trtmatrix.matrix.load import plugin_parts
from trtmatrix.models.builtin import is_builtin, plugin_file
from trtmatrix.models.stamps import Stamp, changed_since, remembered_digest, stamp_of


@dataclass(frozen=True)
class Plugin:
    scope: str
    """The environments that it is for, as a name or glob. Empty for all."""
    path: Path
    stamp: Stamp
    digest: str

    def changed(self) -> bool:
        return changed_since(self.stamp, self.path)


def read_plugin(text: str, cache: Path) -> Plugin:
    scope, file = plugin_parts(text)
    path = (plugin_file(file, cache) if is_builtin(file) else Path(file).expanduser()).absolute()
    try:
        with path.open("rb") as content:
            if path.suffix != ".py" and content.read(4) != b"\x7fELF":
                raise BadInput(f"the plugin {file} is neither a Linux shared library nor a .py file.")
        return Plugin(scope, path, stamp_of(path), digest_of([path.name, remembered_digest(path, cache)]))
    except OSError as error:
        raise BadInput(f"the plugin {file}: {error.strerror}.") from error
