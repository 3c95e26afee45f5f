"""The `trtmatrix` command. Commands import what is heavy when they run, so that --help stays quick."""

from typing import Annotated

import typer

from trtmatrix.cli import (
    bisect,
    cache,
    check,
    clean,
    diff,
    doctor,
    explain,
    images,
    init,
    list_,
    lock,
    lookup,
    merge,
    nightly,
    report,
    run,
    scheduler,
    schema,
    shell,
    worker,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("run")(run.command)
app.command("explain")(explain.command)
app.command("list")(list_.command)
app.command("lookup")(lookup.command)
app.command("doctor")(doctor.command)
app.command("check")(check.command)
app.command("bisect")(bisect.command)
app.command("init")(init.command)
app.command("report")(report.command)
app.command("diff")(diff.command)
app.command("merge")(merge.command)
app.command("nightly")(nightly.command)
app.command("scheduler")(scheduler.command)
app.command("worker")(worker.command)
app.command("lock")(lock.command)
app.command("images")(images.command)
app.command("shell")(shell.command)
app.command("cache")(cache.command)
app.command("clean")(clean.command)
app.command("schema")(schema.command)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"trtmatrix {version('trtmatrix')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """Find out which TensorRT, ONNX Runtime and ModelOpt versions accept an ONNX model."""
