// The whole selection as CSV, in the form of saved rules. A set is a JSON array, which no spreadsheet runs as a formula.

import { byId, element } from "report/dom";
import { probability } from "report/formats";
import { shownColumns } from "report/table";

const COUNTS = { antecedent_count: "a", consequent_count: "b", baskets: "n" };

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

function number(value) {
  if (Number.isNaN(value)) return "";
  return Number.isFinite(value) ? String(value) : `${value < 0 ? "-" : ""}inf`;
}

function csvLines(selection) {
  const { rules, rows } = selection;
  const sets = new Map();
  const setOf = (side) => {
    if (!sets.has(side)) sets.set(side, quoted(JSON.stringify(rules.namesOf(side))));
    return sets.get(side);
  };
  const columns = new Map([
    ["antecedents", (row) => setOf(rules.column("left")[row])],
    ["consequents", (row) => setOf(rules.column("right")[row])],
  ]);
  const add = (name, key) => {
    const values = rules.column(key);
    const isLogarithm = rules.describe(key).format === "probability";
    const spell = (value) => (!isLogarithm ? number(value) : value < -300 ? probability(value) : number(10 ** value));
    const text = (row) => quoted(rules.label(key, row).replace(/^[=+\-@\t\r]/, "'$&"));
    columns.set(name, rules.labels[key] ? text : (row) => spell(values[row]));
  };
  const shown = shownColumns(selection).flatMap(({ key, beside }) => (beside ? [key, beside] : [key]));
  for (const key of ["support", "count", ...shown, ...rules.leading.map((each) => each.key)]) add(key, key);
  for (const [name, key] of Object.entries(COUNTS)) add(name, key);
  const cells = [...columns.values()];
  return [
    `\ufeff${[...columns.keys()].join(",")}\n`,
    ...Array.from(rows, (row) => `${cells.map((cell) => cell(row)).join(",")}\n`),
  ];
}

export function setUpDownload(selection) {
  byId("download").addEventListener("click", () => {
    const href = URL.createObjectURL(new Blob([csvLines(selection).join("")], { type: "text/csv" }));
    element("a", { href, download: "rules.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}
