"""Asks the package index when a release came out and which Pythons it has wheels for (PEP 691, PEP 700)."""

import json
import os
import urllib.request
from dataclasses import dataclass
from datetime import date

from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename
from packaging.version import Version

from trtmatrix.errors import BadInput, HostFault, unknown

# In order of preference.
PYTHONS = ("3.11", "3.12", "3.10", "3.13", "3.9", "3.14", "3.8")

_PLATFORMS = [
    *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 29)),
    *(f"manylinux{year}_x86_64" for year in ("1", "2010", "2014")),
]


@dataclass(frozen=True)
class Release:
    version: str
    first_upload: date
    last_upload: date
    pythons: frozenset[str]


@dataclass(frozen=True)
class _Wheel:
    name: str
    version: Version
    uploaded: str | None
    requires_python: str
    yanked: bool

    def fits(self, python: str) -> bool:
        number = (3, int(python.split(".")[1]))
        tags = {
            *cpython_tags(number, [f"cp3{number[1]}"], _PLATFORMS),
            *compatible_tags(number, platforms=_PLATFORMS),
        }
        return bool(tags & parse_wheel_filename(self.name)[3]) and f"{python}.99" in SpecifierSet(
            self.requires_python
        )


def list_releases(distribution: str) -> list[str]:
    """Those that have a wheel and are neither a pre-release nor yanked, oldest first."""
    versions = {wheel.version for wheel in _wheels(distribution) if not wheel.yanked}
    return [str(version) for version in sorted(versions) if not version.is_prerelease]


def find_release(distribution: str, version: str) -> Release:
    """That release or, where `version` only starts some (1.7 for 1.7.1.116), the newest of those."""
    wheels = _wheels(distribution)
    versions = {wheel.version for wheel in wheels}
    wanted = Version(version)
    if wanted not in versions:
        longer = [each for each in versions if str(each).startswith(f"{version}.") and not each.is_prerelease]
        if not longer:
            raise BadInput(
                unknown(f"release of {distribution}", version, map(str, sorted(versions, reverse=True)))
            )
        wanted = max(longer)
    own = [wheel for wheel in wheels if wheel.version == wanted]
    days = [date.fromisoformat(wheel.uploaded[:10]) for wheel in own if wheel.uploaded]
    if not days:
        raise HostFault(
            f"the package index gives no upload dates for {distribution}. Use one that does, as PyPI does."
        )
    pythons = frozenset(python for python in PYTHONS if any(wheel.fits(python) for wheel in own))
    return Release(str(own[0].version), min(days), max(days), pythons)


def _wheels(distribution: str) -> list[_Wheel]:
    index = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or "https://pypi.org/simple"
    try:
        request = urllib.request.Request(
            f"{index.rstrip('/')}/{distribution}/", headers={"Accept": "application/vnd.pypi.simple.v1+json"}
        )
        with urllib.request.urlopen(request, timeout=60) as response:
            files = json.load(response)["files"]
    except (OSError, ValueError, KeyError) as error:
        raise HostFault(f"the package index did not list the releases of {distribution}: {error}") from error
    wheels = []
    for file in files:
        try:
            version = parse_wheel_filename(file["filename"])[1]
        except InvalidWheelFilename:
            continue
        pythons, yanked = file.get("requires-python") or "", bool(file.get("yanked"))
        wheels.append(_Wheel(file["filename"], version, file.get("upload-time"), pythons, yanked))
    return wheels
