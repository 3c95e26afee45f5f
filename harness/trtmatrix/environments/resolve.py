"""Resolves an environment's entry to a lock, against the packages of its own date."""

import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from trtmatrix.environments.index import PYTHONS, find_release
from trtmatrix.environments.lock import Header, Lock, locked_versions, request_digest, wheel_platform
from trtmatrix.environments.recipes import recipe_for
from trtmatrix.environments.uv import complaint, uv_command
from trtmatrix.errors import BadInput, HostFault
from trtmatrix.matrix.environment import Environment
from trtmatrix.warden import warded

# A release's companions, such as nvidia-modelopt-core, can reach the index a little after it.
_GRACE = timedelta(days=2)


def resolve(name: str, environment: Environment) -> Lock:
    request, platform = request_digest(environment), wheel_platform(environment)
    if environment.image:
        return Lock(
            Header(
                request=request,
                python=environment.python or "",
                platform=platform,
                as_of="",
                substitutions=(),
            ),
            "",
        )
    recipes = {tool: recipe_for(tool, environment) for tool in environment.tools}
    releases = {
        tool: find_release(recipes[tool].distribution, version)
        for tool, version in environment.wheel_tools.items()
        if not environment.own_wheel(recipes[tool].distribution)
    }
    python = environment.python or next(
        (each for each in PYTHONS if all(each in release.pythons for release in releases.values())), None
    )
    if python is None:
        raise BadInput(
            f"{name}: no Python from 3.8 on has x86_64 Linux wheels of all its tools. Pin other releases."
        )
    as_of = max((release.first_upload + _GRACE for release in releases.values()), default=date.today())

    pins = [
        f"{each}=={release.version}" for tool, release in releases.items() for each in recipes[tool].pinned
    ]
    added = [each for recipe in recipes.values() for each in recipe.add]
    dropped = [each for recipe in recipes.values() for each in recipe.drop]
    requirements = [*pins, *added, *environment.packages]
    overrides = [
        each for each in environment.packages if Requirement(each).specifier or Requirement(each).url
    ]
    # Wheels for a newer Python may join a release months later. The user's own pins have no date.
    exempt = [
        f"{Requirement(each).name}={max(as_of, release.last_upload + _GRACE)}T00:00:00Z"
        for tool, release in releases.items()
        for each in recipes[tool].pinned
    ] + [f"{Requirement(each).name}={date.today() + _GRACE}T00:00:00Z" for each in overrides if "==" in each]
    options = [
        f"--python-version={python}",
        f"--python-platform={platform}",
        f"--exclude-newer={as_of}T00:00:00Z",
    ]
    options += [f"--exclude-newer-package={each}" for each in exempt]

    substitutions = [f"added {each}" for each in added] + [f"left out {each}" for each in dropped]
    substitutions += [
        f"unofficial {each.name}" for each in map(Requirement, environment.packages) if each.url
    ]
    if replacements := [pair for recipe in recipes.values() for pair in recipe.replace]:
        try:
            declared = locked_versions(_compile(name, requirements, dropped, overrides, options))
        except BadInput:
            # What is replaced is never installed, so any date will do. PyPI has lost the onnxruntime-gpu
            # 1.20.1 that ModelOpt 0.23 and 0.25 ask for.
            undated = [f"--exclude-newer-package={old}={date.today()}T00:00:00Z" for old, _ in replacements]
            declared = locked_versions(_compile(name, requirements, dropped, overrides, options + undated))
        chosen = {Requirement(each).name for each in (*pins, *overrides)}
        for old, new in replacements:
            if old in declared:
                version = Version(declared[old])
                requirements += [] if new in chosen else [f"{new}=={version.major}.{version.minor}.*"]
                dropped.append(old)
                substitutions.append(f"{new} for {old}")
    hashed = _compile(name, requirements, dropped, overrides, [*options, "--generate-hashes"])
    header = Header(
        request=request,
        python=python,
        platform=platform,
        as_of=str(as_of),
        substitutions=tuple(substitutions),
    )
    lock = Lock(header, hashed)
    if not lock.fits(environment):
        raise BadInput(
            f"{name}: its `packages` give {lock.pins(environment)}, which is not what its `tools` pin."
        )
    return lock


def _compile(
    name: str,
    requirements: Iterable[str],
    excludes: Iterable[str],
    overrides: Iterable[str],
    options: Sequence[str],
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for file, lines in (("requirements", requirements), ("excludes", excludes), ("overrides", overrides)):
            Path(folder, f"{file}.txt").write_text("\n".join(lines), encoding="utf-8")
        command = uv_command(
            *("pip", "compile", "requirements.txt", "--excludes=excludes.txt", "--overrides=overrides.txt"),
            *("--no-header", "--no-annotate", *options),
        )
        done = subprocess.run(
            warded(command), cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )
    if done.returncode:
        fault = BadInput if "No solution found" in done.stderr else HostFault
        raise fault(f"{name} could not be resolved: {complaint(done.stderr)}")
    return "\n".join(line for line in done.stdout.splitlines() if line.strip() and not line.startswith("#"))
