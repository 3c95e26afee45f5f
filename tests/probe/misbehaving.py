"""The real probe around an adapter that does what tools do on a bad day."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from trtmatrix.probe import child
from trtmatrix.probe.failures import calling_tool
from trtmatrix.probe.server import serve

poisoned = False
hoard = []
child._MAX_LOG_BYTES = 24 << 20


def daemon(bytes_held=0):
    """Forks twice and leaves the session, so that nothing but descent ties it to the job."""
    if not os.fork():
        os.setsid()
        if not os.fork():
            hoard.append(b"x" * bytes_held)
            time.sleep(600)
        os._exit(0)
    os.wait()


def fill_disk():
    with open("filler", "wb", buffering=0) as file, suppress(OSError):
        for _ in range(64):  # More than the test's own file system holds.
            file.write(bytes(1 << 18))


def load():
    print("a greeting on standard output")
    return {"tool": "1"}


def measure(job):
    global poisoned
    deed = job.options["deed"]
    job.begin("parse")
    job.begin("build")
    job.notes.append(str(os.getpid()))
    if deed == "print":
        ctypes.CDLL(None).puts(b'{"status": "fail"}')
    if deed == "crash" or poisoned:
        ctypes.string_at(0)
    if deed == "poison":
        poisoned = True
    if deed == "hang":
        subprocess.Popen(["sleep", "600"])
        daemon()
        time.sleep(600)
    if deed == "eat":
        meal = b"x" * (400 << 20)
        time.sleep(len(meal))
    if deed == "daemon eats":
        daemon(150 << 20)
        time.sleep(600)
    if deed == "daemon":
        daemon()
    if deed == "hoard":
        hoard.append(b"x" * (60 << 20))
        time.sleep(0.5)
    if deed == "fork":
        os.fork()
    if deed == "flood":
        os.write(1, b"first\n" + b"x" * (25 << 20) + b"last\n")
        time.sleep(600)
    if deed == "signal":
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)  # A shell starts its background jobs with it ignored.
        os.kill(os.getpid(), signal.Signals[job.options["text"]])
    if deed == "helper killed":
        with calling_tool():
            subprocess.run(["sh", "-c", "kill -KILL $$"], check=True)
    if deed.startswith("fill"):
        fill_disk()
    if deed == "fill and abort":
        os.abort()
    if deed == "fill and tidy":
        os.remove("filler")
        print("write: No space left on device", flush=True)
    if deed in ("raise", "fill and raise", "fill and tidy"):
        with calling_tool():
            raise RuntimeError(job.options["text"])
    if deed == "bug":
        raise KeyError("ours")


serve(sys.modules[__name__])
