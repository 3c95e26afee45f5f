// Operators against releases. The measured columns and the documented ones never share a look.

const { onnx, read_to: readTo, verdicts, columns: targets, rows } = data("operators");
const LOOKS = {
  works: { tone: "good", symbol: "✓", word: "works" },
  built: { tone: "built", symbol: "◆", word: "built" },
  "needs-constants": { tone: "doubt", symbol: "=", word: "constants" },
  partial: { tone: "doubt", symbol: "◐", word: "partial" },
  refused: { tone: "bad", symbol: "✕", word: "refused" },
  unsupported: { tone: "bad", symbol: "∅", word: "unsupported" },
  wrong: { tone: "worse", symbol: "≠", word: "wrong" },
  crash: { tone: "worse", symbol: "↯", word: "crash" },
  "opset-too-new": { tone: "none", symbol: "»", word: "too new" },
  "not-measured": { tone: "none", symbol: "–", word: "not measured" },
};
const FACTS = {
  kind: "Kind",
  first_release: "First TensorRT",
  removed_in: "Removed in",
  disputed_from: "Disputed from",
  first_jetpack: "First JetPack",
  first_opset: "First opset",
};

const fact = (row, name) => row.documented.find((entry) => name in entry.values)?.values[name];
const paper = (word, detail = "documented") =>
  word && mark({ tone: "documented", symbol: "§", word }, detail);
const versionOf = (target) => target.versions[target.tool] ?? "";

function firstRelease(row) {
  const [first, removed] = [fact(row, "first_release"), fact(row, "removed_in")];
  if (first?.startsWith("none"))
    return mark({ tone: "documented.grave", symbol: "§", word: "unsupported" }, `documented to ${readTo}`);
  return paper(first && removed ? `${first.split(" ")[0]}, gone in ${removed}` : first);
}

const measured = targets.map((target, index) => ({
  ...target,
  index,
  groups: ["Measured", target.group],
  width: 7.5,
  head: [
    h("small", target.environment),
    " ",
    h("b", versionOf(target)),
    (target.device || target.host.gpu) && h("small", joined([target.device, target.host.gpu])),
  ],
}));
const documented = [
  ["First release", firstRelease],
  ["First JetPack", (row) => paper(fact(row, "first_jetpack"))],
  ["Limits", (row) => paper(fact(row, "limits") && counted(fact(row, "limits").length, "limit"))],
].map(([title, draw]) => ({
  groups: ["Documented, not measured", "Classic TensorRT"],
  width: 8.5,
  head: h("b", title),
  draw,
}));

for (const row of rows) {
  const messages = row.measured.flatMap((support) => support.findings.map(({ message }) => message));
  row.text = [row.name, ...(fact(row, "limits") ?? []), ...messages].join("\n").toLowerCase();
}

function supportMark({ verdict, passed, cases, findings }) {
  if (verdict === "wrong" || verdict === "crash") {
    const own = findings.filter((each) => each.verdict === verdict).flatMap((each) => each.cases);
    return mark(LOOKS[verdict], `in ${own.length} of ${cases}`);
  }
  const share = passed === cases || !passed ? counted(cases, "case") : `${passed} of ${cases} pass`;
  return mark(LOOKS[verdict], LOOKS[verdict].tone === "none" ? null : share);
}

function measuredSections(support, column) {
  const findings = support.findings.map(({ verdict, message, cases }) =>
    h(
      "div.item",
      h("p", mark(LOOKS[verdict]), ` ${counted(cases.length, "case")}`),
      message && h("pre", message),
      h("p.quiet.cases", cases.join("\n")),
    ),
  );
  return [
    h("p.verdict", supportMark(support), h("span", verdicts[support.verdict].meaning)),
    terms([["Must be constant", support.needs.join(", ")]]),
    section(`The cases of onnx ${onnx}`, findings),
    section(
      "Measured on",
      terms([
        [
          "Versions",
          Object.entries(column.versions)
            .map((pair) => pair.join(" "))
            .join(", "),
        ],
        [
          "Host",
          joined([column.host.os, column.host.machine, column.host.cpu, column.host.gpu ?? "no GPU"], ", "),
        ],
        ["Date", column.date],
      ]),
    ),
  ];
}

const documentedSections = (row) =>
  row.documented.map(({ values, sources: list, verified }) =>
    h(
      "section.paper",
      h("h3", `Documented for classic TensorRT${verified ? "" : " but unverified"}, not measured`),
      terms(Object.entries(FACTS).map(([name, label]) => [label, values[name]])),
      bullets(values.limits ?? []),
      sources(list),
    ),
  );

const present = new Set(rows.flatMap((row) => row.measured.map((support) => support.verdict)));
document.body.style.setProperty("--longest", "14.5rem");
browse({
  corner: "Operator",
  hint: "Search operators, limits, messages",
  summary: [
    h("b", counted(rows.length, "operator")),
    targets.length
      ? `. Measured with the cases of onnx ${onnx}. `
      : ". These results have no measurements of operators. ",
    `Documents were read up to TensorRT ${readTo}.`,
  ],
  key: [
    section(
      "Measured",
      terms(Object.entries(verdicts).map(([name, { meaning }]) => [mark(LOOKS[name]), meaning])),
      h(
        "p",
        "A case passes if it works or builds, with constants if need be. A case that is too new for the tool counts neither for the operator nor against it. A TensorRT-RTX result says nothing about classic TensorRT or a Jetson.",
      ),
    ),
    section(
      "Not measured",
      terms([[paper("8.5"), "What NVIDIA's documents say of classic TensorRT. No tool ran."]]),
    ),
  ],
  selects: [
    {
      name: "tool",
      all: "All tools",
      options: [...new Set(targets.map((target) => target.group))].map((name) => [name, name]),
    },
  ],
  toggles: Object.entries(verdicts)
    .filter(([name]) => present.has(name))
    .map(([value, { meaning }]) => ({ name: "verdict", value, title: meaning, content: mark(LOOKS[value]) })),
  filter(state, words) {
    const [tool, wanted] = [state.get("tool"), state.all("verdict")];
    const shown = measured.filter((column) => !tool || column.group === tool);
    const plain = words.join("").replaceAll("_", "");
    const named = (row) => row.name.toLowerCase().replaceAll("_", "");
    // An operator of that name comes before those that only mention it.
    const rank = (row) => (named(row) === plain ? 0 : named(row).includes(plain) ? 1 : 2);
    const kept = rows
      .filter((row) => rank(row) < 2 || words.every((word) => row.text.includes(word)))
      .filter(
        (row) => !wanted.length || shown.some(({ index }) => wanted.includes(row.measured[index]?.verdict)),
      )
      .sort((a, b) => rank(a) - rank(b));
    return { rows: kept, columns: [...shown, ...documented], count: counted(kept.length, "operator") };
  },
  head: (row) =>
    h("th", { title: row.name }, h("b", row.name), fact(row, "kind") && [" ", h("small", "not of ONNX")]),
  cell(row, column) {
    const content = column.draw
      ? column.draw(row)
      : row.measured[column.index] && supportMark(row.measured[column.index]);
    return h(
      "td",
      content ||
        (column.draw ? h("span.unseen", "nothing documented") : h("span.mark.none", h("small", "no cases"))),
    );
  },
  opening: ["op", "on"],
  locate: (row, column) => ({ op: row.name, on: row.measured.length > 0 && column?.id }),
  details(state) {
    const row = rows.find((each) => each.name === state.get("op"));
    if (!row) return null;
    const column = row.measured.length > 0 && measured.find((each) => each.id === state.get("on"));
    return {
      row,
      column: column || undefined,
      title: [
        row.name,
        column && h("small", `${column.group} ${versionOf(column)} in ${column.environment}`),
      ],
      body: [
        column && measuredSections(row.measured[column.index], column),
        row.documented.length
          ? documentedSections(row)
          : h("p.quiet", `The documents of TensorRT up to ${readTo} do not name it.`),
        /^\w+$/.test(row.name) &&
          section("From the command line", command(`trtmatrix lookup op=${row.name}`)),
      ],
    };
  },
});
