"""A cell: one scenario on one combination, with its status. These fields are `results.json`."""

from functools import lru_cache
from operator import not_
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from trtmatrix.results.prediction import Prediction
from trtmatrix.text import listed, to_valid_utf8
from trtmatrix.tools import can_use_gpu
from trtmatrix.types import UNMEASURED, Key, Stage, Status

SIMULATED = "simulated, not measured: "
"""What a warning from a simulation starts with."""

WithPaths = Annotated[str, AfterValidator(to_valid_utf8)]
# What has changed since a cell was measured. `inputs` is for a cell too old to say which part.
Difference = Literal["model", "options", "environment", "quantizer", "inputs"]
Blame = Literal["quantizer", "runtime", "half-range"]

LARGEST_ERROR = 1e9

# Thousands of cells hold equal values, and one copy serves them all.
SHARED = AfterValidator(lru_cache(maxsize=1024)(lambda value: value))


class CellIdentity(NamedTuple):
    """A cell's key with the GPU that measured it. Results hold one cell for each."""

    key: Key
    gpu: str | None


class Record(BaseModel):
    """The base class of the immutable values in `results.json`."""

    # Fields that a later release adds survive a pass through this one.
    model_config = ConfigDict(frozen=True, extra="allow")

    def model_post_init(self, context: object, /) -> None:
        """Drop pydantic's note of which fields were given: it is larger than the record, and unused."""
        self.__pydantic_fields_set__.clear()


class Host(Record):
    """The machine on which a cell was measured."""

    os: str = ""
    machine: str = ""
    cpu: str = ""
    gpu: str | None = None
    driver: str | None = None
    capability: str | None = None
    l4t: str | None = None
    module: str | None = Field(default=None, exclude_if=not_)
    """A Jetson's module with its memory, such as "Orin Nano 8GB"."""


class Cause(Record):
    """The known cause of a failure, with its remedy."""

    id: str
    group: str
    explanation: str = ""
    remedy: str = ""
    fixed_in: str | None = None
    sources: tuple[str, ...] = ()


class Accuracy(Record):
    """The error of a cell's worst output, with its limits. Errors are capped, since JSON has no infinity."""

    against: str
    output: str
    error: float
    warn_above: float
    fail_above: float
    quantizer_error: float | None = None
    """The quantized model on the reference, against the original."""
    runtime_error: float | None = None
    """This target against the reference, both on the quantized model."""

    @property
    def blame(self) -> Blame | None:
        """Whether a quantized model's numbers were wrong already on the reference, or only on the target."""
        if self.quantizer_error is None or self.runtime_error is None:
            return None
        if self.quantizer_error <= self.fail_above:
            return "runtime" if self.runtime_error > self.quantizer_error else None
        return "quantizer"


class WrongNode(Record):
    """The first node whose result goes wrong in half precision, with that result's range in FP32."""

    node: str
    operator: str
    tensor: str
    fault: Literal["overflow", "underflow", "constant", "rounding"]
    """`constant` is a constant of the node's that is out of range; `high` is then its size."""
    low: float
    high: float

    def describe(self) -> str:
        """Return a sentence that names the node and says what goes wrong."""
        node = (
            f'{self.operator} "{self.node}"'
            if self.node
            else f'the {self.operator} that gives "{self.tensor}"'
        )
        span = f"its values run from {self.low:.3g} to {self.high:.3g}"
        how = {
            "overflow": f"which overflows: {span}",
            "underflow": f"which underflows: {span}",
            "constant": f"whose constant of {self.high:.3g} is out of range",
            "rounding": f"where rounding errors grow large: {span}",
        }
        return f"The first node to go wrong is {node}, {how[self.fault]}"


class Simulation(Record):
    """The error of the original model in simulated half precision. It is never a measurement of a target."""

    precision: Literal["fp16", "bf16"]
    reference: str
    output: str | None = None
    error: float | None = None
    warn_above: float | None = None
    shapes: str | None = None
    """The end of the profile at which the error is largest, unless that is at the main inputs."""
    first_wrong: WrongNode | None = None
    left_out: tuple[str, ...] = Field(default=(), exclude_if=not_)
    """The outputs that could not be checked, of which the error says nothing."""
    reason: str | None = None
    """Why there is no error to give."""

    @property
    def doubtful(self) -> bool:
        """Whether the error is large enough for a warning."""
        return (self.error or 0) > (self.warn_above or 0)

    def describe(self) -> str:
        """Return the text of the cell's warning or, if nothing is doubtful, of its note."""
        precision = self.precision.upper()
        if self.error is None:
            return f"{precision} arithmetic could not be simulated on {self.reference}: {self.reason}"
        if not self.doubtful:
            text = f"Simulated {precision} arithmetic on {self.reference} gives an error of {self.error:.2g}"
            names = listed((f'"{name}"' for name in self.left_out), 4)
            return f"{text}, but output {names} could not be checked." if names else f"{text}."
        how = f"is off by {self.error:.2g} (limit {self.warn_above:g})"
        how = "has NaN, infinity or another shape" if self.error >= LARGEST_ERROR else how
        text = f'{SIMULATED}in {precision} arithmetic, output "{self.output}" {how}'
        text += f" at {self.shapes}" if self.shapes else ""
        return f"{text}. {self.first_wrong.describe()}" if self.first_wrong else text


class Preparation(Record):
    """The environment that quantized or converted the model."""

    environment: str
    versions: dict[str, str]
    lock: str | None
    substitutions: tuple[str, ...]
    log: str | None
    host: Annotated[Host | None, SHARED] = None


def _is_absent(value: object) -> bool:
    return value is None


Amount = Annotated[float | None, Field(ge=0, allow_inf_nan=False, exclude_if=_is_absent)]
Count = Annotated[int | None, Field(ge=0, exclude_if=_is_absent)]


class Metrics(Record):
    """The time and space that a cell's target took. Each is absent where it was not measured."""

    build_seconds: Amount = None
    """Building the engine, or making ONNX Runtime's session."""
    engine_bytes: Count = None
    peak_memory_bytes: Count = None
    """The most that the job's process held in the host's memory."""
    latency_ms: Amount = None
    """The median of the runs after warm-up. On the CPU, only the fastest hundredth of them count."""
    latency_spread_ms: Amount = None
    """The range of the middle half of the runs that count."""
    latency_runs: Count = None
    control_ms: Amount = None
    """On the CPU: the time of a fixed loop between the runs, which tells how fast the host was."""


class Cell(Record):
    """The result of one scenario on one target, as `results.json` holds it."""

    scenario: str
    environment: str
    tool: str
    provider: str | None = None
    device: str | None = None
    quantizer: str | None = None
    status: Status
    stage: Stage | None = None
    message: Annotated[WithPaths, BeforeValidator(lambda text: "" if text is None else text), SHARED] = ""
    cause: Annotated[Cause | None, SHARED] = None
    documented: Annotated[Prediction | None, SHARED] = None
    """For a skipped cell: what the documentation predicts. It is never a measurement."""
    cached: bool = False
    # These are written only where they are set, which is seldom.
    flaky: bool = Field(default=False, exclude_if=not_)
    """Measured again on the same inputs, it gave another verdict."""
    confirmed: bool = Field(default=False, exclude_if=not_)
    """It looked like a regression, and failed each time that it was measured again."""
    missed: str | None = Field(default=None, exclude_if=not_)
    """Why the latest run could not measure it, so that this is an earlier run's verdict."""
    outdated: tuple[Difference, ...] = Field(default=(), exclude_if=not_)
    """What a later run found changed in its row or column, without measuring this cell again."""
    waived: bool = Field(default=False, exclude_if=not_)
    """It was accepted while it was missed, so missing it again is no failure."""
    needs_hardware: bool = Field(default=False, exclude_if=not_)
    """It was skipped for what the host lacks, and not for something in the model, options or environment."""
    heavy: bool = Field(default=False, exclude_if=not_)
    """Its target or its quantizer was `heavy`."""
    jetson: bool = Field(default=False, exclude_if=not_)
    """Its target is a JetPack environment."""
    opset_raised: bool = Field(default=False, exclude_if=not_)
    """Converting the model raised its opset."""
    limit: float | None = Field(default=None, exclude_if=not_)
    """The --timeout in seconds, or the --memory in MiB, that it went past."""
    flaky_reason: str | None = Field(default=None, exclude_if=not_)
    """How it failed before measuring again made it flaky."""
    recalled: str | None = Field(default=None, exclude_if=not_)
    """When a run took it from the cache. `date` is when it was measured."""
    disagreeing: tuple["Cell", ...] = Field(default=(), exclude_if=not_)
    """The same cell with other verdicts, from the folders that were merged."""
    node: str | None = None
    operator: str | None = None
    operators: Annotated[tuple[str, ...], SHARED] = ()
    """The operator types in a model that has few, which makes the cell say something of each."""
    notes: Annotated[tuple[WithPaths, ...], SHARED] = ()
    warning: str | None = None
    """All that a plain pass would hide. A skipped cell has one if its simulation went wrong."""
    accuracy: Annotated[Accuracy | None, SHARED] = None
    unchecked: tuple[str, ...] = Field(default=(), exclude_if=not_)
    """The outputs whose comparison shows nothing, such as constant, NaN or random ones."""
    simulated: Annotated[Simulation | None, SHARED] = Field(default=None, exclude_if=not_)
    """For a half-precision cell that did not run on a GPU."""
    metrics: Metrics | None = Field(default=None, exclude_if=not_)
    timed_on: Annotated[str | None, SHARED] = Field(default=None, exclude_if=not_)
    """With --time: a code that is equal for the same machine, and does not tell which that is."""
    versions: dict[str, str] = {}
    lock: str | None = None
    substitutions: Annotated[tuple[str, ...], SHARED] = ()
    image: str | None = None
    prepared_by: Preparation | None = None
    inputs: str | None = None
    """A digest of all that decides the verdict and is not the host: model, options, data and locks."""
    model_digest: Annotated[str | None, SHARED] = Field(default=None, exclude_if=not_)
    options_digest: Annotated[str | None, SHARED] = Field(default=None, exclude_if=not_)
    """It covers the data and the plugins too."""
    matrices: Annotated[tuple[WithPaths, ...], SHARED] = Field(default=(), exclude_if=not_)
    """The matrix files that declared it when they wrote it, relative to the results folder."""
    host: Annotated[Host | None, SHARED] = None
    date: str | None = None
    log: str | None = None
    kept: tuple[str, ...] = ()
    command: str = ""

    @property
    def key(self) -> Key:
        """Return the names that identify the cell in a plan."""
        return Key(self.scenario, self.environment, self.tool, self.provider, self.device, self.quantizer)

    @property
    def gpu(self) -> str | None:
        """Return the host's GPU, if the target used one. A failed `quantize` has the quantizer's host."""
        reached = can_use_gpu(self.tool, self.provider) and self.stage != "quantize"
        return self.host.gpu if self.host and reached else None

    @property
    def identity(self) -> CellIdentity:
        """Return the key and the GPU, which identify the cell in results."""
        return CellIdentity(self.key, self.gpu)

    @property
    def for_any_gpu(self) -> bool:
        """Return whether it ended before it reached a GPU, which is not the same as building with none."""
        return self.gpu is None and (not self.measured or self.stage == "quantize")

    @property
    def measured(self) -> bool:
        """Return whether its status says anything about the tool, unlike `skipped` and `error`."""
        return self.status not in UNMEASURED

    @property
    def failed(self) -> bool:
        """Return whether it was measured and did not pass."""
        return self.measured and self.status != "pass"

    @property
    def latest_status(self) -> Status:
        """Return the status that the latest run gave it. A missed cell holds an earlier run's."""
        if not self.missed:
            return self.status
        return "error" if self.missed.startswith("error:") else "skipped"

    @property
    def logs(self) -> tuple[str, ...]:
        """Return the paths of its logs, the quantizer's and those of disagreeing cells included."""
        own = filter(None, (self.log, self.prepared_by.log if self.prepared_by else None))
        return (*own, *(log for other in self.disagreeing for log in other.logs))
