"""Small file systems and dead networks, in namespaces of the test's own."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Disk:
    path: Path
    """Where it is for the commands that start with `enter`."""
    outside: Path
    """Where it is for the test."""
    enter: tuple

    def fill(self, leaving=0):
        filler = self.outside / "filler"
        with filler.open("ab", buffering=0) as file, pytest.raises(OSError, match="No space"):  # noqa: PT012
            for _ in range(1024):
                file.write(bytes(1 << 16))
        with filler.open("r+b") as file:
            file.truncate(max(0, filler.stat().st_size - leaving))

    def free(self):
        (self.outside / "filler").unlink()

    def make_read_only(self):
        subprocess.run([*self.enter, "mount", "-o", "remount,ro,bind", self.path], check=True)


def unshared(*flags):
    """The start of a command that runs in new namespaces. Containers often allow none."""
    command = ("unshare", "--map-root-user", *flags)
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no private namespaces")
    return command


@contextmanager
def small_disk(path, size):
    path.mkdir(parents=True, exist_ok=True)
    script = 'mount -t tmpfs -o size="$1" tmpfs "$2" && echo mounted && read _'
    command = [*unshared("--mount"), "sh", "-c", script, "sh", str(size), path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine allows no private file systems")
        enter = ("nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials", "--wd=.")
        yield Disk(path, Path(f"/proc/{holder.pid}/root{path}"), enter)
