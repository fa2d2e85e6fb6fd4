// What the plots share.

import { showRule } from "report/detail";
import { spelled } from "report/formats";

export const INK = "#1c2b39";
export const MUTED = "#8b9aa8";
// Blues only: red and orange are kept for what is wrong.
export const SHADES = ["#b9d5ea", "#4a90c2", "#0b3563"];

/** In the middle, since the names of a range of products differ at their ends. */
export function cut(text, most) {
  const letters = Array.from(text);
  const start = Math.floor(most * 0.4);
  return letters.length > most
    ? `${letters.slice(0, start).join("")}…${letters.slice(start + 1 - most).join("")}`
    : text;
}

/** Plotly reads tags in any label. */
export const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** An item a line, so that no length of one side can push the other out. */
export function hoverText(rules, row) {
  const { left, right } = rules.at(row);
  const side = (names) => [
    ...names.slice(0, 6).map((name) => literal(cut(name, 36))),
    ...(names.length > 6 ? [`and ${names.length - 6} more`] : []),
  ];
  const numbers = ["support", "confidence", "lift"].map((key) => `${key} ${spelled(rules.column(key)[row], "short")}`);
  return [...side(left), `<b>⇒ ${side(right).join("<br>")}</b>`, numbers.join(", ")].join("<br>");
}

/** Points lead to their rule, or to their item. Dragging is off, so that a swipe scrolls the page. */
export async function plot(target, traces, layout, selection) {
  await Promise.resolve(); // the other plots settle first whether they are shown, which decides this one's width
  const isNew = !target.data;
  const shared = {
    dragmode: false,
    hovermode: "closest",
    showlegend: false,
    font: { family: "system-ui, sans-serif", size: 12, color: INK },
    hoverlabel: { bgcolor: "white", bordercolor: MUTED, font: { color: INK }, align: "left" },
    width: target.clientWidth,
  };
  await Plotly.react(target, traces, { ...shared, ...layout }, { displayModeBar: false, showAxisDragHandles: false });
  if (!isNew) return;
  target.on("plotly_click", ({ points: [{ customdata }] }) => {
    if (Array.isArray(customdata)) selection.pick(...customdata);
    else showRule(selection.rules.at(customdata), selection.rules);
  });
}
