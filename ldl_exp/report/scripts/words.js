// The page's data, as report/words.py lists them and report/packing.py packs them.
// A word is known by its place in the columns.

const packed = await fetch(`data:application/gzip;base64,${document.getElementById("data").textContent}`);
const bytes = new Uint8Array(
  await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
);
const endOfLine = bytes.indexOf(10);
const MISSING = -(2 ** 31);

function unpacked({ packedAt, count, scale }) {
  const numbers = new Array(count);
  for (let i = 0, at = endOfLine + 1 + packedAt; i < count; i++, at++) {
    const whole = bytes[at] | (bytes[at + count] << 8) | (bytes[at + 2 * count] << 16) | (bytes[at + 3 * count] << 24);
    numbers[i] = whole === MISSING ? null : whole / scale;
  }
  return numbers;
}

const line = new TextDecoder().decode(bytes.subarray(0, endOfLine));
export const data = JSON.parse(line, (_key, value) => (value?.packedAt === undefined ? value : unpacked(value)));

export const formOf = (word) => data.texts[data.form[word]];
export const partOf = (word) => (data.heldout[word] ? "held out" : "training");
export const featuresOf = (word) => data.features.map((feature) => feature.values[feature.codes[word]]);
export const predictedOf = (task, word) => data.texts[task.predicted[word]];
export const causeOf = (task, word) => task.causes[task.cause[word]];

// The places of a word's candidates, or of its cues, in their own columns.
export function placesOf(list, word) {
  const first = list.offsets[word];
  return Array.from({ length: list.offsets[word + 1] - first }, (_, step) => first + step);
}
