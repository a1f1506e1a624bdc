// One word: what it was understood as, and what each decoder made of its meaning.

import { marked } from "difference";
import { count, figure, form, make, meaning, own, row, table } from "nodes";
import { causeOf, data, featuresOf, formOf, partOf, placesOf, predictedOf } from "words";

function verdict(task, word) {
  const isRight = task.correct[word];
  const outcome = make("span", { class: isRight ? "right" : "wrong" }, isRight ? "✓ right" : "✗ wrong");
  return make("h4", {}, `${task.label} `, outcome);
}

function comprehension(task, word) {
  if (task.rank[word] === null) {
    return make("section", {}, verdict(task, word), make("p", {}, "None of its cues is known, so it evokes nothing."));
  }
  const heard = task.heard.map((feature) => feature.values[feature.codes[word]]);
  const differences = heard.map((value, place) =>
    value === featuresOf(word)[place] ? meaning([value]) : [make("mark", {}, own(value || "–")), " "],
  );
  return make(
    "section",
    {},
    verdict(task, word),
    make("p", {}, "Understood as ", form(predictedOf(task, word)), " ", make("small", {}, differences.flat())),
    make(
      "p",
      {},
      `That meaning has ${data.similarity} = ${figure(task.r[word], 6)}. The word's own has `,
      `${figure(task.targetR[word], 6)}, and ranks ${count(task.rank[word])}.`,
    ),
  );
}

function candidates(task, word) {
  const { candidates: list } = task;
  const rows = placesOf(list, word).map((place, rank) => {
    const text = data.texts[list.form[place]];
    const isTarget = rank + 1 === task.rank[word];
    const cells = [String(rank + 1), [marked(text, formOf(word)), isTarget ? " ← target" : null]];
    const scores = [list.r, list.probability].filter(Boolean).map((values) => figure(values[place], 6));
    return row([...cells, ...scores], isTarget ? { class: "target" } : {});
  });
  if (!rows.length) return make("p", {}, "It found no candidate.");
  return table(
    `Candidates of ${task.label}`,
    ["rank", "candidate", "r", ...(list.probability ? ["probability"] : [])],
    rows,
  );
}

function supports(task, word) {
  const places = placesOf(data.cues, word);
  const values = places.map((place) => task.support[place]);
  const [least, most] = [Math.min(0, task.threshold, ...values), Math.max(1, task.threshold, ...values)];
  const along = (value) => `${(100 * (value - least)) / (most - least)}%`;
  const rows = places.map((place, position) => {
    const value = values[position];
    const isWeak = task.weak[place];
    const bar = make("span", {
      class: isWeak ? "fill wrong" : "fill training",
      style: `left: ${along(Math.min(0, value))}; width: ${along(least + Math.abs(value))}`,
    });
    const line = make("span", { class: "threshold", style: `left: ${along(task.threshold)}` });
    const text = [values.every(Number.isInteger) ? count(value) : figure(value), isWeak ? " ✗" : null];
    const cells = [String(position + 1), own(data.texts[data.cues.name[place]]), text];
    return row([...cells, make("span", { class: "track" }, bar, line)], isWeak ? { class: "wrong" } : {});
  });
  const headers = ["place", "cue", task.supportName, `needs over ${task.threshold}`];
  return table(`Support from ${task.label}`, headers, rows);
}

function reason(task, word) {
  const cause = causeOf(task, word);
  const position = task.position[word];
  const places = task.support && position ? placesOf(data.cues, word) : null;
  const where = places
    ? [` It fails at cue ${position}, `, own(data.texts[data.cues.name[places[position - 1]]]), "."]
    : position && ` It fails at token ${position}.`;
  const score = task.targetR[word] === null ? null : ` The target's r is ${figure(task.targetR[word], 6)}.`;
  return make("p", { class: "note" }, make("b", {}, `${cause}: `), data.explanations[cause], where, score);
}

function production(task, word) {
  const tables = [candidates(task, word), task.support ? supports(task, word) : null];
  const missed = task.correct[word] ? null : reason(task, word);
  return make("section", {}, verdict(task, word), missed, make("div", { class: "beside" }, tables));
}

export function wordView(word) {
  const [understanding, ...decoders] = data.tasks;
  return [
    make("h3", {}, form(formOf(word))),
    make("p", { class: "soft" }, meaning(featuresOf(word)), `· ${partOf(word)} · row ${data.row[word]}`),
    comprehension(understanding, word),
    ...decoders.map((task) => production(task, word)),
  ];
}
