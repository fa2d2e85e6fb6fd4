// The first selected rules as a graph, from the items on their left to those on their right.

import { byId } from "report/dom";
import { cut, hoverText, INK, literal, MUTED, plot, SHADES } from "report/plotting";

const MOST_RULES = 12;
const MOST_ITEMS = 16;

/** Each item beside the rules that hold it, so that few lines cross. */
function column(shown, side) {
  const places = new Map();
  shown.forEach((rule, at) => {
    for (const name of rule[side]) places.set(name, [...(places.get(name) ?? []), at]);
  });
  const middle = (name) => places.get(name).reduce((sum, at) => sum + at) / places.get(name).length;
  return [...places.keys()].sort((first, second) => middle(first) - middle(second));
}

const heightOf = (at, count) => (at + 0.5) / count;

export function drawGraph(selection) {
  const { rules } = selection;
  const shown = Array.from(selection.rows.subarray(0, MOST_RULES), (row) => rules.at(row)).filter(
    (rule) => rule.right.length,
  );
  while (shown.length && Math.max(column(shown, "left").length, column(shown, "right").length) > MOST_ITEMS)
    shown.pop();
  const rightOrder = column(shown, "right");
  shown.sort((first, second) => rightOrder.indexOf(first.right[0]) - rightOrder.indexOf(second.right[0]));
  const sides = { left: column(shown, "left"), right: column(shown, "right") };
  const lines = shown.reduce((sum, rule) => sum + rule.left.length + rule.right.length, 0);
  const figure = byId("graph");
  // If no two rules share an item, it would only repeat the table.
  figure.hidden = shown.length < 3 || lines === sides.left.length + sides.right.length;
  if (figure.hidden) return undefined;
  figure.querySelector("p").textContent =
    `The first ${shown.length} rules of the table. Each dot in the middle is a rule.`;
  const target = figure.querySelector(".plot");
  const margin = Math.floor(target.clientWidth * 0.36);
  const edges = { type: "scatter", mode: "lines", x: [], y: [], line: { color: MUTED, width: 1 }, hoverinfo: "skip" };
  const items = Object.entries(sides).map(([side, names]) => {
    const x = side === "left" ? 0 : 1;
    shown.forEach((rule, at) => {
      for (const name of rule[side]) {
        edges.x.push(x, 0.5, null);
        edges.y.push(heightOf(names.indexOf(name), names.length), heightOf(at, shown.length), null);
      }
    });
    return {
      type: "scatter",
      mode: "markers+text",
      x: names.map(() => x),
      y: names.map((_, at) => heightOf(at, names.length)),
      text: names.map((name) => literal(cut(name, Math.floor(margin / (name === name.toUpperCase() ? 8.5 : 7))))),
      textposition: `middle ${side}`,
      hovertext: names.map(literal),
      hoverinfo: "text",
      customdata: names.map((name) => [side, name]),
      marker: { size: 6, color: INK },
      cliponaxis: false,
    };
  });
  const nodes = {
    type: "scatter",
    mode: "markers",
    x: shown.map(() => 0.5),
    y: shown.map((_, at) => heightOf(at, shown.length)),
    customdata: shown.map((rule) => rule.row),
    hovertext: shown.map((rule) => hoverText(rules, rule.row)),
    hoverinfo: "text",
    marker: { size: 14, color: SHADES[1] },
  };
  const layout = {
    height: 340,
    margin: { l: margin, r: margin, t: 6, b: 6 },
    xaxis: { visible: false, fixedrange: true, range: [-0.04, 1.04] },
    yaxis: { visible: false, fixedrange: true, range: [1, 0] },
  };
  return plot(target, [edges, ...items, nodes], layout, selection);
}
