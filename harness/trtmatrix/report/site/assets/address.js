// The page's state is the part of its address after "#", so a link, a reload and the back button restore it.

const address = {
  listeners: [],
  read: () => new URLSearchParams(location.hash.slice(1)),

  with(changes) {
    const state = this.read();
    for (const [name, value] of Object.entries(changes)) {
      if (value) state.set(name, value);
      else state.delete(name);
    }
    return `#${state.toString().replaceAll("%2F", "/").replaceAll("%2C", ",")}`;
  },

  go(changes, { replace = false } = {}) {
    const next = this.with(changes);
    if (next === (location.hash || "#")) return;
    history[replace ? "replaceState" : "pushState"](null, "", next);
    this.announce();
  },

  announce() {
    for (const listener of this.listeners) listener(this.read());
  },
};
addEventListener("hashchange", () => address.announce());
