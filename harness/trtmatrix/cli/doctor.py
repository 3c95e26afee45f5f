"""trtmatrix doctor"""

from typing import Annotated

from trtmatrix.cli.options import Json, option

Python = Annotated[
    str | None,
    option(
        "--python", value="PATH", help="The interpreter to look into. By default the first that has a tool."
    ),
]


def command(python: Python = None, as_json: Json = False) -> None:
    """Show this host's stack, and what in it does not fit together."""
    from trtmatrix.doctor.diagnosis import diagnose
    from trtmatrix.doctor.gathering import gather
    from trtmatrix.report.doctor import print_diagnosis

    print_diagnosis(diagnose(gather(python)), as_json)
