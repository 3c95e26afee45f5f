"""trtmatrix report"""

import json
from pathlib import Path
from typing import Annotated

import typer

from trtmatrix.cli.options import Json, option


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.", show_default=False)],
    out: Annotated[
        Path | None,
        option("--out", value="DIR", help="Write there, with a copy of the results. By default in DIR."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a results folder as a static site, Markdown, CSV and JUnit."""
    from trtmatrix.report.publish import publish
    from trtmatrix.text import printable

    folder = folder.expanduser()
    if folder.name == "results.json" and folder.is_file():
        folder = folder.parent
    first, *others = files = publish(folder, out.expanduser() if out else folder)
    if as_json:
        print(json.dumps({"files": list(map(str, files))}, indent=2))
    else:
        print(printable(f"Open {first} in a browser. Beside it: {', '.join(each.name for each in others)}."))
