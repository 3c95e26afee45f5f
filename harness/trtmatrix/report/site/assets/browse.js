// What the pages share: search and filters above a grid, and a panel beside it, all driven by the address.
//
// A page gives:
//   corner, hint, summary, key   its words
//   selects                      [{name, all, options: [[value, label]]}]
//   toggles                      [{name, value, content, title}]; several of one name add up
//   filter(state, words)         -> {rows, columns, count}
//   head, cell                   see grid.js
//   opening                      the address's names for what is open
//   locate(row, column)          -> their values, or null where there is nothing to open
//   details(state)               -> {title, body, row, column}, or null

function browse(page) {
  const search = byId("search");
  const panel = byId("panel");
  const selects = (page.selects ?? []).filter(({ options }) => options.length > 1);
  const toggles = page.toggles ?? [];
  const filters = [...new Set(["q", ...[...(page.selects ?? []), ...toggles].map(({ name }) => name)])];
  const opening = ["panel", ...page.opening];
  const without = (names) => Object.fromEntries(names.map((name) => [name, null]));
  const chosen = (state, name) => state.get(name)?.split(",") ?? [];
  const open = (values) => address.go({ ...without(opening), ...values });
  const grid = makeGrid(page.corner, page, (row, column) => {
    const values = page.locate(row, column);
    if (!values) return;
    open(values);
    panel.focus();
  });
  const shown = {};
  let typing = false;
  let opener = null;

  byId("summary").append(h("span", page.summary));
  search.placeholder = page.hint;
  search.oninput = () => {
    // A search is one step of the history, however many keys it took.
    address.go({ q: search.value }, { replace: typing });
    typing = true;
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    byId("grid").focus();
  };
  for (const select of selects) {
    const options = [["", select.all], ...select.options].map(([value, label]) =>
      h("option", { value }, label),
    );
    select.element = h("select", { ariaLabel: select.name, name: select.name }, options);
    select.element.onchange = () => address.go({ [select.name]: select.element.value });
    byId("filters").append(select.element);
  }
  for (const toggle of toggles) {
    toggle.element = h("button", { type: "button", title: toggle.title }, toggle.content);
    toggle.element.onclick = () => {
      const values = new Set(chosen(address.read(), toggle.name));
      if (!values.delete(toggle.value)) values.add(toggle.value);
      address.go({ [toggle.name]: [...values].join(",") });
    };
    byId("toggles").append(toggle.element);
  }
  byId("clear").onclick = () => {
    address.go(without(filters));
    byId("grid").focus();
  };
  byId("help").onclick = () => open({ panel: "key" });
  byId("close").onclick = () => open({});
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !panel.hidden) open({});
    else if (event.key === "/" && event.target !== search) (search.select(), search.focus());
    else return;
    event.preventDefault();
  });

  function showRows(state) {
    const words = (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const { rows, columns, count } = page.filter(
      { get: (name) => state.get(name), all: (name) => chosen(state, name) },
      words,
    );
    grid.show(rows, columns);
    byId("count").textContent = count;
    byId("clear").hidden = !filters.some((name) => state.has(name));
    search.value = state.get("q") ?? "";
    for (const { element, name } of selects) element.value = state.get(name) ?? "";
    for (const { element, name, value } of toggles) element.ariaPressed = chosen(state, name).includes(value);
  }

  function key() {
    const keys = [
      ["/", "Search"],
      ["Arrows", "Move in the table; Home, End, Page Up and Page Down go further"],
      ["Enter", "Open the cell"],
      ["Esc", "Close this panel"],
    ];
    return {
      title: "Key",
      body: [page.key, section("Keyboard", terms(keys.map(([name, text]) => [h("kbd", name), text])))],
    };
  }

  function showPanel(state) {
    const asked = opening.some((name) => state.has(name));
    const missing = {
      title: "Not here",
      body: h("p", "The address names something that this page does not have."),
    };
    const details = asked ? ((state.get("panel") === "key" ? key() : page.details(state)) ?? missing) : null;
    const active = document.activeElement;
    if (details && !panel.contains(active)) opener = active;
    panel.hidden = !details;
    byId("panel-title").replaceChildren(h("span", details?.title));
    byId("panel-body").replaceChildren(h("div", details?.body));
    panel.scrollTop = 0;
    if (details) panel.focus();
    else if (panel.contains(active)) (opener?.matches("a, button") ? opener : byId("grid")).focus();
    return details;
  }

  let details = null;
  address.listeners.push((state) => {
    const [filtered, opened] = [filters, opening].map((names) =>
      JSON.stringify(names.map((name) => state.get(name))),
    );
    typing = false;
    if (filtered !== shown.filtered) showRows(state);
    if (opened !== shown.opened) details = showPanel(state);
    grid.select(details?.row, details?.column);
    Object.assign(shown, { filtered, opened });
  });
  address.announce();
}
