"""Runs the real command as a user does."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]


@dataclass
class Trtmatrix:
    folder: Path
    cache: Path
    program: tuple = (sys.executable, "-m", "trtmatrix")
    variables: dict = field(default_factory=dict)

    def start(self, *arguments):
        return subprocess.Popen(
            [*self.program, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ
            | {
                "TRTMATRIX_CACHE": str(self.cache),
                "COLUMNS": "80",
                "DOCKER_HOST": f"unix://{self.cache}/none",
            }
            | self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # Tests that a shell started in the background would hand on its ignoring of Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __call__(self, *arguments, code=0, typed=""):
        process = self.start(*arguments)
        out, err = process.communicate(typed, timeout=1200)
        assert process.returncode == code, out + err
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, code, out, err)

    def cells(self, *arguments, code=0):
        document = json.loads(self("run", *arguments, "--json", code=code).stdout)
        assert document["format"] == 1
        return document["cells"]

    def cell(self, *arguments, code=0):
        (only,) = self.cells(*arguments, code=code)
        return only

    def stored(self, folder="trtmatrix-results"):
        return json.loads((self.folder / folder / "results.json").read_bytes())["cells"]

    def probes(self):
        """The live processes that work in this cache."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.cwd().startswith(str(self.cache)):
                    found.append(process)
        return found


def verdict(cell):
    return f"{cell['stage']}:{cell['status']}"


def wait_for(condition, seconds=120, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result


def kill(run, command):
    """SIGKILL for the run alone. All that it started has to end of itself."""
    run.kill()
    run.communicate()
    wait_for(lambda: not command.probes(), 20)


@contextmanager
def serving(folder):
    """The folder on a web server on loopback. Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
