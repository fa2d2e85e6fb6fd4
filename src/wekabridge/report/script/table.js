// The selected rules, a page at a time.

import { showRule } from "report/detail";
import { button, byId, element, ruleBoxes } from "report/dom";
import { plural, spelled, whole } from "report/formats";
import { PLACES } from "report/selection";

const PAGE_ROWS = innerWidth > 700 ? 20 : 10;
const PRINTED_ROWS = 500;

/** The usual columns, and any other that the selection is sorted or bounded by. */
export function shownColumns({ rules, state }) {
  const known = rules.columns.flatMap(({ key, beside }) => [key, beside]);
  const further = [...new Set([...Object.keys(state.bounds), state.sort])].filter((key) => key && !known.includes(key));
  return [...rules.columns, ...further.map((key) => ({ key }))];
}

export function setUpTable(selection) {
  const lastPage = () => Math.max(Math.ceil(selection.rows.length / PAGE_ROWS) - 1, 0);
  const page = () => Math.min(selection.state.page, lastPage());
  const drawPage = () => {
    draw(selection, page() * PAGE_ROWS, PAGE_ROWS);
    byId("previous").disabled = page() === 0;
    byId("next").disabled = page() === lastPage();
  };
  byId("previous").addEventListener("click", () => selection.change({ page: page() - 1 }));
  byId("next").addEventListener("click", () => selection.change({ page: page() + 1 }));
  addEventListener("beforeprint", () => draw(selection, 0, PRINTED_ROWS));
  addEventListener("afterprint", drawPage);
  selection.onChange(drawPage);
}

function draw(selection, first, most) {
  const { rules, rows } = selection;
  const columns = shownColumns(selection);
  const shown = rows.subarray(first, first + most);
  const focused = document.activeElement?.dataset.sort;
  const labels = rules.leading.map(({ title }) => element("th", { scope: "col", class: "words" }, title));
  const headings = columns.map((column) => heading(selection, column));
  byId("rules").tHead.replaceChildren(
    element("tr", {}, ...labels, element("th", { scope: "col", class: "words" }, "Rule"), ...headings),
  );
  byId("rules").tBodies[0].replaceChildren(...Array.from(shown, (row) => line(rules, columns, row)));
  if (focused) document.querySelector(`[data-sort="${focused}"]`)?.focus();
  byId("summary").textContent = summary(selection);
  byId("range").textContent = shown.length
    ? `Rows ${whole(first + 1)} to ${whole(first + shown.length)} of ${whole(rows.length)}`
    : "Nothing passes all of that. Loosen a bound or remove an item.";
  byId("legend").replaceChildren(
    ...columns.map(({ key }) => {
      const { title, help } = rules.describe(key);
      return element("div", {}, element("dt", {}, title), element("dd", {}, help));
    }),
  );
}

function summary(selection) {
  const { rules, rows, state } = selection;
  const bounds = Object.entries(state.bounds).flatMap(([key, ends]) =>
    ends.flatMap((text, at) => {
      const { title, isShare } = rules.describe(key);
      const limit = selection.limit(key, text);
      const understood = isShare ? `${Number((100 * limit).toPrecision(12))}%` : text;
      return Number.isNaN(limit) ? [] : [`${title} ${"≥≤"[at]} ${understood}`];
    }),
  );
  const conditions = [
    ...state.items.map(([place, name]) => `“${name}” ${PLACES[place]}`),
    ...bounds,
    ...(state.faultsOnly ? ["disagreements only"] : []),
    ...(state.label ? [state.label] : []),
  ];
  const total = plural(rules.length, rules.noun);
  const count = conditions.length ? `${whole(rows.length)} of ${total}: ${conditions.join(", ")}` : total;
  if (!state.sort) return `${count}, in the order given.`;
  return `${count}. Sorted by ${rules.describe(state.sort).title}, ${state.ascending ? "lowest" : "highest"} first.`;
}

function heading(selection, { key }) {
  const { title, help } = selection.rules.describe(key);
  const { sort, ascending } = selection.state;
  const onclick = () => selection.change({ sort: key, ascending: sort === key && !ascending });
  const order = sort === key && (ascending ? "ascending" : "descending");
  return element("th", { scope: "col", "aria-sort": order }, button({ "data-sort": key, title: help, onclick }, title));
}

function line(rules, columns, row) {
  const rule = rules.at(row);
  const isFault = rules.has("verdict") && rules.column("verdict")[row] >= rules.firstFault;
  const labels = rules.leading.map(({ key }) => {
    const text = rules.labels[key] ? rules.label(key, row) : spelled(rules.column(key)[row], "whole");
    return element("td", { class: `words ${key}` }, text);
  });
  const content = rule.right.length || rule.left.length ? ruleBoxes(rule) : rule.remarks;
  const opener = button({ class: "rule", onclick: () => showRule(rule, rules) }, ...content);
  const cells = columns.map((column) => cell(rules, column, row));
  return element(
    "tr",
    { class: isFault && "fault" },
    ...labels,
    element("td", { class: "words sides" }, opener),
    ...cells,
  );
}

/** `beside` is what the value is set against: another tool's, another group's, or that of other data. */
function cell(rules, { key, beside, differs }, row) {
  const text = (name) => {
    const value = spelled(rules.column(name)[row], rules.describe(name).format);
    const ends =
      rules.has(`${name}_low`) && ["low", "high"].map((end) => spelled(rules.column(`${name}_${end}`)[row], "short"));
    return [value, ends && element("small", {}, ` (${ends.join(" to ")})`)];
  };
  const isWrong = Boolean(differs && rules.column(differs)[row]);
  const [other, interval] = beside ? text(beside) : [];
  const mark = isWrong ? "≠ " : "";
  return element(
    "td",
    { "data-title": rules.describe(key).title, "data-key": key, class: isWrong && "differs" },
    element("span", { class: "own" }, ...text(key)),
    beside && element("span", { class: "beside", title: rules.besideName }, other ? mark + other : "–", interval),
  );
}
