"""Where models come from: files, folders, Hugging Face and the built-in ones."""

import io
import os
from collections import Counter, deque
from collections.abc import Callable, Collection, Mapping, Sequence
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from trtmatrix import ownership
from trtmatrix.errors import BadInput, HostFault, suggest, unknown
from trtmatrix.files import digest_of, mark_used, read_sealed, write_sealed
from trtmatrix.matrix.load import BUILTIN, HUGGING_FACE, is_remote
from trtmatrix.matrix.shapes import is_shapes
from trtmatrix.models.model import cached_digest
from trtmatrix.models.read import external_locations, leaves_folder
from trtmatrix.ownership import (
    FileContent,
    Listing,
    is_reachable,
    listing_of,
    mark_folder,
    owned_at,
    spare_place,
)

# At the top of a disk, and for root alone to read.
_RECOVERED = "lost+found"

_HUB_NOTES = ".cache/huggingface"


class FoundModels(NamedTuple):
    """The paths that a search for models found, split by whether a link to a folder led to them."""

    direct: list[str]
    """The .onnx files that are reached through no link to a folder."""
    others: list[str]
    """Those in linked folders, and each link or folder that cannot be opened and so may hide some."""


def search_folder(top: str, skipped: Collection[str] = ()) -> FoundModels:
    """Find the .onnx files under `top`, following links, but not in folders with a name in `skipped`.

    Each folder is listed once, under its own path if it has one below `top`.
    """
    found = FoundModels([], [])
    seen: set[tuple[int, int]] = set()
    # A link waits at the far end, until all that can be reached without it has been.
    waiting = deque([(Path(top), False)])
    while waiting:
        folder, linked = waiting.popleft()
        try:
            stat = folder.stat()
            if linked and (stat.st_dev, stat.st_ino) in seen:
                continue
            seen.add((stat.st_dev, stat.st_ino))
            with os.scandir(folder) as listing:
                # Hidden entries are other tools' files: virtual environments, and macOS's ._model.onnx.
                entries = [entry for entry in listing if entry.name[0] != "."]
        except OSError:
            found.others.extend([str(folder)] if folder.name != _RECOVERED else [])
            continue
        below: list[tuple[Path, bool]] = []
        for entry in sorted(entries, key=lambda entry: entry.name):
            is_link = entry.is_symlink()
            if os.path.isdir(entry) if is_link else entry.is_dir():
                if entry.name not in skipped:
                    (waiting if is_link else below).append((folder / entry.name, linked or is_link))
            elif entry.name.lower().endswith(".onnx"):
                (found.others if linked else found.direct).append(str(folder / entry.name))
            elif is_link and not os.path.exists(entry):
                found.others.append(str(folder / entry.name))
        waiting.extendleft(reversed(below))
    found.others.sort(key=Path)
    return found


def check_reachable(source: str) -> None:
    """Raise BadInput for a link that leads nowhere, or for a folder that cannot be listed."""
    try:
        if os.path.isdir(source):
            os.scandir(source).close()
        elif os.path.islink(source):
            os.stat(source)
    except OSError as error:
        if os.path.isdir(source):
            raise BadInput(
                f"{source}: this folder cannot be searched for models: {error.strerror}."
                " Make it readable, or move it away."
            ) from error
        raise BadInput(
            f"{source} is a link to {os.readlink(source)}, which cannot be opened: {error.strerror}."
            " Mount its disk, or mend or remove the link."
        ) from error


def name_models(arguments: Sequence[str]) -> dict[str, str]:
    """Expand files, folders and remote sources into models, and return them by scenario name.

    A link or a folder that cannot be opened is among them, so that reading it fails in its own place.
    """
    found = [_expand_argument(argument) for argument in arguments]
    direct = [source for paths in found for source in paths.direct]
    return name_found_models(FoundModels(direct, [source for paths in found for source in paths.others]))


def default_name(source: str) -> str:
    """Return the name of a model that is given alone."""
    return _name_at_depth(_path_parts(source), 1)


def name_found_models(found: FoundModels) -> dict[str, str]:
    """Give each found model a distinct scenario name, and return the models by name.

    The direct ones are named first, so that a link, or a disk that is not mounted, renames none.
    """
    direct: dict[tuple[str, ...], str] = {}
    for source in found.direct:
        direct.setdefault(_path_parts(source), source)
    others: dict[str, str] = {}
    for source in found.others:
        others.setdefault(_with_real_folder(source), source)
    for source in found.direct if others else ():
        others.pop(_with_real_folder(source), None)
    names = _distinct_names({source: parts for parts, source in direct.items()}, ())
    return names | _distinct_names({source: _path_parts(source) for source in others.values()}, names)


def _path_parts(source: str) -> tuple[str, ...]:
    path = PurePosixPath(source.partition(":")[2] if is_remote(source) else os.path.abspath(source))
    return tuple(part for part in path.parts if part != "/")


def _with_real_folder(source: str) -> str:
    folder, name = os.path.split(source)
    return os.path.join(os.path.realpath(folder), name)


def _distinct_names(sources: Mapping[str, tuple[str, ...]], taken: Collection[str]) -> dict[str, str]:
    """Name each source for its file's stem, with as many folders before it as make the name unique."""
    depths = dict.fromkeys(sources, 1)
    while True:
        names = {source: _name_at_depth(parts, depths[source]) for source, parts in sources.items()}
        counts = Counter([*names.values(), *taken])
        extensible = (source for source, parts in sources.items() if depths[source] <= len(parts))
        if not (shared := [source for source in extensible if counts[names[source]] > 1]):
            break
        for source in shared:
            depths[source] += 1
    # Whole paths still read alike where they differ only in bytes that are not UTF-8.
    named = {}
    for source, name in names.items():
        counts[name] -= 1
        named[f"{name}-{counts[name] + 1}" if counts[name] else name] = source
    return named


def _name_at_depth(parts: tuple[str, ...], depth: int) -> str:
    """Join the last `depth` parts of a path. The file's ending is kept only once all parts are used."""
    name = "/".join((*parts[-depth:-1], PurePosixPath(parts[-1]).stem if depth <= len(parts) else parts[-1]))
    return os.fsencode(name).decode(errors="replace")


def _expand_argument(argument: str) -> FoundModels:
    """Return the models that one argument stands for. Raise BadInput if there is none."""
    if is_remote(argument):
        if not argument.partition(":")[2].strip("/. "):
            raise BadInput(f'"{argument}" names no model. Write hf:OWNER/REPO/FILE or builtin:NAME.')
        return FoundModels([argument], [])
    check_reachable(argument)
    path = Path(argument)
    if path.is_dir():
        found = search_folder(argument)
        if not any(found):
            raise BadInput(f"{argument} holds no .onnx file.")
        return FoundModels(sorted(found.direct, key=Path), found.others)
    if not path.exists():
        beside = [file.name for file in path.parent.glob("*.onnx")]
        hint = f" {suggest(path.name, beside)}" if beside else ""
        if is_shapes(argument):
            hint = ' If it is a shape, put all shapes in one argument: --shapes "a:[1,3] b:[1,8]".'
        raise BadInput(f"{argument}: no such file.{hint}")
    return FoundModels([argument], [])


def locate(source: str, cache: Path, say: Callable[[str], None]) -> Path:
    """Return the path of a model's file, making or downloading it first where that is needed."""
    if is_builtin(source):
        return store_builtin_model(source, cache)
    if source.lower().startswith(HUGGING_FACE):
        say(f"Fetching {source}")
        return download_model(source, cache)
    check_reachable(source)
    return Path(source)


def is_builtin(source: str) -> bool:
    """Return whether a source is written as `builtin:NAME`."""
    return source.lower().startswith(BUILTIN)


def store_builtin_model(source: str, cache: Path) -> Path:
    """Make the built-in model that the source names, and return its file in the cache."""
    from trtmatrix.scenarios import MODELS

    name = _builtin_name(source, "model", MODELS)
    return _store_builtin(name, ".onnx", MODELS[name]().SerializeToString(), cache)


def store_builtin_plugin(source: str, cache: Path) -> Path:
    """Make the built-in plugin that the source names, and return its file in the cache."""
    from trtmatrix.scenarios.plugins import PLUGINS, plugin_text

    name = _builtin_name(source, "plugin", PLUGINS)
    return _store_builtin(name, ".py", plugin_text(name), cache)


def store_builtin_samples(source: str, cache: Path) -> Path:
    """Make the built-in calibration data that the source names, and return its file in the cache."""
    import numpy as np

    from trtmatrix.scenarios.plugins import SAMPLES

    name, content = _builtin_name(source, "data set", SAMPLES), io.BytesIO()
    np.savez(content, **SAMPLES[name]())
    return _store_builtin(name, ".npz", content.getvalue(), cache)


def _builtin_name(source: str, kind: str, known: Mapping[str, object]) -> str:
    """Return the NAME of `builtin:NAME`. Raise BadInput if it is not among the known ones."""
    name = source[len(BUILTIN) :].strip().lower()
    if name not in known:
        raise BadInput(unknown(f"built-in {kind}", name, known))
    return name


def _store_builtin(name: str, suffix: str, content: bytes, cache: Path) -> Path:
    return ownership.store(cache, f"builtin/{name}-{sha256(content).hexdigest()[:16]}{suffix}", content)


class _PathTaken(Exception):
    """Raised where a download would overwrite a file that is not as trtmatrix left it."""


def download_model(source: str, cache: Path) -> Path:
    """Download `hf:OWNER/REPO/FILE` and its external data into the cache, and return the model's path."""
    parts = source[len(HUGGING_FACE) :].strip("/").split("/")
    if len(parts) < 3 or {"", ".", ".."} & set(parts):
        raise BadInput(f'"{source}" is not of the form hf:OWNER/REPO/FILE.')
    repository, file = "/".join(parts[:2]), PurePosixPath(*parts[2:])
    name = f"huggingface/{repository}"
    with ownership.guard(cache, f"huggingface-{digest_of(repository)[:16]}"):
        unmarked = is_reachable(cache, name) and not owned_at(cache, name, cache / name)
        if unmarked and (listing := list_unmarked_download(cache / name, cache)):
            mark_folder(name, cache / name, listing)
        try:
            return _HubFolder(source, name, ownership.place_for(cache, name), cache).fetch_model(file)
        except _PathTaken:
            return _HubFolder(source, name, spare_place(cache, name), cache).fetch_model(file)


def list_unmarked_download(home: Path, cache: Path) -> Listing | None:
    """List a download that an older release made without an ownership mark; None if it was altered.

    That release wrote a sealed note with each file's digest, which is the proof.
    """
    if home.is_symlink() or not (home / ".cache").is_dir():
        return None
    listing: dict[str, FileContent | None] = {}
    for name in listing_of(home):
        note = f".cache/{digest_of(name)}"
        if name.startswith(_HUB_NOTES):
            listing[name] = None
        elif not name.startswith(".cache/") and (home / name).is_file():
            digest = read_sealed(home / note)
            if not digest or digest != cached_digest(home / name, cache):
                return None
            listing |= {name: FileContent((home / name).stat().st_size, digest), note: None}
    return listing if any(listing.values()) else None


class _HubFolder:
    """The cache's folder for one Hugging Face repository, with plain files in place of links."""

    def __init__(self, source: str, name: str, home: Path, cache: Path) -> None:
        self._source, self._name, self._home, self._cache = source, name, home, cache
        entry = owned_at(cache, name, home)
        self._listing = dict(entry.listing or {}) if entry else {}

    def fetch_model(self, file: PurePosixPath) -> Path:
        """Download a model and its external data unless they are current, and return the model's path."""
        path, commits = self._home / file, [self._fetch_file(file)]
        for location in external_locations(path):
            if not leaves_folder(location):  # One that does is refused later, when the model is read.
                commits.append(self._fetch_file(file.parent / location))
        # When the hub does not answer for a file, its library (0.30 to 2.8) returns the old one.
        if any(commits) and not set.intersection(*filter(None, commits)):
            raise HostFault(
                f"{self._source}: the cache has its graph and its external data from different commits,"
                " so they may not fit. Run it again when Hugging Face can be reached, without HF_HUB_OFFLINE."
            )
        mark_used(self._home)
        return path

    def _fetch_file(self, file: PurePosixPath) -> set[str]:
        """Download a file unless it is current, mark what was written, and return the file's commits."""
        path, marked = self._home / file, dict(self._listing)
        # The hub writes over an altered file or, with no network, gives it as it is.
        if not is_reachable(self._home, str(file)) or (
            os.path.lexists(path)
            and not (path.is_file() and self._size_and_digest(path) == marked.get(str(file)))
        ):
            if self._home != spare_place(self._cache, self._name):
                raise _PathTaken
            path.unlink(missing_ok=True)
        if not self._home.exists():
            mark_folder(self._name, self._home, marked)
        before = listing_of(self._home)
        try:
            if path.exists():
                self._note_commit(file)  # An older release, which kept no notes, may have fetched it.
            self._listing[str(file)] = self._size_and_digest(self._download_file(file))
            return self._note_commit(file)
        finally:
            added = listing_of(self._home).keys() - before.keys()
            ours = (name for name in added if name.startswith(_HUB_NOTES) or f"{file}".startswith(f"{name}/"))
            self._listing |= dict.fromkeys(ours)
            if self._listing != marked:
                mark_folder(self._name, self._home, self._listing)

    def _note_commit(self, file: PurePosixPath) -> set[str]:
        """Note the commit that a file was last checked at, and return all at which it had this content.

        The hub's library keeps only the last, which moves on when another model checks the same data file.
        """
        notes = self._home / _HUB_NOTES
        note = notes / "trtmatrix" / digest_of([str(file), cached_digest(self._home / file, self._cache)])
        commits = set((read_sealed(note) or "").split())
        try:
            last = set((notes / f"download/{file}.metadata").read_text(errors="replace").split()[:1])
        except FileNotFoundError:
            return commits
        if not last <= commits:
            write_sealed(note, " ".join(sorted(commits | last)))
        return commits | last

    def _size_and_digest(self, path: Path) -> FileContent:
        return FileContent(path.stat().st_size, cached_digest(path, self._cache))

    def _download_file(self, file: PurePosixPath) -> Path:
        from huggingface_hub import errors, hf_hub_download

        source, repository = self._source, self._name.partition("/")[2]
        try:
            return Path(hf_hub_download(repository, str(file), local_dir=self._home))
        except errors.LocalEntryNotFoundError as error:
            raise HostFault(
                f"{source}: Hugging Face did not serve {file}: {error.__cause__ or error}"
            ) from error
        except (errors.RepositoryNotFoundError, errors.EntryNotFoundError, errors.HFValidationError) as error:
            advice = "Check the name; for a private or gated model, set HF_TOKEN."
            raise BadInput(f"{source}: Hugging Face has no {file} in {repository}. {advice}") from error
        except Exception as error:  # Its HTTP library, and so the class of its errors, differs by release.
            raise HostFault(f"{source}: the download of {file} failed: {error}") from error
