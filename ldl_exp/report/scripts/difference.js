// A form with its differences from a target marked.

import { form, make } from "nodes";

const segmenter = new Intl.Segmenter();
const letters = (text) => Array.from(segmenter.segment(text), (piece) => piece.segment);

// shared[i][j] is the length of the longest common subsequence of a from i on and b from j on.
function sharedLengths(a, b) {
  const shared = Array.from({ length: a.length + 1 }, () => new Array(b.length + 1).fill(0));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      shared[i][j] = a[i] === b[j] ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  return shared;
}

function change(added, lacking) {
  if (added) return make("mark", { title: lacking ? `the target has ${lacking}` : "not in the target" }, added);
  return make("span", { class: "gap", role: "img", title: `lacks ${lacking}` });
}

export function marked(text, target) {
  const [a, b] = [letters(text), letters(target)];
  const shared = sharedLengths(a, b);
  const parts = [];
  let [i, j] = [0, 0];
  while (i < a.length || j < b.length) {
    let [added, lacking] = ["", ""];
    while (a[i] !== b[j]) {
      if (j === b.length || (i < a.length && shared[i + 1][j] >= shared[i][j + 1])) added += a[i++];
      else lacking += b[j++];
    }
    parts.push(added || lacking ? change(added, lacking) : null, a[i++] ?? null);
    j++;
  }
  return form(...parts);
}
