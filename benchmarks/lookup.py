"""Times whole `trtmatrix lookup` commands: `nox -s bench -- lookup`. Fails if one misses the goal."""

import resource
import shlex
import statistics
import subprocess
import sys

GOAL_SECONDS = 0.3
ROUNDS = 9
QUESTIONS = (
    "jetpack=6.2",
    "op=NonZero",
    "scenario=convnet-int8",
    'device="Orin NX" tensorrt=10.0.0.6 cuda=12.4',
    "device=orin tensorrt=10 onnxruntime=1.32 modelopt=0.49 opset=25 op=Conv",
)


def cpu_seconds(question: str) -> float:
    """User and system time, which other work on the machine moves less than it does the clock."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "trtmatrix", "lookup", *shlex.split(question)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    medians = {each: statistics.median(cpu_seconds(each) for _ in range(ROUNDS)) for each in QUESTIONS}
    for question, seconds in medians.items():
        print(f"{seconds:.2f} s  {question}")
    sys.exit(max(medians.values()) >= GOAL_SECONDS)


if __name__ == "__main__":
    main()
