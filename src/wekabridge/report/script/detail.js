// One rule worked out: its 2x2 table, and each formula with its numbers filled in.

import { button, byId, element, ruleBoxes } from "report/dom";
import { percent, plural, spelled, whole } from "report/formats";
import { filledIn, MEASURES } from "report/measures";

const USUAL = ["support", "confidence", "lift", "leverage", "conviction", "weka_conviction", "mutual_information"];
const FURTHER = Object.keys(MEASURES).filter((name) => MEASURES[name].formula && !USUAL.includes(name));

export function setUpDialog() {
  byId("detail").addEventListener("click", ({ target }) => target === byId("detail") && target.close());
}

export function showRule(rule, rules) {
  const tables = rule.tables.filter(({ n }) => n > 0);
  const text = [`${rule.left.join(", ")} => ${rule.right.join(", ")}`, ...tables.map(asText)].join("\n\n");
  const copy = button({ id: "copy", onclick: () => copyText(text, copy) }, "Copy the working");
  byId("detail-content").replaceChildren(
    element(
      "div",
      { class: "bar" },
      element("h2", { id: "detail-title" }, ...ruleBoxes(rule)),
      button({ onclick: () => byId("detail").close() }, "Close"),
    ),
    ...rule.remarks.map((remark) => element("p", { class: "remark" }, remark)),
    ...worth(rules, rule.row),
    ...tables.flatMap((counts) => working(counts, (name) => asGiven(rules, rule.row, name))),
    ...(tables.length ? [copy] : []),
  );
  byId("detail").showModal();
  byId("detail").scrollTop = 0;
}

function worth(rules, row) {
  if (row === undefined || !rules.has("value")) return [];
  const { title, help, format } = rules.describe("value");
  return [element("p", {}, element("b", {}, `${title}: ${spelled(rules.column("value")[row], format)}. `), help)];
}

function asGiven(rules, row, name) {
  const isGiven = row !== undefined && rules.has(`given_${name}`) && !Number.isNaN(rules.column(`given_${name}`)[row]);
  return isGiven ? `   (${rules.besideName}: ${spelled(rules.column(`given_${name}`)[row], "asGiven")})` : "";
}

const gridOf = ({ a, b, ab, n }) => [
  ["left side", ab, a - ab, a],
  ["not", b - ab, n - a - b + ab, n - a],
  ["total", b, n - b, n],
];
const HEADINGS = ["", "right side", "not", "total"];

const letters = ({ a, b, ab, n }) =>
  `n = ${n} baskets; a = ${a} hold the left side, b = ${b} the right side, ab = ${ab} both.`;

function equation(name, counts) {
  const value = MEASURES[name].of(counts.a, counts.b, counts.ab, counts.n);
  const result = Number.isFinite(value) ? value.toFixed(6) : spelled(value) || "undefined";
  return `${MEASURES[name].formula}\n= ${filledIn(name, counts)}\n= ${result}`;
}

function working(counts, beside) {
  const { a, b, ab, n } = counts;
  const step = (name) =>
    element(
      "div",
      { class: "step", "data-measure": name },
      element("p", {}, element("b", {}, `${MEASURES[name].title}. `), MEASURES[name].help),
      element("pre", {}, equation(name, counts) + beside(name)),
    );
  const lines = gridOf(counts).map(([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((count) => element("td", {}, whole(count)))),
  );
  const headings = element("tr", {}, ...HEADINGS.map((name) => element("th", { scope: "col" }, name)));
  const sentence = a
    ? `Of ${plural(a, "basket")} with the left side, ${whole(ab)} also hold the right: ${percent(ab / a)}, against ${percent(b / n)} of all.`
    : "No basket holds the left side.";
  return [
    ...(counts.name ? [element("h3", {}, counts.name)] : []),
    element("p", {}, sentence),
    element("table", { class: "grid" }, headings, ...lines),
    element("p", { class: "quiet" }, letters(counts)),
    ...USUAL.map(step),
    element("details", {}, element("summary", {}, "Further measures"), ...FURTHER.map(step)),
  ];
}

function asText(counts) {
  const grid = [HEADINGS, ...gridOf(counts)].map(([name, ...cells]) =>
    [name.padEnd(10), ...cells.map((cell) => String(cell).padStart(11))].join(""),
  );
  const steps = USUAL.map((name) => `${MEASURES[name].title} = ${equation(name, counts).replaceAll("\n", "\n    ")}`);
  return [counts.name, grid.join("\n"), letters(counts), ...steps].filter(Boolean).join("\n\n");
}

async function copyText(text, pressed) {
  try {
    await navigator.clipboard.writeText(text);
    pressed.textContent = "Copied";
  } catch {
    // The browser does not let this page write to the clipboard.
    const shown = element("textarea", { readonly: true, rows: 12, "aria-label": "The working" }, text);
    pressed.replaceWith(shown);
    shown.select();
  }
}
