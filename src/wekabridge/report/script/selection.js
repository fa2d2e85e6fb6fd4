// The one selection that drives the table, the plots and the download. It lives in the address, so it survives a reload.

export const PLACES = {
  either: "on either side",
  left: "on the left",
  right: "on the right",
  neither: "on neither side",
};

export class Selection {
  #listeners = [];

  constructor(rules) {
    this.rules = rules;
    this.read();
  }

  get defaults() {
    return { items: [], bounds: {}, sort: this.rules.sort, ascending: false, faultsOnly: false, label: "", page: 0 };
  }

  /** Anyone can edit an address, so only what this page knows is taken from it. */
  read() {
    let given = {};
    try {
      given = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    } catch {
      // There is no selection in it.
    }
    const isKey = (key) => this.rules.measures.includes(key);
    const items = Array.isArray(given?.items) ? given.items : [];
    const bounds = Object.entries(given?.bounds ?? {}).filter(([key, ends]) => isKey(key) && Array.isArray(ends));
    this.state = {
      items: items.filter((each) => this.rules.items.includes(each?.[1]) && Object.hasOwn(PLACES, each[0])),
      bounds: Object.fromEntries(bounds.map(([key, ends]) => [key, [0, 1].map((at) => String(ends[at] ?? ""))])),
      sort: isKey(given?.sort) || given?.sort === "" ? given.sort : this.rules.sort,
      ascending: given?.ascending === true,
      faultsOnly: given?.faultsOnly === true && this.rules.has("verdict"),
      label: this.rules.labels[this.rules.facet]?.includes(given?.label) ? given.label : "",
      page: Number.isInteger(given?.page) ? Math.max(given.page, 0) : 0,
    };
    this.#select();
  }

  onChange(listener) {
    this.#listeners.push(listener);
    listener(true);
  }

  change(changes) {
    this.state = { ...this.state, page: 0, ...changes };
    const differing = Object.entries(this.state).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(this.defaults[name]),
    );
    const hash = differing.length ? encodeURIComponent(JSON.stringify(Object.fromEntries(differing))) : "";
    history.replaceState(null, "", `#${hash}`);
    const areOtherRows = Object.keys(changes).some((name) => name !== "page");
    if (areOtherRows) this.#select();
    for (const listener of this.#listeners) listener(areOtherRows);
  }

  pick(place, name) {
    this.change({ items: [...this.state.items.filter(([, own]) => own !== name), [place, name]] });
  }

  /** The number that a typed bound stands for, or NaN. Of a share, 50 can only mean 50%. */
  limit(key, text) {
    const { isShare, format } = this.rules.describe(key);
    const spelling = text.trim().replace(/%$/, "");
    const isGrouped = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(spelling);
    const value = spelling ? Number(spelling.replaceAll(",", isGrouped ? "" : ".")) : Number.NaN;
    if (format === "probability") return value < 0 ? Number.NaN : Math.log10(value);
    return text.trim().endsWith("%") || (isShare && value > 1) ? Number((value / 100).toPrecision(15)) : value;
  }

  #select() {
    const { rules, state } = this;
    const kept = new Uint8Array(rules.length).fill(1);
    const keep = (passes) => {
      for (let row = 0; row < kept.length; row++) kept[row] &= passes(row);
    };
    const [left, right] = [rules.column("left"), rules.column("right")];
    for (const [place, name] of state.items) {
      const holds = this.#sidesWith(rules.items.indexOf(name));
      if (place === "left") keep((row) => holds[left[row]]);
      else if (place === "right") keep((row) => holds[right[row]]);
      else keep((row) => (holds[left[row]] | holds[right[row]]) ^ (place === "neither"));
    }
    for (const [key, ends] of Object.entries(state.bounds)) {
      const [least, most] = ends.map((text) => this.limit(key, text));
      const values = rules.column(key);
      if (!Number.isNaN(least)) keep((row) => values[row] >= least);
      if (!Number.isNaN(most)) keep((row) => values[row] <= most);
    }
    if (state.faultsOnly) keep((row) => rules.column("verdict")[row] >= rules.firstFault);
    if (state.label) keep((row) => rules.label(rules.facet, row) === state.label);
    this.rows = rules.order(state.sort, state.ascending).filter((row) => kept[row]);
  }

  #sidesWith(item) {
    const [starts, items] = [this.rules.column("side_starts"), this.rules.column("side_items")];
    const holds = new Uint8Array(starts.length);
    for (let side = 0; side + 1 < starts.length; side++) {
      for (let at = starts[side]; at < starts[side + 1]; at++) holds[side] |= items[at] === item;
    }
    return holds;
  }
}
