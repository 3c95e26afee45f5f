"""trtmatrix fix"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trtmatrix.cli.groups import model_options, running_options, target_options, with_groups
from trtmatrix.cli.options import Json, MatrixFile, option
from trtmatrix.errors import BadInput

if TYPE_CHECKING:
    from trtmatrix.execution.session import Settings
    from trtmatrix.flows.overrides import Overrides
    from trtmatrix.flows.subject import Subject
    from trtmatrix.matrix.load import Matrix
    from trtmatrix.matrix.plan import Selection
    from trtmatrix.triage.fix.target import Target


@with_groups(selection=target_options, overrides=model_options, settings=running_options)
def command(
    *,
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A file, hf:OWNER/REPO/FILE or builtin:NAME.", show_default=False
        ),
    ],
    output: Annotated[Path, option("--output", "-o", value="FILE", help="Where the fixed model goes.")],
    selection: "Selection",
    matrix: MatrixFile = None,
    overrides: "Overrides",
    settings: "Settings",
    as_json: Json = False,
) -> None:
    """Rewrite a model until one target takes it. It is written only if it computes the same.

    --quantize and --precision say how each attempt is tried; the file keeps the model's own precision.
    """
    from trtmatrix.execution.session import open_session
    from trtmatrix.flows.subject import read_subject
    from trtmatrix.matrix.load import find_matrix
    from trtmatrix.report.fix import describe
    from trtmatrix.report.progress import say
    from trtmatrix.triage.fix.repair import repair
    from trtmatrix.triage.writing import check_destination

    found = find_matrix(matrix)
    subject = read_subject(model, overrides, settings.cache, quantize=bool(selection.quantizers))
    target, output = _target(found, subject, selection), output.expanduser()
    check_destination(output, _sources(subject))
    with open_session(found, [target.planned.target] * target.declared, settings, say) as session:
        answer = repair(session, target, subject.ready, output)
    width = max(60, min(shutil.get_terminal_size().columns, 110))
    print(answer.model_dump_json(indent=2) if as_json else "\n".join(describe(answer, width)))
    raise typer.Exit(int(answer.outcome == "no-fix"))


def _target(matrix: "Matrix", subject: "Subject", selection: "Selection") -> "Target":
    from trtmatrix.flows.subject import only_cell
    from trtmatrix.knowledge.predict.targets import documented
    from trtmatrix.matrix.environment import Environment
    from trtmatrix.matrix.load import Declared
    from trtmatrix.matrix.plan import Planned, names_in
    from trtmatrix.triage.fix.target import Target

    names = [name.lower() for name in names_in(selection.targets)]
    declared = {name.lower(): each for name, each in matrix.targets.items()}
    for each in documented():
        if names == [each.name] and each.name not in declared:
            if each.tool == "onnxruntime":
                raise BadInput(f"the matrix has no {each.name}. Pin it: --on onnxruntime=={each.version}.0")
            if subject.ready.scenario.quantize:
                raise BadInput(f"the matrix has no {each.name} to quantize for. Fix the quantized model.")
            spec = Environment.model_construct(tools={each.tool: each.version}, jetpack=each.jetpack)
            planned = Planned(subject.name, Declared(each.name, spec, None), each.tool, None, None, None)
            return Target(planned, declared=False)
    # An image has ONNX Runtime too, but is named for its TensorRT.
    named = declared.get(names[0]) if len(names) == 1 else None
    if named and "tensorrt" in named.spec.tools and not selection.tools:
        selection = replace(selection, tools=["onnxruntime" if selection.providers else "tensorrt"])
    return Target(only_cell(matrix, subject, selection))


def _sources(subject: "Subject") -> list[Path]:
    ready = subject.ready
    models = Path(ready.scenario.model), ready.model.path
    data = (each.path for each in (ready.inputs, ready.outputs, ready.calibration_data) if each)
    return [*models, *(each.parent / name for each in models for name in ready.model.external), *data]
