// Left sides by right sides, as a table whose cells are rules.

import { showRule } from "report/detail";
import { button, byId, element, itemBoxes } from "report/dom";
import { spelled } from "report/formats";

const MOST_ROWS = 10;

/** The sides that the most selected rules have, since those fill the most cells. */
function commonest(rows, sides, most) {
  const counts = new Map();
  for (const row of rows) counts.set(sides[row], (counts.get(sides[row]) ?? 0) + 1);
  const frequent = counts.size > 50 * most ? [...counts].filter(([, count]) => count > 1) : [...counts];
  return frequent
    .sort((first, second) => second[1] - first[1])
    .slice(0, most)
    .map(([side]) => side);
}

export function drawMatrix(selection) {
  const { rules } = selection;
  const figure = byId("matrix");
  const [left, right, lift] = ["left", "right", "lift"].map((key) => rules.column(key));
  const across = commonest(selection.rows, right, figure.parentElement.clientWidth < 600 ? 3 : 8);
  const within = selection.rows.filter((row) => across.includes(right[row]) && Number.isFinite(lift[row]));
  const down = commonest(within, left, MOST_ROWS);
  const cells = new Map();
  for (const row of within.filter((row) => down.includes(left[row]))) cells.set(`${left[row]} ${right[row]}`, row);
  const columns = across.filter((side) => down.some((other) => cells.has(`${other} ${side}`)));
  // With one cell in each line it would only repeat the table.
  figure.hidden = columns.length < 2 || down.length < 2 || cells.size <= down.length;
  if (figure.hidden) return;
  const lifts = Array.from(cells.values(), (row) => lift[row]);
  const [least, most] = [Math.min(...lifts), Math.max(...lifts)];
  const cell = (row) => {
    if (row === undefined) return element("td");
    const shade = Math.min(Math.floor((5 * (lift[row] - least)) / (most - least || 1)), 4);
    const onclick = () => showRule(rules.at(row), rules);
    return element("td", {}, button({ class: `shade-${shade}`, onclick }, spelled(lift[row], "short")));
  };
  const heading = (side, scope) => element("th", { scope }, ...itemBoxes(rules.namesOf(side)));
  figure
    .querySelector("table")
    .replaceChildren(
      element("tr", {}, element("td"), ...columns.map((side) => heading(side, "col"))),
      ...down.map((side) =>
        element("tr", {}, heading(side, "row"), ...columns.map((other) => cell(cells.get(`${side} ${other}`)))),
      ),
    );
}
