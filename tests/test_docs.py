import re

import pytest
import typer

from driving import ROOT
from trtmatrix.cli.app import COMMANDS, app_for
from trtmatrix.matrix.load import load_matrix
from trtmatrix.matrix.section import Section
from trtmatrix.results.cell import Cell

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_every_command_and_option_is_documented():
    manual = "".join(file.read_text() for file in PAGES[1:])
    commands = typer.main.get_command(app_for(COMMANDS)).commands
    words = {f"trtmatrix {name}" for name in commands}
    words |= {
        each.opts[0]
        for command in commands.values()
        for each in command.params
        if each.opts[0].startswith("-")
    }
    assert [word for word in words if not re.search(rf"{word}(?![\w-])", manual)] == []


def test_every_key_and_field_is_documented():
    keys = {key for section in Section.__subclasses__() for key in section.model_fields}
    assert [key for key in keys if not re.search(rf"`{key}`|(?m:^{key}:)", page("matrix.md"))] == []
    assert [field for field in Cell.model_fields if f"`{field}`" not in page("results.md")] == []


def test_the_example_matrix_loads(tmp_path):
    (tmp_path / "matrix.yaml").write_text(re.search(r"```yaml\n(.*?)```", page("matrix.md"), re.DOTALL)[1])
    assert list(load_matrix(tmp_path / "matrix.yaml").scenarios) == ["detector", "detector-int8"]


def test_the_example_with_a_board_loads(tmp_path):
    (tmp_path / "matrix.yaml").write_text(re.search(r"```yaml\n(.*?)```", page("gpu.md"), re.DOTALL)[1])
    assert load_matrix(tmp_path / "matrix.yaml").environments["orin"].spec.platform == "l4t"


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", file.read_text())
    assert [target for target in targets if not (file.parent / target).exists()] == []
