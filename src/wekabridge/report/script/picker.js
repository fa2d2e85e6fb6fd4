// Picking items by name. Typing only offers items; a rule is selected by whole items, never by parts of names.

import { button, byId, element } from "report/dom";
import { PLACES } from "report/selection";

const MOST_OFFERS = 8;

const plain = (text) => text.toLowerCase().replaceAll("\ufe0f", "").normalize().trim();

export function setUpPicker(selection) {
  const { items, aliases } = selection.rules;
  const spellings = items.map((name, item) => [name, ...(aliases[item] ?? [])].map(plain));
  const [input, place] = [byId("item"), byId("place")];
  place.append(...Object.entries(PLACES).map(([value, text]) => element("option", { value }, text)));

  function matches() {
    const typed = plain(input.value);
    const bare = typed.replace(/=(t|y|yes|true|1)$/, ""); // as Weka prints an item that is present
    const having = (test) => items.flatMap((_, item) => (spellings[item].some(test) ? [item] : []));
    const exact = items.includes(input.value)
      ? [items.indexOf(input.value)]
      : having((own) => own === typed || own === bare);
    return { exact, offers: typed ? [...new Set([...exact, ...having((own) => own.includes(bare))])] : [] };
  }

  function pick(item) {
    input.value = "";
    offer();
    selection.pick(place.value, items[item]);
    input.focus();
  }

  function offer() {
    const { offers } = matches();
    const named = (item) => [items[item], aliases[item] && element("small", {}, ` ${aliases[item][0]}`)];
    const more = offers.length > MOST_OFFERS ? [`and ${offers.length - MOST_OFFERS} more`] : [];
    const none = input.value.trim() && !offers.length ? ["No rule has such an item."] : [];
    byId("offers").replaceChildren(
      ...offers.slice(0, MOST_OFFERS).map((item) => button({ onclick: () => pick(item) }, ...named(item))),
      ...more,
      ...none,
    );
  }

  input.addEventListener("input", offer);
  byId("picker").addEventListener("submit", (event) => {
    event.preventDefault();
    const { exact, offers } = matches();
    if (exact.length === 1 || offers.length === 1) pick(offers[0]);
  });

  selection.onChange(() => {
    const picked = selection.state.items;
    const chip = (entry) => {
      const onclick = () => {
        selection.change({ items: picked.filter((each) => each !== entry) });
        input.focus();
      };
      return button(
        { class: "picked", title: "Remove", onclick },
        element("b", {}, entry[1]),
        ` ${PLACES[entry[0]]} ✕`,
      );
    };
    byId("picked").replaceChildren(...picked.map(chip));
  });
}
