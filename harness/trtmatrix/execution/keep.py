"""--keep: copies engines and quantized models out of the cache."""

import re
import shutil
from pathlib import Path

from trtmatrix.files import remove_abandoned_drafts, replacing
from trtmatrix.models.model import Model
from trtmatrix.text import well_formed
from trtmatrix.words import Key


class Keeper:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._done: set[Path] = set()

    def model(self, key: Key, model: Model) -> str:
        home = self._home(key)
        for name, file in model.beside.items():
            self._copy(file, home / name)
        return self._copy(model.path, home / "model.onnx")

    def engine(self, key: Key, file: Path) -> str:
        tool = None if key.tool == "tensorrt" else "rtx" if "rtx" not in key.environment else None
        return self._copy(
            file, self._home(key) / f"{'-'.join(filter(None, (key.environment, tool, key.device)))}.engine"
        )

    def _home(self, key: Key) -> Path:
        # A scenario's name may be any text, and must not lead out of the folder.
        parts = (re.sub(r"^\.*$|[\x00-\x1f]", "_", part) for part in key.scenario.split("/"))
        return self._folder.joinpath(*parts, key.quantizer or "")

    def _copy(self, source: Path, target: Path) -> str:
        if target not in self._done:
            with replacing(target) as draft:
                shutil.copyfile(source, draft)
            remove_abandoned_drafts(target.parent)
            self._done.add(target)
        return well_formed(str(target))
