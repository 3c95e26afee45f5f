"""trtmatrix explain"""

import json
from typing import Annotated

import typer

from trtmatrix.cli.options import Json


def command(
    log: Annotated[
        str, typer.Argument(metavar="LOG", help="A file, or - for standard input.", show_default=False)
    ],
    as_json: Json = False,
) -> None:
    """Name the cause of the failure in a log, and the way out."""
    from trtmatrix.knowledge.explain import explain
    from trtmatrix.knowledge.logs.reading import read_log
    from trtmatrix.report import explanation
    from trtmatrix.report.wrapping import WIDEST_PROSE, terminal_width

    found = explain(read_log(log))
    if as_json:
        print(json.dumps(explanation.document(found), indent=2))
    else:
        print(explanation.render(found, terminal_width(most=WIDEST_PROSE)))
