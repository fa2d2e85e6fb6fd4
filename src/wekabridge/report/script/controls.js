// The bounds on measures, the order, and the switches.

import { byId, element } from "report/dom";
import { percent } from "report/formats";

const ALWAYS_SHOWN = ["support", "confidence", "lift", "value"];

export function setUpControls(selection) {
  const { rules } = selection;
  const options = (keys) => keys.map((key) => element("option", { value: key }, rules.describe(key).title));
  const fields = new Map();
  const show = (key) => {
    if (!fields.has(key)) fields.set(key, boundField(selection, key));
    return fields.get(key);
  };
  for (const key of ALWAYS_SHOWN.filter((key) => rules.measures.includes(key))) show(key);

  byId("further").append(...options(rules.measures));
  byId("further").addEventListener("change", ({ target }) => {
    const key = target.value;
    target.value = "";
    show(key).inputs[0].focus();
    selection.change({ bounds: { [key]: ["", ""], ...selection.state.bounds } });
  });
  byId("sort").append(...options(rules.measures));
  byId("sort").addEventListener("change", ({ target }) => selection.change({ sort: target.value, ascending: false }));
  byId("faults-only").closest("label").hidden = !rules.has("verdict");
  byId("faults-only").addEventListener("change", ({ target }) => selection.change({ faultsOnly: target.checked }));
  const labels = rules.labels[rules.facet] ?? [];
  byId("facet").hidden = labels.length < 2;
  byId("facet").append(element("option", { value: "" }, `Every ${rules.facet}`));
  byId("facet").append(...labels.map((label) => element("option", { value: label }, label)));
  byId("facet").addEventListener("change", ({ target }) => selection.change({ label: target.value }));
  byId("reset").addEventListener("click", () => selection.change(selection.defaults));

  selection.onChange(() => {
    const { bounds, sort, faultsOnly, label } = selection.state;
    for (const key of Object.keys(bounds)) show(key);
    for (const [key, field] of fields) field.update(bounds[key] ?? ["", ""]);
    byId("sort").value = sort;
    byId("faults-only").checked = faultsOnly;
    byId("facet").value = label;
  });
}

function boundField(selection, key) {
  const { title, help, isShare } = selection.rules.describe(key);
  const oninput = () => {
    selection.change({ bounds: { ...selection.state.bounds, [key]: inputs.map((input) => input.value) } });
  };
  const inputs = Object.entries({ min: "at least", max: "at most" }).map(([end, words]) =>
    element("input", {
      id: `${end}-${key}`,
      inputmode: "decimal",
      placeholder: words,
      "aria-label": `${title} ${words}`,
      oninput,
    }),
  );
  const hint = element("small", { class: "hint", role: "status" });
  byId("bounds").append(
    element("fieldset", {}, element("legend", {}, title), ...inputs, element("small", {}, help), hint),
  );

  function hintFor(text) {
    const limit = selection.limit(key, text);
    if (text.trim() && Number.isNaN(limit)) return `“${text}” is not a number, so it bounds nothing. `;
    if (!isShare || !(Number(text) > 1)) return "";
    return limit > 1 ? `${title} is at most 1. ` : `${text} is taken as ${percent(limit)}, which is ${limit}. `;
  }

  function update(ends) {
    ends.forEach((text, at) => {
      if (inputs[at].value !== text) inputs[at].value = text;
    });
    hint.textContent = ends.map(hintFor).join("");
  }

  return { inputs, update };
}
