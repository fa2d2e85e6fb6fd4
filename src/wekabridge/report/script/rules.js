// The rules, as columns. Python ships their counts, and the measures are derived when they are first needed.

import { MEASURES } from "report/measures";

const TYPES = { uint32: Uint32Array, float64: Float64Array };
const OTHER = "other_"; // starts the counts and measures of a comparison's second group

async function unpacked({ type, data }) {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new TYPES[type](await new Response(stream).arrayBuffer());
}

export async function loadRules(content) {
  const arrays = await Promise.all(
    Object.entries(content.arrays).map(async ([name, own]) => [name, await unpacked(own)]),
  );
  return new Rules(content, new Map(arrays));
}

class Rules {
  #columns;
  #orders = new Map();

  constructor(content, arrays) {
    Object.assign(this, content);
    this.#columns = arrays;
    this.measures = content.measures.filter((key) => key in MEASURES || key === "size" || arrays.has(key));
    this.length = arrays.get("left").length;
  }

  has(key) {
    return this.#columns.has(key);
  }

  column(key) {
    if (!this.#columns.has(key)) this.#columns.set(key, this.#derived(key));
    return this.#columns.get(key);
  }

  #derived(key) {
    const values = new Float64Array(this.length);
    if (key === "size") {
      const [starts, left, right] = ["side_starts", "left", "right"].map((name) => this.column(name));
      return values.map(
        (_, row) => starts[left[row] + 1] - starts[left[row]] + starts[right[row] + 1] - starts[right[row]],
      );
    }
    const prefix = key.startsWith(OTHER) ? OTHER : "";
    const { of } = MEASURES[key.slice(prefix.length)];
    const [a, b, ab, n] = ["a", "b", "ab", "n"].map((name) => this.column(prefix + name));
    // A line that could not be read has no baskets.
    for (let row = 0; row < this.length; row++) values[row] = n[row] ? of(a[row], b[row], ab[row], n[row]) : Number.NaN;
    return values;
  }

  /** What a column is called and how it is spelled, whether it is a measure or was shipped. */
  describe(key) {
    return { ...MEASURES[key.replace(OTHER, "")], ...this.described[key] };
  }

  /** All rows. Ties keep their order, and blanks go last. */
  order(key, ascending) {
    const name = `${key} ${ascending}`;
    if (!this.#orders.has(name)) {
      const rows = new Uint32Array(this.length).map((_, row) => row);
      if (key) {
        const limit = Number.MAX_VALUE;
        const ranks = Float64Array.from(this.column(key), (value) =>
          Number.isNaN(value) ? limit : Math.max(-limit / 2, Math.min(ascending ? value : -value, limit / 2)),
        );
        rows.sort((first, second) => ranks[first] - ranks[second] || first - second);
      }
      this.#orders.set(name, rows);
    }
    return this.#orders.get(name);
  }

  itemsOf(side) {
    const starts = this.column("side_starts");
    return this.column("side_items").subarray(starts[side], starts[side + 1]);
  }

  namesOf(side) {
    return Array.from(this.itemsOf(side), (item) => this.items[item]);
  }

  counts(row, prefix = "") {
    return Object.fromEntries(["a", "b", "ab", "n"].map((name) => [name, this.column(prefix + name)[row]]));
  }

  /** The text of a column whose values point into a list. */
  label(key, row) {
    return this.labels[key][this.column(key)[row]];
  }

  /** One rule, as the dialog and the plots take it. */
  at(row) {
    const tables = this.has(`${OTHER}n`)
      ? [
          { name: this.label("group", row), ...this.counts(row) },
          { name: this.label("other_group", row), ...this.counts(row, OTHER) },
        ]
      : [this.counts(row)];
    const [left, right] = ["left", "right"].map((side) => this.namesOf(this.column(side)[row]));
    return { row, left, right, tables, remarks: this.remarks[row] ?? [] };
  }
}
