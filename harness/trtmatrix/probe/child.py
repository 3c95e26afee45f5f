"""A forked worker as the probe sees it: watched for time, memory, disk and death."""

import os
import select
import signal
import time
from contextlib import suppress
from types import ModuleType
from typing import Optional

from . import disk
from .channel import Channel, Message
from .family import Family
from .job import LOG
from .worker import work

_TICK = 0.2
_MAX_LOG_BYTES = 1 << 30
_FROM_OUTSIDE = {
    "SIGKILL",
    "SIGTERM",
    "SIGINT",
    "SIGHUP",
    "SIGQUIT",
    "SIGUSR1",
    "SIGUSR2",
    "SIGXCPU",
    "SIGXFSZ",
}
_DISK_FULL = {
    "status": "error",
    "message": "the disk under the job's scratch folder is full. Free some space.",
}


class Child:
    def __init__(self, adapter: ModuleType, upstream: Channel, family: Family) -> None:
        self.jobs = 0
        self.alive = True
        self._upstream, self._family = upstream, family
        self._exit = 0
        down, up = os.pipe(), os.pipe()
        ours, theirs = Channel(up[0], down[1]), Channel(down[0], up[1])
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setpgid(0, 0)
                upstream.close()
                ours.close()
                work(adapter, theirs)
            finally:
                os._exit(1)
        with suppress(OSError):  # Set on both sides, so that the group exists whichever runs first.
            os.setpgid(self.pid, self.pid)
        theirs.close()
        self._channel = ours

    def do(self, request: Message) -> Message:
        """The job's result with its stage. The child is ended if it overstepped a limit."""
        self.jobs += 1
        result, scratch = self._watch(request), request["scratch"]
        if disk.is_full(scratch) or (result["status"] != "pass" and disk.log_says_full(scratch)):
            return dict(_DISK_FULL, stage=result["stage"])
        return result

    def _watch(self, request: Message) -> Message:
        stage: Optional[str] = None
        started, kills = time.monotonic(), _kernel_memory_kills()
        try:
            self._channel.send(request)
            while True:
                message = self._channel.receive(min(_TICK, request["timeout"]))
                if message and "status" in message:
                    return dict(message, stage=stage)
                if message:
                    stage, started = message["stage"], time.monotonic()
                    continue
                self._upstream.beat()
                if self._has_exited():  # Its own children may be holding the pipe open.
                    break
                overstep = self._overstep(request, time.monotonic() - started)
                if overstep:
                    self.end()
                    return dict(overstep, stage=stage)
        except (EOFError, BrokenPipeError):
            pass
        self.end()
        return dict(self._death(stage, _kernel_memory_kills() > kills), stage=stage)

    def end(self) -> None:
        """Ends the child and all that it started."""
        if self.alive:
            self.alive = False
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            os.kill(self.pid, signal.SIGKILL)  # It may have left its group.
            self._exit = os.waitpid(self.pid, 0)[1]
            self._family.end()
            self._channel.close()

    def _has_exited(self) -> bool:
        return os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def _overstep(self, request: Message, seconds: float) -> Optional[Message]:
        # Nothing is sent during a job, so a readable channel means that trtmatrix itself is gone.
        if select.select([self._upstream.incoming], [], [], 0)[0]:
            raise SystemExit
        if seconds >= request["timeout"]:
            return {"status": "timeout", "message": f"no answer within {request['timeout']:g} s (--timeout)"}
        # RLIMIT_AS will not do: under it TensorRT fails a sound model with no sign of why.
        if self._family.resident_bytes() > request["memory"]:
            return {
                "status": "out-of-memory",
                "message": f"needed over {request['memory'] >> 20} MiB (--memory)",
            }
        with suppress(OSError):
            if os.path.getsize(os.path.join(request["scratch"], LOG)) > _MAX_LOG_BYTES:
                return {"status": "error", "message": "stopped after printing over 1 GiB"}
        return _DISK_FULL if disk.is_full(request["scratch"]) else None

    def _death(self, stage: Optional[str], kernel_killed: bool) -> Message:
        if os.WIFSIGNALED(self._exit):
            number = os.WTERMSIG(self._exit)
            name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
            if number == signal.SIGKILL and kernel_killed:
                return {"status": "out-of-memory", "message": "killed by the kernel for want of memory"}
            if name in _FROM_OUTSIDE:
                return {
                    "status": "error",
                    "message": f"the process was ended from outside by {name}",
                    "died": True,
                }
            how = f"died of {name}"
        else:
            how = f"exited with code {os.WEXITSTATUS(self._exit)}"
        # Before the first stage the tool has not been called.
        return {"status": "crash" if stage else "error", "message": f"the process {how}", "died": True}


def _kernel_memory_kills() -> int:
    with suppress(OSError, IndexError), open("/proc/vmstat") as file:
        return int(file.read().partition("oom_kill ")[2].split(None, 1)[0])
    return 0
