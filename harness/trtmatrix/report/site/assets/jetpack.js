// What each JetPack holds and takes. All of it is documented, and none of it measured.

const stacks = data("stacks").map((stack) => ({
  ...stack,
  text: JSON.stringify([stack.title, Object.values(stack.values)]).toLowerCase(),
}));
const LABELS = {
  l4t: "L4T",
  tensorrt: "TensorRT",
  cuda: "CUDA",
  cudnn: "cuDNN",
  python: "Python",
  ubuntu: "Ubuntu",
  boards: "Boards",
  earlier_tensorrt: "Earlier TensorRT",
  tensorrt_upgrades: "Later TensorRT",
  cuda_upgrades: "Later CUDA",
  onnxruntime_builds: "ONNX Runtime (GPU)",
  image: "Image",
};
const boardsOf = ({ modules }) => modules.length > 0 && `(${modules.join(", ")})`;

function valueOf(stack, name) {
  const upgrades = stack.upgrades.map((upgrade) => joined([upgrade.tensorrt, boardsOf(upgrade)]));
  return [name === "tensorrt_upgrades" ? upgrades : (stack.values[name] ?? [])].flat().join(", ");
}

const column = (group, name, width) => ({ name, width, groups: [group], head: h("b.left", LABELS[name]) });
const columns = [
  ...Object.entries({ tensorrt: 6.25, cuda: 4, cudnn: 6, python: 4.75, ubuntu: 4.75, l4t: 7.75 }).map(
    (each) => column("Ships with", ...each),
  ),
  column("Runs on", "boards", 14.5),
  ...Object.entries({ tensorrt_upgrades: 14, cuda_upgrades: 7, onnxruntime_builds: 11 }).map((each) =>
    column("Also takes", ...each),
  ),
];
const boards = [...new Set(stacks.flatMap((stack) => stack.values.boards ?? []))].sort();

document.body.style.setProperty("--longest", "9.5rem");
browse({
  corner: "Release",
  hint: "Search, such as orin 10.3",
  summary: [h("b", "What each JetPack holds"), ". Documented, not measured: open a release for its sources."],
  key: h(
    "p",
    "An empty cell is one of which the sources say nothing. An unverified release has no source that confirms all of it.",
  ),
  selects: [{ name: "board", all: "All boards", options: boards.map((name) => [name, name]) }],
  filter(state, words) {
    const board = state.get("board");
    const rows = stacks.filter(
      (stack) =>
        (!board || stack.values.boards?.includes(board)) && words.every((word) => stack.text.includes(word)),
    );
    return { rows, columns, count: counted(rows.length, "release") };
  },
  head: (stack) => h("th", h("b", stack.title), !stack.verified && [" ", h("small", "unverified")]),
  cell: (stack, { name }) => h("td.words", { title: valueOf(stack, name) }, h("span", valueOf(stack, name))),
  opening: ["jetpack"],
  locate: (stack) => ({ jetpack: stack.version }),
  details(state) {
    const stack = stacks.find((each) => each.version === state.get("jetpack"));
    if (!stack) return null;
    const facts = terms(
      Object.keys(stack.values).map((name) => [LABELS[name] ?? name, valueOf(stack, name)]),
    );
    const asked = `jetpack=${stack.version}`;
    return {
      row: stack,
      title: stack.title,
      body: [
        h(
          "section.paper",
          h("h3", `Documented${stack.verified ? "" : " but unverified"}, not measured`),
          facts,
        ),
        section(
          "Later builds of TensorRT",
          bullets(
            stack.upgrades.map((each) =>
              joined([
                `${each.tensorrt}:`,
                each.package,
                each.cuda && `with CUDA ${each.cuda}`,
                boardsOf(each),
              ]),
            ),
          ),
        ),
        section(
          "Ask about your own stack",
          command(`trtmatrix lookup ${asked.includes(" ") ? `"${asked}"` : asked}`),
        ),
        section("Sources", sources(stack.sources)),
      ],
    };
  },
});
