// How a cell looks, and what its panel says.

const LOOKS = {
  ran: {
    tone: "good",
    symbol: "✓",
    word: "ran",
    detail: "checked",
    meaning: "It ran, and its numbers were right.",
  },
  "ran?": {
    tone: "unsure",
    symbol: "▸",
    word: "ran?",
    detail: "unchecked",
    meaning: "It ran, and its numbers could not be checked.",
  },
  warn: {
    tone: "doubt",
    symbol: "≈",
    word: "warn",
    detail: "ran",
    meaning: "It ran, with a warning.",
  },
  "built?": {
    tone: "doubt",
    symbol: "◇",
    word: "built?",
    detail: "warning",
    meaning: "It built, with a warning, and was not run.",
  },
  built: {
    tone: "built",
    symbol: "◆",
    word: "built",
    detail: "not run",
    meaning: "It built, and was not run.",
  },
  fail: {
    tone: "bad",
    symbol: "✕",
    word: "fail",
    meaning: "The tool refused the model, or computed wrong numbers.",
  },
  crash: { tone: "worse", symbol: "↯", word: "crash", meaning: "The tool's process died." },
  timeout: { tone: "bad", symbol: "◔", word: "timeout", meaning: "The tool went past the time limit." },
  oom: { tone: "bad", symbol: "■", word: "oom", meaning: "The tool ran out of memory." },
  error: {
    tone: "fault",
    symbol: "!",
    word: "error",
    detail: "no verdict",
    meaning: "A fault of the host or the input. It says nothing of the tool.",
  },
  skip: {
    tone: "none",
    symbol: "–",
    word: "skip",
    meaning: "It could not run here. That says nothing of the model.",
  },
  fails: {
    tone: "documented.grave",
    symbol: "§",
    word: "fails",
    detail: "documented",
    meaning: "Not measured. The documentation predicts that the model fails.",
  },
  risky: {
    tone: "documented.grave",
    symbol: "§",
    word: "risky",
    detail: "documented",
    meaning: "Not measured. The documentation names something that may stand in the way.",
  },
  "no-obstacle": {
    tone: "documented",
    symbol: "§",
    word: "no obstacle",
    detail: "documented",
    meaning: "Not measured. The documentation names no obstacle, which is not a pass.",
  },
  simulated: {
    tone: "documented.grave",
    symbol: "≈",
    word: "risky",
    detail: "simulated",
    meaning: "Not measured. A simulation of the GPU's half precision puts the numbers in doubt.",
  },
};
const MEASURED = ["ran", "ran?", "warn", "built", "built?", "fail", "crash", "timeout", "oom"];
const STAGES = {
  quantize: "ModelOpt did not make the model, so it never reached this column's tool.",
  parse: "The tool was reading the model.",
  build: "The tool was building its engine, or converting the model.",
  run: "The tool was running the model, or its numbers were wrong.",
};
const CHANGES = {
  regressed: ["▼", "Regressed"],
  "not-measured": ["?", "No longer measured"],
  flaky: ["~", "Flaky"],
  changed: ["≠", "Fails for another cause"],
  slower: ["↑", "Slower"],
  accuracy: ["±", "Accuracy moved"],
  fixed: ["▲", "Fixed"],
  faster: ["↓", "Faster"],
  new: ["+", "New"],
  renamed: ["→", "Renamed"],
  removed: ["−", "Removed"],
  outdated: ["↺", "Outdated"],
  "newer-regressed": ["▽", "Regressed in a newer release"],
  "newer-changed": ["»", "Differs in a newer release"],
};

// Returns a cell's name in LOOKS, given the word that the terminal's table has for it.
function lookOf(word, { documented, warning }) {
  if (word !== "skip") return word;
  // A simulated fault goes before any prediction but a failure.
  if (warning && documented?.verdict !== "fails") return "simulated";
  return documented ? documented.verdict.replace("known-", "") : word;
}

const detailOf = ({ outdated, word, stage }) =>
  outdated?.length ? "outdated" : (LOOKS[word].detail ?? (stage && `at ${stage}`));
const markOf = (cell) =>
  mark({ ...LOOKS[cell.word], ...(cell.outdated?.length && { tone: "none" }) }, detailOf(cell));

const NEWER = { regressed: "newer-regressed" };
function kindsOf({ changes, missed, flaky, outdated }) {
  const kinds = changes.map(({ kind, against }) => (against ? (NEWER[kind] ?? "newer-changed") : kind));
  if (missed && !kinds.includes("not-measured")) kinds.push("not-measured");
  if (flaky && !kinds.includes("flaky")) kinds.push("flaky");
  if (outdated.length > 0) kinds.push("outdated");
  return kinds;
}

const badge = (kind) =>
  h(
    `span.badge.${kind}`,
    { role: "img", title: CHANGES[kind][1], ariaLabel: CHANGES[kind][1] },
    CHANGES[kind][0],
  );
const versionsOf = (used) =>
  Object.entries(used.versions)
    .map((pair) => pair.join(" "))
    .join(", ");
const figure = (number) => (number == null ? null : String(Number(number.toPrecision(3))));

function transition({ kind, before, after, ratio }) {
  if (ratio) return h("span.transition", `${ratio.toFixed(2)}× as long`);
  const side = (cell) => {
    if (!cell) return h("span.quiet", "no cell");
    // It holds the verdict of an earlier run.
    if (cell === after && cell.missed) return h("span.quiet", "not run");
    const error = kind === "accuracy" && cell.accuracy && `error ${figure(cell.accuracy.error)}`;
    return error ? mark(LOOKS[cell.word], error) : markOf(cell);
  };
  return h(
    "span.transition",
    side(before),
    h("span", { role: "img", ariaLabel: "became" }, "→"),
    side(after),
  );
}

function causeSections({ cause }) {
  const untold = cause.fixed_in && !cause.remedy.includes(cause.fixed_in);
  return [
    section(
      "Cause",
      h("p", prose(cause.explanation)),
      h(
        "p.quiet",
        h("a", { href: fragment({ cause: cause.id }), title: "Show every cell with this cause" }, cause.id),
        ` · ${cause.group}`,
      ),
    ),
    section(
      "Remedy",
      h("p.remedy", prose(cause.remedy), untold && ` Fixed in ${cause.fixed_in}.`),
      sources(cause.sources),
    ),
  ];
}

function predictionSection({ documented }) {
  const obstacles = documented.findings.map((finding) =>
    h(
      "div.item",
      h("p", h("b", `${finding.verdict === "fails" ? "Fails" : "Risky"}: `), prose(finding.message)),
      finding.node && h("p.quiet", `${counted(finding.count, "node")}, such as `, h("code", finding.node)),
      sources(finding.sources),
    ),
  );
  const none = h("p", "The documents name no obstacle. That is not a pass.");
  return h(
    "section.paper",
    h("h3", `Documented for ${documented.tool} ${documented.version}, not measured`),
    obstacles.length ? obstacles : none,
  );
}

function accuracySection({ accuracy }) {
  return section(
    "Accuracy",
    terms([
      [
        "Error",
        `${figure(accuracy.error)} (warns above ${figure(accuracy.warn_above)}, fails above ${figure(accuracy.fail_above)})`,
      ],
      ["Worst output", h("code", accuracy.output)],
      ["Against", accuracy.against],
      ["Quantizer's error", figure(accuracy.quantizer_error)],
      ["Runtime's error", figure(accuracy.runtime_error)],
    ]),
  );
}

let figures = null;

// Each metric of a cell, with a bar for each release of its family whose value can be compared with it.
function figureSections(cell) {
  figures ??= Object.entries(data("figures"));
  const family = [...cell.row.cells.values()]
    .filter(({ column }) => column.family === cell.column.family && column.group === cell.column.group)
    .sort((a, b) => a.column.index - b.column.index);
  const sections = figures.map(([title, values]) => {
    if (!(cell.index in values)) return null;
    const [, text, setting] = values[cell.index];
    const peers = family.filter(({ index }) => values[index]?.[2] === setting);
    if (peers.length === 1) return section(title, h("p", text));
    const most = Math.max(...peers.map(({ index }) => values[index][0]));
    const line = (peer) => {
      const [value, label] = values[peer.index];
      const bar = h("span.bar");
      bar.style.width = `${(100 * value) / most}%`;
      return h(
        "li",
        { ariaCurrent: peer === cell },
        h("span", peer.column.environment),
        " ",
        bar,
        h("span", label),
      );
    };
    return section(title, h("ul.plot", peers.map(line)));
  });
  const timed = figures.filter(([, values]) => cell.index in values).length > 1;
  return [
    sections,
    timed && h("p.quiet", prose("These are single measurements: `trtmatrix diff` times two releases again.")),
  ];
}

function originSections(cell) {
  const { host, prepared_by: preparer } = cell;
  const used = (each) => [
    ["Versions", versionsOf(each)],
    ["Lock", each.lock && h("code", each.lock.slice(0, 12))],
    ["Substitutions", each.substitutions.join("; ")],
  ];
  const machine = (each) =>
    each && joined([each.os, each.machine, each.cpu, each.l4t && `L4T ${each.l4t}`], ", ");
  const measured = !["skipped", "error"].includes(cell.status);
  // After a failed `quantize` the host is the quantizer's, and the target did nothing.
  const unreached = cell.stage === "quantize";
  const title = measured ? "Measured on" : "Environment";
  return [
    section(
      unreached ? `${title} ${cell.row.quantizer}` : title,
      terms([
        ...used((unreached && preparer) || cell),
        ["Image", cell.image],
        ["Host", machine(host)],
        [
          "GPU",
          host &&
            (joined(
              [
                host.module ?? host.gpu,
                host.capability && `capability ${host.capability}`,
                host.driver && `driver ${host.driver}`,
              ],
              ", ",
            ) ||
              "none"),
        ],
        [
          "Date",
          cell.date &&
            joined([cell.date.replace("T", " ").replace("Z", " UTC"), cell.cached && "from the cache"], ", "),
        ],
        ["Kept", cell.kept.join(", ")],
      ]),
    ),
    preparer &&
      !unreached &&
      section(
        `${cell.row.quantizer ? "Quantized" : "Converted"} by ${preparer.environment}`,
        terms([...used(preparer), ["Host", machine(preparer.host)]]),
      ),
  ];
}

let logs = null;

function logSection(title, name) {
  logs ??= new Map(Object.entries(data("logs")));
  if (!logs.has(name)) return section(title, h("p.quiet", "The folder does not have this log."));
  const text = logs.get(name).replace(/\x1b\[[0-9;]*[A-Za-z]/g, "");
  return section(title, h("pre.log", { tabIndex: 0 }, text), h("p", h("a", { href: name }, "The whole log")));
}

function meaningOf({ word, stage, accuracy, row }) {
  if (stage === "quantize") return `It ended in ${row.quantizer}, and never reached this target.`;
  if (word !== "fail") return LOOKS[word].meaning;
  return accuracy
    ? "It ran, and its numbers were wrong."
    : `The tool could not ${stage ?? "take"} the model.`;
}

function cellDetails(cell) {
  const { row, column } = cell;
  const said = cell.message;
  const unknown = !cell.cause && ["fail", "crash", "timeout", "oom"].includes(cell.word);
  const preparerLog = cell.prepared_by?.log !== cell.log && cell.prepared_by?.log;
  return {
    row,
    column,
    title: [
      row.scenario,
      h(
        "small",
        joined(
          [
            `${column.group} in ${column.environment}`,
            column.gpu,
            row.device,
            row.quantizer && `quantized by ${row.quantizer}`,
          ],
          " · ",
        ),
      ),
    ],
    body: [
      h("p.verdict", markOf(cell), h("span", meaningOf(cell))),
      cell.outdated.length > 0 &&
        h(
          "p.verdict",
          badge("outdated"),
          h(
            "span",
            `It was measured on ${cell.outdated.map((name) => table.outdated[name]).join(" and ")}. Run it again.`,
          ),
        ),
      cell.missed &&
        h(
          "p.verdict",
          badge("not-measured"),
          h("span", `This is an earlier verdict. The latest run did not measure it: ${cell.missed}`),
        ),
      cell.flaky &&
        h(
          "p.verdict",
          badge("flaky"),
          h("span", "Flaky: measured again on the same inputs, it gave another verdict."),
        ),
      said && (cell.status === "skipped" ? h("p", "Skipped: ", prose(said)) : h("pre", said)),
      cell.warning && h("pre", cell.warning),
      terms([
        ["Operator", cell.operator],
        ["Node", cell.node && h("code", cell.node)],
      ]),
      cell.changes.map((change) =>
        section(
          joined([CHANGES[change.kind][1], change.against], " against "),
          h("p", transition(change)),
          change.note && h("p", change.note),
          change.before?.message && [h("p.quiet", "Before:"), h("pre", change.before.message)],
        ),
      ),
      cell.cause && causeSections(cell),
      unknown && section("Cause", h("p.quiet", "The catalogue does not know this failure.")),
      cell.documented && predictionSection(cell),
      cell.accuracy && accuracySection(cell),
      figureSections(cell),
      section("Notes", bullets(cell.notes.map(prose))),
      cell.command && section("Repeat it", command(cell.command)),
      originSections(cell),
      cell.log && logSection("Log", cell.log),
      preparerLog && logSection(`Log of ${cell.prepared_by.environment}`, preparerLog),
    ],
  };
}

function keyDetails() {
  const looks = (words) => terms(words.map((word) => [mark(LOOKS[word]), LOOKS[word].meaning]));
  return [
    section("Measured", looks(MEASURED)),
    section(
      "Where it ended",
      terms(Object.entries(STAGES).map(([stage, meaning]) => [mark(LOOKS.fail, `at ${stage}`), meaning])),
    ),
    section("Not measured", looks(Object.keys(LOOKS).filter((word) => !MEASURED.includes(word)))),
    section(
      "Other cells",
      terms([
        [
          h("div.faded", mark(LOOKS.built)),
          "Faded: the filters did not find it. It stays so that no release is missing.",
        ],
        [markOf({ word: "built", outdated: ["model"] }), "Measured on another model, options or version."],
        ["Empty", "It is not in the matrix."],
      ]),
      h("p", "A TensorRT-RTX result says nothing about classic TensorRT or a Jetson."),
    ),
    section("Changes", terms(Object.entries(CHANGES).map(([kind, [, title]]) => [badge(kind), title]))),
  ];
}

function changesDetails({ changes, faults, newer }, linkTo) {
  const MOST = 200;
  const item = (change) => {
    const name = joined([change.scenario, change.quantizer, change.device], " · ");
    const where = h("small", joined([change.environment, change.tool, change.provider, change.gpu], " · "));
    const href = linkTo(change);
    return h(
      "li",
      h("span", href ? h("a", { href }, name) : name, where, change.note && h("small", change.note)),
      transition(change),
    );
  };
  const sections = (found, filterable) =>
    Object.entries(CHANGES).map(([kind, [, title]]) => {
      const own = found.filter((change) => change.kind === kind);
      const rest = `and ${own.length - MOST} more`;
      const more = own.length > MOST && h("p", filterable ? h("a", { href: `#change=${kind}` }, rest) : rest);
      const list = h("ul.changes", own.slice(0, MOST).map(item));
      return own.length > 0 && section([badge(kind), ` ${title} (${own.length})`], list, more);
    });
  const release = ({ name, against, problem, changes: own }) =>
    h(
      "section.release",
      h("h3", problem ? `${name} was not measured` : `${name} against ${against}`),
      problem ? h("pre", problem) : own.length ? sections(own, false) : h("p", "No change."),
    );
  return {
    title: "What changed",
    body: [
      section(
        `Jobs that failed (${faults.length})`,
        bullets(faults.map(({ job, message }) => [h("b", job), `: ${message}`])),
      ),
      changes.length ? sections(changes, true) : h("p", "No cell of the matrix changed."),
      newer.length > 0 &&
        section(
          "Releases newer than the matrix",
          h("p.quiet", "What they break does not fail the nightly."),
          newer.map(release),
        ),
    ],
  };
}
