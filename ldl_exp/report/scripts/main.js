// The list of words with its filters, and what leads to it.

import { jQuery } from "datatables";
import { count, form, make, meaning, own } from "nodes";
import { firstFeatures, paradigm } from "paradigm";
import { wordView } from "view";
import { causeOf, data, featuresOf, formOf, partOf, predictedOf } from "words";

const byId = (id) => document.getElementById(id);
const listed = Array.from(data.row.keys());
const parts = [...new Set(data.heldout)].sort().reverse();
const partNames = parts.map((heldout) => [heldout, heldout ? "held out" : "training"]);
const taskNames = data.tasks.map((task, place) => [place, task.label]);

function choice(box, name, options, onchange) {
  const items = options.map(([value, text]) => make("option", { value }, text));
  const id = `choice${document.querySelectorAll("select").length}`;
  const select = make("select", { id, onchange }, items);
  box.append(make("div", {}, make("label", { for: id }, own(name)), select));
  return select;
}

const filter = (box, name, options) => choice(box, name, [["", "all"], ...options], redraw);
const causes = [...new Set(data.tasks.flatMap((task) => task.causes))].filter(Boolean);
const filters = {
  part: filter(byId("filters"), "Part", partNames),
  task: filter(byId("filters"), "Task", taskNames),
  outcome: filter(byId("filters"), "Outcome", Object.entries({ wrong: "errors", right: "right" })),
  cause: filter(
    byId("filters"),
    "Cause",
    causes.map((cause) => [cause, cause]),
  ),
};
const featureFilters = data.features.map((feature) =>
  filter(
    byId("feature-filters"),
    feature.name,
    feature.values.map((value, code) => [code, value || "(none)"]),
  ),
);

// DataTables' own search would take a leading ! or a quotation mark, which forms may have, as an operator.
const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
const searchTexts = [];

function searched(word) {
  searchTexts[word] ??= plain([formOf(word), ...featuresOf(word)].join(" "));
  return searchTexts[word];
}

function passing() {
  const [part, task, outcome, cause] = Object.values(filters).map((select) => select.value);
  const tasks = task ? [data.tasks[task]] : data.tasks;
  const wanted = featureFilters.map((select) => select.value);
  const terms = plain(byId("search").value).split(/\s+/);
  return (word) =>
    terms.every((term) => !term || searched(word).includes(term)) &&
    (!part || data.heldout[word] === Number(part)) &&
    (!outcome || tasks.every((each) => each.correct[word]) === (outcome === "right")) &&
    (!cause || tasks.some((each) => causeOf(each, word) === cause)) &&
    data.features.every((feature, place) => !wanted[place] || feature.codes[word] === Number(wanted[place]));
}

let opener = null;

function show(word) {
  const close = make("button", { type: "button", class: "close", onclick: hide }, "Close");
  byId("word").replaceChildren(close, ...wordView(word));
  byId("word").hidden = false;
}

function open(word, button) {
  show(word);
  opener = button;
  byId("word").focus();
}

function hide() {
  byId("word").hidden = true;
  (opener?.isConnected ? opener : byId("search")).focus();
}

function outcome(task, word) {
  if (task.correct[word]) return make("span", { class: "right", role: "img", "aria-label": "right" }, "✓");
  const wrong = make("span", { class: "wrong" }, "✗ ", form(predictedOf(task, word) || "–"));
  return make("span", {}, wrong, make("small", {}, causeOf(task, word)));
}

// `text` is what is sorted, and `node` what is shown. DataTables would read a string as HTML.
function column(title, text, node) {
  const escaped = jQuery.fn.dataTable.util.escapeHtml;
  const render = (word, use) => (use === "display" ? node(word) : escaped(text(word)));
  return { title: escaped(title), data: "word", type: "string", searchable: false, render };
}

function taskColumn(task) {
  const error = (word) => (task.correct[word] ? "" : predictedOf(task, word));
  const createdCell = (cell) => cell.setAttribute("data-task", task.label);
  return { ...column(task.label, error, (word) => outcome(task, word)), createdCell };
}

function wordCell(word) {
  const button = make(
    "button",
    { type: "button", class: "link", onclick: () => open(word, button) },
    form(formOf(word)),
  );
  return make("span", {}, button, make("small", {}, meaning(featuresOf(word))));
}

const list = jQuery(byId("list")).DataTable({
  data: listed.map((word) => ({ word })),
  columns: [
    column("word", formOf, wordCell),
    column("part", partOf, (word) => make("span", {}, partOf(word))),
    ...data.tasks.map(taskColumn),
  ],
  order: [],
  autoWidth: false,
  pageLength: 10,
  layout: { topStart: null, topEnd: null, bottomStart: "info", bottomEnd: { paging: { numbers: false } } },
  language: {
    info: "_START_ to _END_ of _TOTAL_ words",
    infoFiltered: "",
    infoEmpty: "",
    zeroRecords: "No word matches.",
  },
});

function redraw() {
  const passes = passing();
  list.search.fixed("filters", (_text, { word }) => passes(word));
  list.draw();
}

byId("search").addEventListener("input", ({ target }) => {
  const text = target.value.trim().normalize();
  const word = listed.find((each) => formOf(each) === text);
  redraw();
  if (word === undefined) byId("word").hidden = true;
  else show(word);
});
byId("word").addEventListener("keydown", ({ key }) => key === "Escape" && hide());

function lead(chosen, features = new Map()) {
  for (const [name, select] of Object.entries(filters)) select.value = chosen[name] ?? "";
  featureFilters.forEach((select, place) => {
    select.value = features.get(data.features[place]) ?? "";
  });
  byId("search").value = "";
  byId("word").hidden = true;
  redraw();
  byId("words").focus();
  byId("words").scrollIntoView();
}

byId("reset").addEventListener("click", () => lead({}));
for (const button of document.querySelectorAll("button[data-cause]")) {
  button.addEventListener("click", () => lead(button.dataset));
}

if (data.features.length) {
  const [box, first] = [byId("paradigm-choices"), firstFeatures()];
  const [part, task] = [choice(box, "Words", partNames, draw), choice(box, "Accuracy of", taskNames, draw)];
  const inflections = data.features.slice(1);
  const boxes = inflections.map((feature) =>
    make("input", { type: "checkbox", onchange: draw, ...(first.includes(feature) ? { checked: "" } : {}) }),
  );
  const labels = boxes.map((input, place) => make("label", {}, input, own(inflections[place].name)));
  if (labels.length) box.append(make("fieldset", {}, make("legend", {}, "Cells"), labels));
  task.selectedIndex = Math.min(1, data.tasks.length - 1);

  function draw() {
    const features = inflections.filter((_, place) => boxes[place].checked);
    const choose = (codes) => lead({ part: part.value, task: task.value }, codes);
    byId("paradigm").replaceChildren(...paradigm(data.tasks[task.value], Number(part.value), features, choose));
  }
  draw();
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
byId("count").textContent = `Search ${count(listed.length)} words`;
