"""What `trtmatrix nightly` does with its arguments, whole or a step at a time."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from trtmatrix import places
from trtmatrix.errors import BadInput, HostFault, unknown
from trtmatrix.execution.session import Settings
from trtmatrix.files import write_atomically
from trtmatrix.flows.recording import write_folder
from trtmatrix.flows.shifts import Share, Shift, read_share, work, write_share
from trtmatrix.knowledge.cell_causes import with_fresh_causes
from trtmatrix.matrix.load import Matrix, find_matrix, no_such
from trtmatrix.matrix.names import matches, names_in
from trtmatrix.matrix.plan import Selection, declared_keys, pick_scenarios, plan
from trtmatrix.nightly.jobs import Job, jobs_of, read_labels
from trtmatrix.nightly.newer import newest
from trtmatrix.nightly.night import Night, compared, shortfall, table
from trtmatrix.report import junit
from trtmatrix.report import night as reports
from trtmatrix.report.columns import print_columns
from trtmatrix.report.folder import check_can_be_folder, check_folder
from trtmatrix.report.grid import tally
from trtmatrix.report.outputs import opens_with
from trtmatrix.report.progress import say
from trtmatrix.report.publish import publish
from trtmatrix.report.site import page
from trtmatrix.report.wrapping import terminal_width
from trtmatrix.results import changes, operator_table, store
from trtmatrix.results.cell import Cell
from trtmatrix.results.changes import Fault
from trtmatrix.results.confirm import trusting
from trtmatrix.results.diff import diff
from trtmatrix.results.merge import merge


@dataclass(frozen=True)
class Order:
    whole: Shift
    """All of the night, as one machine would do it."""
    against: Path
    labels: Mapping[str, Sequence[str]]

    @property
    def jobs(self) -> list[Job]:
        return jobs_of(self.whole.planned, self.labels, self.whole.newer)


def read_order(
    file: Path | None,
    targets: Sequence[str],
    patterns: Sequence[str],
    self_hosted: Sequence[str],
    forgotten: Sequence[str],
    against: Path | None,
    *,
    newer: int,
    heavy: bool,
) -> Order:
    matrix = find_matrix(file)
    for pattern in names_in(targets):
        if not any(matches(name, [pattern]) for name in matrix.targets):
            raise BadInput(no_such("target", pattern, matrix))
    labels = read_labels(self_hosted, matrix)
    # A runner was set up for its target, so that one runs though it is heavy.
    chosen = names_in(targets) or [
        name for name, each in matrix.targets.items() if heavy or not each.spec.heavy or name in labels
    ]
    planned = [
        each
        for each in plan(matrix, pick_scenarios(matrix.scenarios, patterns, ()), Selection(heavy=True))
        if matches(each.target.name, chosen) and (heavy or not (each.quantizer and each.quantizer.spec.heavy))
    ]
    if not planned:
        raise BadInput("the matrix has no cell in this selection. `trtmatrix list` shows what it has.")
    folder, published = _published(matrix, against)
    known = {cell.gpu.lower(): cell.gpu for cell in published if cell.gpu}
    for name in forgotten:
        if name.lower() not in known:
            raise BadInput(f"--forget: {unknown('GPU', name, known.values())}")
    gone = {known[name.lower()] for name in forgotten}
    published = [cell for cell in published if cell.gpu not in gone]
    tools = newest(matrix, planned) if newer else {}
    return Order(Shift(matrix, file, planned, planned, tools, newer, published), folder, labels)


def list_jobs(order: Order, *, as_json: bool) -> None:
    jobs = [{"name": job.name, "runs-on": job.runs_on} for job in order.jobs]
    _tell_github("GITHUB_OUTPUT", f"jobs={json.dumps(jobs)}\n")
    if as_json:
        print(json.dumps({"jobs": jobs}, indent=2))
    else:
        rows = [(job.name, " ".join(job.runs_on), str(len(job.planned) or "")) for job in order.jobs]
        print_columns(("Job", "Runs on", "Cells"), rows)


def do_job(order: Order, name: str, out: Path, settings: Settings, *, as_json: bool) -> int:
    """A regression is for --join to judge, so it does not fail the job."""
    jobs = {job.name: job for job in order.jobs}
    if name not in jobs:
        raise BadInput(f"--job: {unknown('job', name, jobs)}")
    _check_ours(out / name, order, signed=(out / name / Share.FILE).exists())
    # Were this job to die, an earlier night's folder must not pass for tonight's.
    if (out / name / store.FILE).exists():
        store.write_cells(out / name, [], store.read_cells(out / name), settings.cache)
        (out / name / store.FILE).unlink()
    share = work(order.whole.for_job(jobs[name]), settings)
    write_share(out / name, share, settings.cache)
    if as_json:
        sys.stdout.buffer.write(store.document([*share.cells, *share.ahead]).encode())
    else:
        print(f"{name}: {tally([*share.cells, *share.ahead]).rstrip(': ')}")
    if reason := shortfall({each.key for each in jobs[name].planned}, share.cells):
        say(f"{name}: {reason}")
    return HostFault.exit_code if reason else 0


def report(
    order: Order, parts: Path | None, out: Path, settings: Settings, *, accept: bool, as_json: bool
) -> int:
    """Measures here or, given `parts`, takes what the jobs measured. Returns the exit code."""
    _check_ours(out, order, signed=opens_with(out / reports.SUMMARY, reports.OPENING))
    if accept:
        if places.is_borrowed(order.whole.matrix.document.path):
            raise BadInput("--accept would change the bundled results. Run it beside a matrix of your own.")
        check_folder(order.against)
    published = order.whole.published
    if parts is None:
        share = work(order.whole, settings)
        expected, sources, faults = list(order.whole.planned), [], list[Fault]()
    else:
        share, faults = _gathered(order.jobs, parts)
        expected = [each for job in order.jobs for each in job.planned]
        sources = [parts / job.name for job in order.jobs]
    keys = {each.key for each in expected}
    found = diff((cell for cell in published if cell.key in keys), share.cells)
    untried = "the host that measured it could not repeat it"
    newer = [compared(each, share.cells, share.ahead) for each in share.newer]
    night = Night(
        share.cells,
        trusting(found, untried),
        [each.model_copy(update={"changes": tuple(trusting(each.changes, untried))}) for each in newer],
        faults,
    )

    declared = declared_keys(order.whole.matrix)
    cells = table(published, night, declared)
    document = changes.document(night.changes, newer=night.newer, faults=night.faults)
    summary = reports.summary(night)
    write_atomically(out / reports.SUMMARY, summary)
    write_atomically(out / reports.JUNIT, junit.document("nightly", reports.cases(night)))
    write_folder(out, [*cells, *share.ahead], [*sources, order.against], settings.cache, document)
    _tell_github("GITHUB_STEP_SUMMARY", summary)
    if (operators := order.against / operator_table.FILE).exists():
        write_atomically(out / operator_table.FILE, operators.read_bytes())
    if cells:
        publish(out, out)
    if accept:
        spared = store.sparing(store.read_cells(order.against), cells)
        write_folder(order.against, spared, [out], settings.cache)
        say(f"Accepted into {order.against}")
    if as_json:
        sys.stdout.buffer.write(document.encode())
    else:
        print(reports.render(night, terminal_width()), flush=True)
    say(f"Full report: {out / page.RESULTS} for a browser, and {out / reports.SUMMARY}")
    return night.exit_code


def _published(matrix: Matrix, against: Path | None) -> tuple[Path, list[Cell]]:
    if against:
        folder, cells = store.read_results(against)
    elif matrix.results:
        folder, cells = matrix.results, store.read_cells(matrix.results)
    else:
        raise BadInput(
            f"{matrix.document.path} has no `results` to compare with. Add that key, or give --against."
        )
    if not cells:
        say(f"{folder} has no results yet, so every cell is new. --accept publishes them.")
    return folder, with_fresh_causes(cells, folder)


def _gathered(jobs: Sequence[Job], parts: Path) -> tuple[Share, list[Fault]]:
    shares, faults = [], []
    for job in jobs:
        try:
            share = read_share(parts / job.name)
        except BadInput as failure:
            faults.append(Fault(job=job.name, message=f"it left no results that can be read: {failure}"))
            continue
        keys = {each.key for each in job.planned}
        shares.append(share := replace(share, cells=[cell for cell in share.cells if cell.key in keys]))
        if reason := shortfall(keys, share.cells):
            faults.append(Fault(job=job.name, message=reason))
    return Share(
        merge(share.cells for share in shares),
        [cell for share in shares for cell in share.ahead],
        [each for share in shares for each in share.newer],
    ), faults


def _check_ours(folder: Path, order: Order, *, signed: bool) -> None:
    """A night replaces what its folder held, so that must be an earlier night's."""
    check_can_be_folder(folder, "--out")
    if folder.resolve() == order.against.resolve():
        raise BadInput(f"{folder} is what to compare with. Choose another --out; --accept updates it.")
    if folder.exists() and any(folder.iterdir()) and not signed:
        raise BadInput(f"{folder} holds files that no nightly wrote. Empty it, or choose another --out.")
    check_folder(folder)


def _tell_github(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with Path(file).open("a", encoding="utf-8") as stream:
            stream.write(text)
