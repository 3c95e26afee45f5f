"""`slower` and `faster` in diff, the nightly and bisect, on a stand-in for the probe with scripted times."""

import json
from itertools import count
from xml.etree import ElementTree

import pytest

from making import adder, save
from simulated import MIDDLE, NEW, OLD, StandInProbe, simulated_team
from trtmatrix.execution import scheduler
from trtmatrix.models.read import read_proto
from trtmatrix.nightly import measuring

SLOWER = [("net", "rtx", "slower")]


def floats(metrics):
    return {name: float(value) for name, value in metrics.items()}


class Host:
    """What decides the times. A model's description has its milliseconds."""

    def __init__(self):
        self.code, self.factor, self.control, self.spread = "here", 1, 1, 0.1
        self.releases, self.disturbances, self.timed, self.builds = {}, [], [], count(1)

    def metrics(self, step, version):
        metrics = {"build_seconds": next(self.builds), "engine_bytes": 1000}
        if not step.timed:
            return {"metrics": floats(metrics)}
        self.timed.append(version)
        milliseconds = float(read_proto(step.model.path).doc_string.split()[1])
        milliseconds *= self.factor * self.releases.get(version, 1) * (self.disturbances or [1]).pop(0)
        metrics |= {"latency_ms": milliseconds, "latency_spread_ms": self.spread, "control_ms": self.control}
        return {"metrics": floats(metrics), "timed_on": self.code}


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def team(tmp_path, host):
    class Probe(StandInProbe):
        def do(self, step, cache):
            return super().do(step, cache).model_copy(update=host.metrics(step, self.runner.pins[self.tool]))

    with simulated_team(tmp_path) as team, pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduler, "Probe", Probe)
        export(team, 10)
        yield team


def export(team, milliseconds, kind="sound"):
    model = adder()
    model.doc_string = f"{kind} {milliseconds}"
    save(model, team.folder / "net.onnx")


def with_releases(team):
    team.environments = {"old": OLD, "middle": MIDDLE, "new": NEW}
    team.write()


def compared(team, arguments, code=0):
    done = team(f"diff {arguments} --json", code)
    return [(change["kind"], change["ratio"]) for change in json.loads(done.stdout)["changes"]], done.stderr


def test_a_cached_cell_has_no_time_and_a_timed_one_is_never_cached(team, host):
    def cell(options):
        return json.loads(team(f"run net.onnx --on rtx --json {options}").stdout)["cells"][0]

    assert cell("")["metrics"] == {"build_seconds": 1, "engine_bytes": 1000}
    assert cell("")["metrics"] == {"engine_bytes": 1000}
    timed = [cell("--time"), cell("--time")]
    assert [(each["cached"], each["metrics"]["build_seconds"]) for each in timed] == [(False, 2), (False, 3)]
    assert "timed_on" not in cell("")


def test_two_releases_are_timed_again_in_turns_and_only_fail_when_asked(team, host):
    with_releases(team)
    host.releases = {NEW: 1.3}
    team("run --time")
    del host.timed[:]
    assert compared(team, "old new")[0] == [("slower", 1.3)]
    assert host.timed == [OLD, NEW, NEW, OLD] * 2
    assert compared(team, "new old --fail-slower")[0] == [("faster", 0.769)]
    shown = team("diff old new --fail-slower", 1).stdout
    assert "net on new: 10 ms -> 13 ms (1.30x)" in shown
    assert "--no-cache --time" in shown
    assert compared(team, "old middle") == ([], "")


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ([1, 1, 2], []),
        ([2, 1, 1], []),
        ([1, 1, 2], [1, 2, 1, 1]),
        ([1, 1, 2], [2, 2, 2, 2, 2, 2, 2, 2]),  # The host has become busy.
        ([1, 1, 2], [1, 2, 2, 2, 2, 2, 2, 2]),  # It had one quiet moment.
    ],
)
def test_a_disturbance_is_no_change(team, host, first, again):
    with_releases(team)
    host.disturbances = list(first)
    team("run --time")
    host.disturbances = list(again)
    changes, said = compared(team, "old new --fail-slower")
    assert changes == []
    assert "Timing 1 cell again" in said


@pytest.mark.parametrize(("factor", "spread"), [(1.1, 0.1), (1.3, 4)])
def test_a_small_change_or_one_within_the_spread_is_none(team, host, factor, spread):
    with_releases(team)
    host.releases, host.spread = {NEW: factor}, spread
    team("run --time")
    assert compared(team, "old new")[0] == []


def test_nothing_is_reported_across_hosts_or_without_measuring_again(team, host):
    team("run --time --out a")
    export(team, 13)
    team("run --time --out b")
    assert compared(team, "a b")[0] == [("slower", 1.3)]
    assert "Only the later one was timed again" in " ".join(team("diff a b").stdout.split())
    changes, said = compared(team, "a b --no-confirm")
    assert (changes, "Not reported: a possible change of speed of net on rtx" in said) == ([], True)
    assert "Leave out --no-confirm" in team("diff a b --no-confirm --fail-slower", 2).stderr

    host.code = "elsewhere"
    changes, said = compared(team, "a b --fail-slower")
    assert (changes, "timed on another host" in said) == ([], True)
    team("run --time --out c")
    changes, said = compared(team, "a c --fail-slower")
    assert (changes, "hosts differ" in said) == ([], True)
    team("run --out d")
    assert "No speed is compared" in compared(team, "a d --fail-slower")[1]


def test_a_host_that_is_itself_slower_is_not_blamed_on_the_model(team, host):
    team("run --time --out a")
    host.factor = host.control = 1.5
    team("run --time --out b")
    changes, said = compared(team, "a b")
    assert (changes, "the host itself is slower" in said) == ([], True)
    export(team, 13)
    team("run --time --out b")
    assert [kind for kind, _ in compared(team, "a b")[0]] == ["slower"]


def test_a_slowdown_that_a_faster_host_may_hide_is_named(team, host):
    team("run --time --out a")
    export(team, 13)
    host.factor = host.control = 0.77
    team("run --time --out b")
    changes, said = compared(team, "a b")
    assert (changes, "slower only once the host's own speed" in said) == ([], True)


def test_a_host_that_has_become_a_little_faster_hides_no_slowdown(team, host):
    team("run --time --out a")
    export(team, 13)
    host.factor = host.control = 0.85
    team("run --time --out b")
    assert compared(team, "a b")[0] == [("slower", 1.105)]
    assert "allowed for, the ratio is 1.30x" in " ".join(team("diff a b").stdout.split())


def test_a_release_that_was_timed_on_a_busy_host_hides_no_slowdown(team, host):
    with_releases(team)
    host.factor = host.control = 1.3
    team("run --time --on old")
    host.factor, host.control, host.releases = 1, 1, {NEW: 1.3}
    team("run --time --on new")
    assert compared(team, "old new")[0] == [("slower", 1.3)]


@pytest.mark.parametrize(("stored", "changes"), [(1.4, []), (2, [("faster", 0.5)])])
def test_a_stored_figure_may_have_been_disturbed(team, host, stored, changes):
    host.disturbances = [stored]
    team("run --time --out a")
    team("run --time --out b")
    found, said = compared(team, "a b")
    assert (found, "may be from a busy moment" in said) == (changes, not changes)


def test_a_night_reports_a_slowdown_until_it_is_accepted(team, host):
    team.night("--time --accept")
    host.disturbances = [2]
    assert team.night("--time --fail-slower") == []
    assert team.cells("trtmatrix-nightly")["net", "rtx"]["metrics"]["latency_ms"] == 10
    host.factor = 1.3
    team("run --time")
    assert team.night() == []
    assert team.night("--time") == team.night("--time --fail-slower", code=1) == SLOWER
    assert ElementTree.parse(team.folder / "trtmatrix-nightly/changes.xml").getroot().get("failures") == "1"
    assert "## Slower (1)" in (team.folder / "trtmatrix-nightly/summary.md").read_text()
    assert team.night("--time --accept") == SLOWER
    assert team.night("--time --fail-slower") == []
    assert "Add --time" in team("nightly --fail-slower", 2).stderr


def test_a_slowdown_on_a_faster_host_can_be_accepted(team, host):
    team.night("--time --accept")
    host.factor, host.control = 1.1, 0.85
    assert team.night("--time --accept") == SLOWER
    assert team.night("--time --fail-slower") == []


def test_the_join_takes_the_word_of_the_job_that_timed_again(team, host):
    team.night("--time --accept")
    export(team, 13)
    team("nightly --newer=0 --time --job rtx --out parts")
    host.code = "elsewhere"
    assert team.night("--time --fail-slower --join parts", code=1) == SLOWER
    export(team, 10)
    assert "slower" not in [kind for _, _, kind in team.night("--time --join parts", code=1)]


@pytest.mark.parametrize("split", [False, True])
def test_a_newer_release_is_set_against_the_newest_on_one_host(team, host, monkeypatch, split):
    team.environments = {"rtx": MIDDLE}
    team.write()
    monkeypatch.setattr(measuring, "list_releases", lambda *_: [MIDDLE, NEW])
    monkeypatch.setattr(
        measuring, "newest_environments", lambda matrix, _: {"tensorrt-rtx": matrix.targets["rtx"]}
    )
    host.releases = {NEW: 1.3}
    for job in ("rtx", "newer@tensorrt-rtx") if split else ():
        host.code = job
        team(f"nightly --time --job {job} --out parts")
    night = json.loads(team(f"nightly --time --fail-slower --json {'--join parts' * split}").stdout)
    assert [(change["kind"], change["ratio"]) for change in night["newer"][0]["changes"]] == [("slower", 1.3)]


def test_metrics_leave_the_committed_results_as_they_are(team, host):
    def files():
        return {file: file.read_bytes() for file in (team.folder / "results").glob("*.*")}

    team("run")
    before = files()
    team("run --no-cache")
    team.night("--accept")
    assert files() == before
    team("run --time --accept")
    before = files()
    assert team.cells()["net", "rtx"]["metrics"]["latency_ms"] == 10
    host.factor = 1.1
    for line in ("run --time --accept", "nightly --newer=0 --time --accept", "run --no-cache --accept"):
        team(line)
    host.factor, host.code = 2, "elsewhere"
    team("run --time")
    assert files() == before
    team("run --time --accept")
    assert team.cells()["net", "rtx"]["timed_on"] == "elsewhere"


def test_a_cell_that_was_stored_with_no_metrics_takes_them_when_accepted(team, host, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(host, "metrics", lambda step, version: {})
        team("run")
    team("run --no-cache")
    assert "metrics" not in team.cells()["net", "rtx"]
    team("run --no-cache --accept")
    accepted = team.cells()
    assert accepted["net", "rtx"]["metrics"]["engine_bytes"] == 1000
    team("run --no-cache --accept")
    assert team.cells() == accepted


def bisected(team):
    with_releases(team)
    line = "bisect net.onnx --tool tensorrt-rtx --on old,middle,new --time"
    changes = json.loads(team(f"{line} --json").stdout)["changes"]
    return [(each["before"]["version"], each["after"]["version"], each.get("kind")) for each in changes], line


@pytest.mark.parametrize("disturbances", [[], [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1.3]])
def test_bisect_finds_the_release_even_if_its_neighbour_was_disturbed(team, host, disturbances):
    host.releases, host.disturbances = {NEW: 1.3}, disturbances
    changes, line = bisected(team)
    assert changes == [(MIDDLE, NEW, "slower")]
    assert f"{MIDDLE} -> {NEW}: slower, 10 ms -> 13 ms (1.30x)" in team(line).stdout


def test_bisect_says_when_no_one_release_is_to_blame(team, host):
    host.releases = {MIDDLE: 1.12, NEW: 1.25}
    changes, line = bisected(team)
    assert changes == [(OLD, NEW, "slower")]
    assert "No two neighbours" in team(line).stdout


def test_bisect_finds_a_change_of_verdict_and_one_of_speed_together(team, host):
    export(team, 10, "not-on-old")
    host.releases = {NEW: 0.5}
    assert bisected(team)[0] == [(OLD, MIDDLE, None), (MIDDLE, NEW, "faster")]
