"""The forked child: does one job after another, each in its scratch folder with its output in its log."""

import ctypes
import faulthandler
import os
import resource
import signal
import sys
import tempfile
import traceback
from contextlib import suppress
from types import ModuleType

from .channel import Channel, Message
from .failures import describe, one_line
from .family import die_with_parent
from .job import LOG, Job, Verdict

_UNBUFFERED = 2
_M_MXFAST, _M_TRIM_THRESHOLD, _M_MMAP_MAX = 1, -1, -4


def work(adapter: ModuleType, channel: Channel) -> None:
    die_with_parent()
    libc = ctypes.CDLL(None)
    # What C code has buffered would be lost in a crash, or land in the next job's log.
    libc.setvbuf(ctypes.c_void_p.in_dll(libc, "stdout"), None, _UNBUFFERED, 0)
    for number in (signal.SIGTERM, signal.SIGINT):  # As exceptions they would pass for the tool's own exit.
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")  # Short of memory, the kernel is to end the job and not the probe.
    faulthandler.enable(all_threads=False)
    while True:
        request = channel.receive()
        assert request is not None
        if not request["isolated"]:
            # TensorRT-RTX fills 64 MiB for any model with weights. Kept, that memory is paged in only once.
            libc.mallopt(_M_MMAP_MAX, 0)
            libc.mallopt(_M_TRIM_THRESHOLD, 256 << 20)
            libc.mallopt(_M_MXFAST, 0)  # Its many small blocks would be merged again and again.
        job = Job(request, channel)
        job.tell(_do(adapter, request, job))


def _do(adapter: ModuleType, request: Message, job: Job) -> Message:
    result: Message = {"status": "pass", "message": ""}
    try:
        _enter(request["scratch"])
        getattr(adapter, request["action"])(job)
    except Verdict as verdict:
        result = verdict.fields
    except MemoryError as error:
        result = {"status": "out-of-memory", "message": one_line(describe(error))}
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        result = {"status": "error", "message": f"the probe failed: {one_line(describe(error))}"}
    return dict(result, notes=job.notes)


def _enter(scratch: str) -> None:
    os.chdir(scratch)
    os.environ["TMPDIR"] = tempfile.tempdir = scratch
    log = os.open(LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())
    os.close(log)
