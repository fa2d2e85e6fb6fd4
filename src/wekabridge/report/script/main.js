// Starts the page.

import { setUpControls } from "report/controls";
import { setUpDialog, showRule } from "report/detail";
import { byId } from "report/dom";
import { setUpDownload } from "report/download";
import { drawGraph } from "report/graph";
import { drawMatrix } from "report/matrix";
import { setUpPicker } from "report/picker";
import { loadRules } from "report/rules";
import { drawScatter } from "report/scatter";
import { Selection } from "report/selection";
import { setUpTable } from "report/table";

const PLOTS = { scatter: drawScatter, graph: drawGraph, matrix: drawMatrix };
const PLOT_DELAY_MS = 120; // so that the table answers first, and typing is not held up

function setUpPlots(selection) {
  let timer;
  const draw = async () => {
    await Promise.all(selection.rules.plots.map((name) => PLOTS[name](selection)));
    document.body.dataset.ready = "yes";
  };
  const later = () => {
    delete document.body.dataset.ready;
    clearTimeout(timer);
    timer = setTimeout(draw, PLOT_DELAY_MS);
  };
  selection.onChange((areOtherRows) => areOtherRows && later());
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) later();
    width = innerWidth;
  });
  // Paper is narrower than the screen that the plots were drawn for, so they must scale.
  addEventListener("beforeprint", () => {
    for (const drawing of document.querySelectorAll(".plot svg.main-svg")) {
      drawing.setAttribute("viewBox", `0 0 ${drawing.getAttribute("width")} ${drawing.getAttribute("height")}`);
    }
  });
  addEventListener("afterprint", () => {
    for (const drawing of document.querySelectorAll(".plot svg.main-svg")) drawing.removeAttribute("viewBox");
  });
}

function openForPrinting() {
  let closed = [];
  addEventListener("beforeprint", () => {
    closed = [...document.querySelectorAll("main details:not([open])")];
    for (const each of closed) each.open = true;
  });
  addEventListener("afterprint", () => {
    for (const each of closed) each.open = false;
  });
}

openForPrinting();
const content = JSON.parse(byId("content").textContent);
const rules = content && (await loadRules(content));
if (rules) {
  setUpDialog();
  for (const opener of document.querySelectorAll("[data-finding]")) {
    opener.addEventListener("click", () => showRule(rules.findings[opener.dataset.finding], rules));
  }
  for (const opener of document.querySelectorAll("[data-row]")) {
    opener.addEventListener("click", () => showRule(rules.at(Number(opener.dataset.row)), rules));
  }
}
if (rules?.length) {
  byId("explorer").hidden = false;
  const selection = new Selection(rules);
  for (const setUp of [setUpPicker, setUpControls, setUpTable, setUpDownload, setUpPlots]) setUp(selection);
  addEventListener("hashchange", () => {
    selection.read();
    selection.change(selection.state);
  });
} else {
  document.body.dataset.ready = "yes";
}
