"""Where models come from: files, folders, Hugging Face and the built-in ones."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from trtmatrix.errors import BadInput, HostFault, unknown
from trtmatrix.files import digest_of, mark_used, read_sealed, write_sealed
from trtmatrix.matrix.load import HUGGING_FACE, is_remote
from trtmatrix.models.builtin import is_builtin, model_file
from trtmatrix.models.read import external_locations
from trtmatrix.models.stamps import remembered_digest


def name_models(arguments: Sequence[str]) -> dict[str, str]:
    """Each model that the arguments stand for, under its scenario's name."""
    sources: dict[str, tuple[str, ...]] = {}
    seen: set[tuple[str, ...]] = set()
    for source in (source for argument in arguments for source in _expand(argument)):
        path = PurePosixPath(source.partition(":")[2] if is_remote(source) else os.path.abspath(source))
        parts = tuple(part for part in path.parts if part != "/")
        if parts not in seen:
            seen.add(parts)
            sources[source] = parts
    # A name starts as the stem, and takes in one more folder for as long as another model shares it.
    depths = dict.fromkeys(sources, 1)
    while True:
        names = {source: _name(parts, depths[source]) for source, parts in sources.items()}
        counts = Counter(names.values())
        shared = [
            source
            for source, name in names.items()
            if counts[name] > 1 and depths[source] <= len(sources[source])
        ]
        if not shared:
            return {name: source for source, name in names.items()}
        for source in shared:
            depths[source] += 1


def _name(parts: tuple[str, ...], depth: int) -> str:
    """Past the last folder, only the file's ending is left to tell two models apart."""
    name = "/".join((*parts[-depth:-1], PurePosixPath(parts[-1]).stem if depth <= len(parts) else parts[-1]))
    return os.fsencode(name).decode(errors="replace")


def _expand(argument: str) -> list[str]:
    if is_remote(argument):
        if not argument.partition(":")[2].strip("/. "):
            raise BadInput(f'"{argument}" names no model. Write hf:OWNER/REPO/FILE or builtin:NAME.')
        return [argument]
    path = Path(argument)
    if path.is_dir():
        found = [
            str(file)
            for file in sorted(path.rglob("*"))
            # Hidden entries are other tools' files: virtual environments, and macOS's ._model.onnx.
            if file.suffix.lower() == ".onnx"
            and not file.is_dir()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not found:
            raise BadInput(f"{argument} holds no .onnx file.")
        return found
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*.onnx")]
        hint = unknown("model", path.name, beside).partition('".')[2] if beside else ""
        raise BadInput(f"{argument}: no such file.{hint}")
    return [argument]


def locate(source: str, cache: Path, say: Callable[[str], None]) -> Path:
    """The model's file, which is first made or downloaded where that is needed."""
    if is_builtin(source):
        return model_file(source, cache)
    if source.lower().startswith(HUGGING_FACE):
        say(f"Fetching {source}")
        return _download(source, cache)
    return Path(source)


def _download(source: str, cache: Path) -> Path:
    from huggingface_hub import errors, hf_hub_download

    parts = source[len(HUGGING_FACE) :].strip("/").split("/")
    if len(parts) < 3 or {"", ".", ".."} & set(parts):
        raise BadInput(f'"{source}" is not of the form hf:OWNER/REPO/FILE.')
    repository, file = "/".join(parts[:2]), PurePosixPath(*parts[2:])
    home = cache / "huggingface" / repository

    def fetch(name: PurePosixPath) -> Path:
        try:
            # A folder of our own holds plain files, where the hub's cache would hold links.
            return Path(hf_hub_download(repository, str(name), local_dir=home))
        except errors.LocalEntryNotFoundError as error:
            raise HostFault(
                f"{source}: Hugging Face did not serve {name}: {error.__cause__ or error}"
            ) from error
        except (errors.RepositoryNotFoundError, errors.EntryNotFoundError, errors.HFValidationError) as error:
            advice = "Check the name; for a private or gated model, set HF_TOKEN."
            raise BadInput(f"{source}: Hugging Face has no {name} in {repository}. {advice}") from error
        except Exception as error:  # Its HTTP library, and so the class of its errors, differs by release.
            raise HostFault(f"{source}: the download of {name} failed: {error}") from error

    def fetch_whole(name: PurePosixPath) -> Path:
        """With no network the hub gives whatever the file now holds."""
        path, note = home / name, home / ".cache" / digest_of(str(name))
        if path.is_file() and read_sealed(note) not in (None, remembered_digest(path, cache)):
            path.unlink(missing_ok=True)
        if (digest := remembered_digest(fetch(name), cache)) != read_sealed(note):
            write_sealed(note, digest)
        return path

    path = fetch_whole(file)
    mark_used(home)
    for location in map(PurePosixPath, external_locations(path)):
        if not location.is_absolute() and ".." not in location.parts:  # Reading the model names the others.
            fetch_whole(file.parent / location)
    return path
