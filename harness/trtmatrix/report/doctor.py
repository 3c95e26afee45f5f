"""A diagnosis as text or JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from trtmatrix.doctor.diagnosis import Diagnosis, Finding
from trtmatrix.report.lookup import nearby_lines, wrapped


def print_diagnosis(diagnosis: Diagnosis, as_json: bool) -> None:
    print(json.dumps(asdict(diagnosis), indent=2) if as_json else "\n\n".join(_sections(diagnosis)))


def _sections(diagnosis: Diagnosis) -> Iterator[str]:
    yield "\n".join(wrapped(value, f"{label:<13} ") for label, value in _rows(diagnosis).items() if value)
    yield _findings("Problems", diagnosis.problems) if diagnosis.problems else "No problem was found."
    if diagnosis.nearest:
        yield "\n".join(["Nearest stacks that go together", *nearby_lines(diagnosis.nearest, "  ")])
    if diagnosis.notes:
        yield _findings("Notes", diagnosis.notes)


def _rows(diagnosis: Diagnosis) -> dict[str, str | None]:
    host, docker = diagnosis.host, diagnosis.host.docker
    return {
        "System": f"{host.os}, {host.machine}",
        "Board": host.board,
        "L4T": host.l4t and f"{host.l4t} (JetPack {diagnosis.jetpack or 'not known'})",
        "GPU": f"{host.gpu}, compute capability {host.capability}" if host.gpu else "none",
        "Driver": host.driver_cuda and f"{host.driver or 'present'}, for CUDA up to {host.driver_cuda}",
        "CUDA": ", ".join(host.cuda) or "not seen",
        "cuDNN": ", ".join(host.cudnn) or "not seen",
        "Python": f"{host.python} ({host.interpreter})" if host.python else "not seen",
        **host.tools,
        **dict.fromkeys(host.faults, "does not load"),
        "Providers": ", ".join(each.removesuffix("ExecutionProvider") for each in host.providers),
        "Docker": "does not answer"
        if docker.fault
        else f"{docker.version}, with {', '.join(docker.runtimes)}",
        "Stack": diagnosis.status,
    }


def _findings(heading: str, findings: Sequence[Finding]) -> str:
    lines = [heading]
    for each in findings:
        lines.append(wrapped(f"{each.text} ({each.basis})" if each.sources else each.text, "  - "))
        lines += [f"    {source}" for source in each.sources[:2]]
    return "\n".join(lines)
