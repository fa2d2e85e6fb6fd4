// Elements are only ever built from text, so that no item's name can become markup.

export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) made.setAttribute(name, value === true ? "" : value);
  }
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export const byId = (id) => document.getElementById(id);

export const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, ...children);

/** Each in a box of its own, since a name may hold a comma. */
export const itemBoxes = (names) => names.flatMap((name) => [element("span", { class: "item" }, name), " "]);

export const ruleBoxes = ({ left, right }) => [
  ...itemBoxes(left),
  element("span", { class: "arrow", "aria-label": "leads to" }, "⇒"),
  " ",
  ...itemBoxes(right),
];
