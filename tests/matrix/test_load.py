import pytest

from trtmatrix.errors import BadInput
from trtmatrix.matrix.load import load_matrix

CLEAN = """\
environments:
  mine: {tools: {onnxruntime: 1.10}, python: 3.10}
scenarios:
  net:
    model: net.onnx
    min_shapes: x:1x3
    quantize: {mode: int8, dq_only: true}
"""


@pytest.fixture
def load(tmp_path):
    def write_and_load(content):
        path = tmp_path / "matrix.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_matrix(path)

    return write_and_load


def test_unquoted_versions_mean_what_was_typed(load):
    spec = load(CLEAN).environments["mine"].spec
    assert (spec.tools, spec.python) == ({"onnxruntime": "1.10"}, "3.10")


def test_paths_are_relative_to_the_file(load, tmp_path):
    assert load(CLEAN).scenarios["net"].model == str(tmp_path / "net.onnx")


def test_a_matrix_without_environments_has_the_bundled_ones(load, bundled):
    assert list(load("scenarios: {a: a.onnx}").environments) == list(bundled.environments)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "# Our models\n---\n" + CLEAN,
        CLEAN.replace("min_shapes", "Min-Shapes").replace("int8", "INT8").replace("true", "Yes"),
        CLEAN.replace("min_shapes", "minShapes").replace("onnxruntime", "ONNXRuntime"),
        CLEAN.replace("x:1x3", "x:1 X 3,"),
        CLEAN.replace("int8", "\uff49\uff4e\uff54\uff18"),
        CLEAN.replace("model: ", "model:\t"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(load, saved):
    clean, other = load(CLEAN), load(saved)
    assert other.scenarios == clean.scenarios
    assert other.environments["mine"].spec == clean.environments["mine"].spec


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (CLEAN.replace("min_shapes", "min_shape"), 6, 'Did you mean "min_shapes"?'),
        (CLEAN.replace("onnxruntime", "onnxruntim"), 2, 'Did you mean "onnxruntime"?'),
        (CLEAN.replace("int8", "int9"), 7, 'unknown mode "int9"'),
        (CLEAN.replace("1.10", "latest"), 2, "is not a version"),
        (CLEAN.replace("x:1x3", "1x3"), 6, "names no input"),
        (CLEAN.replace("    model: net.onnx\n", ""), 4, '"model" is missing'),
        (CLEAN + "  net: b.onnx\n", 8, '"net" is repeated (first on line 4)'),
        (CLEAN + "    Model: b.onnx\n", 8, "is repeated"),
        (CLEAN + "combinations:\n  - targets: [mine]\n  - targets: [mien]\n", 10, 'Did you mean "mine"?'),
        (CLEAN + "    expect: {mime: fail}\n", 8, 'Did you mean "mine"?'),
        (CLEAN.replace("    model", "\tmodel"), 5, "Use spaces, not tabs"),
        (CLEAN.replace("mine", "../mine"), 2, "cannot name an environment"),
        ("format: 2\n" + CLEAN, 1, "Upgrade trtmatrix"),
        (f"```yaml\n{CLEAN}```", 1, "Markdown fence"),
        (CLEAN.replace("min_shapes: ", "min_shapes:\N{NO-BREAK SPACE}"), 6, "no-break spaces"),
        ("environments:\n  a:\n    tools:\n      onnxruntime:\xa01.22.1\n", 3, "Line 4 has no-break spaces"),
        ("scenarios:\n\xa0\xa0a: a.onnx\n", 2, "Line 2 has no-break spaces"),
        (CLEAN + "combinations:\n  -\xa0targets: mine\n", 8, "Line 9 has no-break spaces"),
        ("", 1, "the file is empty"),
    ],
)
def test_a_mistake_has_its_line_and_a_way_out(load, text, line, words):
    with pytest.raises(BadInput) as refusal:
        load(text)
    assert f"matrix.yaml:{line}: " in str(refusal.value)
    assert words in str(refusal.value)


def test_a_no_break_space_in_a_sentence_is_kept(load):
    scenario = load("scenarios:\n  a:\n    model: a.onnx\n    why: Note:\xa08\xa0GB\n").scenarios["a"]
    assert scenario.why == "Note:\xa08\xa0GB"


def test_aliases_that_expand_without_end_are_refused(load):
    lines = ["a0: &a0 [x, x]", *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))]
    with pytest.raises(BadInput, match="too large with its aliases expanded"):
        load("\n".join(lines))
