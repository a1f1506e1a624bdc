// Making elements. Users' text only ever becomes a text node.

export function make(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

// Isolated, so that a word in Hebrew or Arabic does not reorder what stands beside it.
export const own = (text) => make("bdi", {}, text);
export const form = (...parts) => make("bdi", { class: "form" }, ...parts);
export const meaning = (values) => values.filter(Boolean).flatMap((value) => [own(value), " "]);
export const count = (number) => number.toLocaleString("en");
export const figure = (value, digits = 4) => (value === null ? "–" : value.toFixed(digits));

export function table(label, headers, rows) {
  const head = make(
    "tr",
    {},
    headers.map((header) => make("th", { scope: "col" }, header)),
  );
  const whole = make("table", {}, make("thead", {}, head), make("tbody", {}, rows));
  return make("div", { class: "scroll", role: "region", "aria-label": label, tabindex: 0 }, whole);
}

export const row = (cells, attributes = {}) =>
  make(
    "tr",
    attributes,
    cells.map((cell) => make("td", {}, cell)),
  );
