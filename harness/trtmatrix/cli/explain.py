"""trtmatrix explain"""

import json
import os
import sys
from typing import Annotated, BinaryIO

import typer

from trtmatrix.cli.options import Json
from trtmatrix.errors import BadInput

MAX_BYTES = 1_000_000_000

_SAMPLE = 65536
_MODELS = (".onnx", ".engine", ".plan", ".trt")


def command(
    log: Annotated[
        str, typer.Argument(metavar="LOG", help="A file, or - for standard input.", show_default=False)
    ],
    as_json: Json = False,
) -> None:
    """Name the cause of the failure in a log, and the way out."""
    from trtmatrix.knowledge.explain import explain
    from trtmatrix.knowledge.logs.cleaning import decode
    from trtmatrix.report import explanation
    from trtmatrix.report.wrapping import WIDEST_PROSE, terminal_width

    text = decode(_content(log))
    if not text or text.isspace():
        raise BadInput(
            f"{'standard input' if log == '-' else log} is empty. "
            "The tools write errors to standard error: capture it with 2>&1."
        )
    if text[:_SAMPLE].count("\N{REPLACEMENT CHARACTER}") > len(text[:_SAMPLE]) / 5:
        raise BadInput(
            f"{'standard input' if log == '-' else log} is not text. If it is compressed, unpack it first."
        )
    found = explain(text)
    if as_json:
        print(json.dumps(explanation.document(found), indent=2))
    else:
        print(explanation.render(found, terminal_width(most=WIDEST_PROSE)))


def _content(log: str) -> bytes:
    if log == "-":
        if sys.stdin.isatty():
            print("Paste the log, then press Ctrl-D.", file=sys.stderr)
        return _within_limit(sys.stdin.buffer, "standard input")
    if log.lower().endswith(_MODELS):
        raise BadInput(f"{log} is a model, not a log. `trtmatrix run` tries an ONNX model and explains it.")
    try:
        with open(os.path.expanduser(log), "rb") as file:
            return _within_limit(file, log)
    except OSError as error:
        raise BadInput(
            f"{log[:200]}: {error.strerror}. Name a log file, or give - and paste the text."
        ) from error


def _within_limit(file: BinaryIO, name: str) -> bytes:
    """A pipe has no size to ask for."""
    if os.fstat(file.fileno()).st_size <= MAX_BYTES and len(content := file.read(MAX_BYTES + 1)) <= MAX_BYTES:
        return content
    raise BadInput(
        f"{name} is over the limit of {MAX_BYTES:,} bytes."
        " Give its end: tail -c 100M LOG | trtmatrix explain -"
    )
