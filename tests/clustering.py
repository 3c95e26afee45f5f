"""A real scheduler and workers on loopback, each a process with a folder and a cache of its own."""

import re
import subprocess
import threading
from contextlib import contextmanager

from driving import wait_for


class Node:
    def __init__(self, command, *arguments):
        self.command, self.said = command, ""
        self.process = command.start(*arguments)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self.process.stderr:
            self.said += line

    def says(self, pattern):
        def found():
            assert self._reader.is_alive() or re.search(pattern, self.said), self.said
            return re.search(pattern, self.said)

        return wait_for(found)

    def ended(self):
        code = self.process.wait(60)
        self._reader.join()
        assert "Traceback" not in self.said, self.said
        return code


class Cluster:
    def __init__(self, new_trtmatrix, flags):
        self._new, self._flags, self.nodes = new_trtmatrix, flags, []

    def open(self):
        self.scheduler = self._start(self._new(), "scheduler", "127.0.0.1:0")
        self.address = self.scheduler.says(r"Scheduler at (\S+)")[1]
        self.options = f"--scheduler={self.address}", *self._flags

    def join(self, *commands):
        """Starts a worker with each command, or with a plain one for None."""
        workers = [self._start(each or self._new(), "worker", self.address, "--jobs=1") for each in commands]
        for worker in workers:
            worker.name = worker.says(r"(\S+) joined")[1]
        return workers

    def _start(self, command, *arguments):
        self.nodes.append(Node(command, *arguments, *self._flags))
        return self.nodes[-1]


@contextmanager
def cluster_of(new_trtmatrix, *flags):
    cluster = Cluster(new_trtmatrix, flags)
    try:
        cluster.open()
        yield cluster
    finally:
        for node in reversed(cluster.nodes):
            node.process.terminate()
        for node in cluster.nodes:
            node.ended()


def certificate(folder):
    """Made as docs/cluster.md says. Gives the options that name it."""
    folder.mkdir(exist_ok=True)
    command = "openssl req -x509 -newkey rsa:3072 -nodes -days 825 -subj /CN=lab -keyout lab.key -out lab.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return f"--tls-cert={folder / 'lab.pem'}", f"--tls-key={folder / 'lab.key'}"
