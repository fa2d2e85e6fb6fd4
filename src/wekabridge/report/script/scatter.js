// Every selected rule by two measures.

import { byId } from "report/dom";
import { spelled } from "report/formats";
import { hoverText, MUTED, plot, SHADES } from "report/plotting";

const GRID = [64, 40];
const FEWEST_POINTS = 3;

function extent(rows, place) {
  let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const row of rows) {
    least = Math.min(least, place(row));
    most = Math.max(most, place(row));
  }
  return [least, most];
}

/** Of the rules that would be drawn on one spot, the one with the highest lift. */
function oneOnEachSpot(rows, places, lift) {
  const ends = places.map((place) => extent(rows, place));
  const step = (axis, row) =>
    Math.floor(((places[axis](row) - ends[axis][0]) / (ends[axis][1] - ends[axis][0] || 1)) * GRID[axis]);
  const best = new Map();
  for (const row of rows) {
    const spot = step(0, row) * (GRID[1] + 1) + step(1, row);
    if (!(lift[best.get(spot)] >= lift[row])) best.set(spot, row);
  }
  return [...best.values()].sort((first, second) => lift[first] - lift[second]);
}

export function drawScatter(selection) {
  const { rules } = selection;
  const isComparison = rules.has("other_n");
  const keys = isComparison ? ["other_lift", "lift"] : ["support", "confidence"];
  const [x, y, lift] = [...keys, "lift"].map((key) => rules.column(key));
  const drawable = selection.rows.filter((row) => Number.isFinite(x[row] + y[row]) && (isComparison || x[row] > 0));
  const [least, most] = extent(drawable, (row) => x[row]);
  const isLogarithmic = !isComparison && most > 20 * least;
  const rows = oneOnEachSpot(drawable, [(row) => (isLogarithmic ? Math.log(x[row]) : x[row]), (row) => y[row]], lift);
  const figure = byId("scatter");
  figure.hidden = rows.length < FEWEST_POINTS;
  if (figure.hidden) return undefined;
  figure.querySelector("p").textContent =
    (isComparison
      ? "On the line, a rule would be as strong in both."
      : "Further right is commoner, higher is surer, darker is a higher lift.") +
    (rows.length < drawable.length ? " Of rules on one spot, the one with the highest lift is drawn." : "");
  const shade = rows.map((row) => lift[row]);
  // A few very high lifts must not wash out the rest.
  const darkest = Math.max(shade[Math.floor(0.95 * shade.length)], shade[0] + 1e-9);
  if (!isComparison && shade.at(-1) > darkest) {
    figure.querySelector("p").append(` All lifts above ${spelled(darkest, "short")} have the darkest shade.`);
  }
  const points = {
    type: "scatter",
    mode: "markers",
    x: rows.map((row) => x[row]),
    y: rows.map((row) => y[row]),
    customdata: rows,
    hovertext: rows.map((row) => hoverText(rules, row)),
    hoverinfo: "text",
    marker: {
      size: rows.length > 200 ? 7 : 11,
      color: isComparison ? SHADES[1] : shade,
      cmin: shade[0],
      cmax: darkest,
      colorscale: SHADES.map((colour, at) => [at / 2, colour]),
      colorbar: { title: { text: "Lift" }, thickness: 10, outlinewidth: 0, xpad: 4 },
      showscale: !isComparison,
    },
  };
  const axis = (key) => ({
    title: { text: rules.describe(key).axis ?? rules.describe(key).title },
    automargin: true,
    fixedrange: true,
    zeroline: false,
  });
  const end = Math.max(most, extent(drawable, (row) => y[row])[1]);
  const diagonal = { type: "line", x0: 0, y0: 0, x1: end, y1: end, line: { color: MUTED, width: 1, dash: "dot" } };
  const layout = {
    height: 340,
    margin: { l: 50, r: 10, t: 10, b: 44 },
    // Without a format, Plotly writes 0.002 as a bare 2.
    xaxis: {
      ...axis(keys[0]),
      ...(isLogarithmic ? { type: "log", dtick: "D2", tickformat: "~g" } : { type: "linear" }),
    },
    yaxis: axis(keys[1]),
    shapes: isComparison ? [diagonal] : [],
  };
  return plot(figure.querySelector(".plot"), [points], layout, selection);
}
