// Lexemes by cells, coloured by accuracy.

import { count, make, meaning, own, table } from "nodes";
import { data } from "words";

const [MOST_LEXEMES, MOST_CELLS, CELLS_AT_FIRST] = [40, 120, 24];
const [lexeme, ...inflections] = data.features;
const cellOf = (word, features) => features.map((feature) => feature.codes[word]).join();

// The first features whose cells fit on a screen.
export function firstFeatures() {
  const cells = (features) => new Set(data.heldout.map((_, word) => cellOf(word, features))).size;
  let taken = Math.min(1, inflections.length);
  while (taken < inflections.length && cells(inflections.slice(0, taken + 1)) <= CELLS_AT_FIRST) taken++;
  return inflections.slice(0, taken);
}

function add(tallies, key, word, isRight) {
  if (!tallies.has(key)) tallies.set(key, { example: word, words: 0, errors: 0 });
  tallies.get(key).words++;
  tallies.get(key).errors += !isRight;
}

function square(tally, features, choose) {
  if (!tally) return make("td");
  const right = tally.words - tally.errors;
  const share = right / tally.words;
  const named = [lexeme, ...features];
  const values = named.map((feature) => feature.values[feature.codes[tally.example]]).join(" ");
  const description = `${values}: ${right} of ${tally.words} right`;
  const attributes = {
    type: "button",
    style: `background: color-mix(in oklab, #d5e5f2 ${100 * share ** 2}%, #ec8a52)`,
    title: description,
    "aria-label": description,
    tabindex: -1,
    onclick: () => choose(new Map(named.map((feature) => [feature, feature.codes[tally.example]]))),
  };
  return make("td", {}, make("button", attributes, String(Math.floor(100 * share))));
}

// The grid is one stop for the Tab key, and the arrow keys move within it.
function moveByArrows(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const { rows } = cell.closest("table");
  for (let [y, x] = [cell.parentNode.rowIndex + step[0], cell.cellIndex + step[1]]; rows[y]?.cells[x];) {
    const next = rows[y].cells[x].querySelector("button");
    if (next) {
      [event.target.tabIndex, next.tabIndex] = [-1, 0];
      return next.focus();
    }
    [y, x] = [y + step[0], x + step[1]];
  }
}

export function paradigm(task, heldout, features, choose) {
  const [lexemes, cells, squares] = [new Map(), new Map(), new Map()];
  const partial = new Set(data.partialLexemes);
  data.heldout.forEach((part, word) => {
    if (part !== heldout || partial.has(lexeme.codes[word])) return;
    const [code, cell, isRight] = [lexeme.codes[word], cellOf(word, features), task.correct[word]];
    add(lexemes, code, word, isRight);
    add(cells, cell, word, isRight);
    add(squares, `${code} ${cell}`, word, isRight);
  });
  const rows = [...lexemes].sort(([, a], [, b]) => b.errors - a.errors).slice(0, MOST_LEXEMES);
  const filled = [...cells].filter(([cell]) => rows.some(([code]) => squares.has(`${code} ${cell}`)));
  const columns = filled.sort(([, a], [, b]) => b.errors - a.errors).slice(0, MOST_CELLS);
  columns.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const names = columns.map(([, { example }]) => features.map((feature) => feature.values[feature.codes[example]]));
  const grid = table(
    "Accuracy by lexeme and cell",
    [own(lexeme.name), ...names.map((values) => make("span", {}, values.some(Boolean) ? meaning(values) : "–"))],
    rows.map(([code]) =>
      make(
        "tr",
        {},
        make("th", { scope: "row" }, own(lexeme.values[code])),
        columns.map(([cell]) => square(squares.get(`${code} ${cell}`), features, choose)),
      ),
    ),
  );
  grid.addEventListener("keydown", moveByArrows);
  grid.querySelector("button")?.setAttribute("tabindex", 0);
  const cuts = [
    [rows.length, lexemes.size + partial.size, "lexemes"],
    [columns.length, filled.length, "cells"],
  ].filter(([shown, all]) => shown < all);
  const notes = cuts.map(([shown, all, things]) => `Of ${count(all)} ${things}, these ${shown} have the most errors. `);
  return [grid, make("p", { class: "soft" }, notes)];
}
