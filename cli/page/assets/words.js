// The ranking of `forewarn search`. The engine has weighed each word; this only adds them up.
// A browser test holds the two together.

/** @typedef {Record<string, [position: number, weight: number][]>} Index */

const ENDINGS = ["ies", "ing", "ie", "ed", "es", "e", "y", "s"];
const PREFIX_BYTES = 4;
const MAX_WORD_BYTES = 64;

/** @type {(text: string) => number} */
const bytes = (text) => new TextEncoder().encode(text).length;

/** @type {(typed: string) => string} */
function stem(typed) {
  const word = typed.toLowerCase();
  if (/^\d+$/.test(word)) return word.replace(/^0+(?=\d)/, "");
  const stems = ENDINGS.filter((end) => word.endsWith(end)).map((end) =>
    word.slice(0, -end.length),
  );
  const cut = stems.find((one) => bytes(one) >= 3 && /[aeiou]/.test(one)) ?? word;
  return bytes(cut) >= 4 ? cut.replace(/([a-z])\1$/, "$1") : cut;
}

/** @type {(text: string) => string[]} In scripts without spaces, each two characters are a word. */
export function words(text) {
  const prose = text.split(/[ \n\t()]/).filter((piece) => !piece.includes("://"));
  const runs = prose.join(" ").match(/[\p{Alphabetic}\p{N}]+/gu) ?? [];
  const parts = runs.flatMap((run) => run.split(/([\u{2e80}-\u{10ffff}]+)/u));
  const found = parts.flatMap((part) => {
    const letters = [...part];
    if (part < "\u2e80" || letters.length < 2) return part ? [part] : [];
    return letters.slice(1).map((letter, before) => letters[before] + letter);
  });
  return found.map(stem).filter((word) => bytes(word) <= MAX_WORD_BYTES);
}

/** @type {(index: Index, query: string) => number[]} Positions of records, best first. */
export function rank(index, query) {
  const asked = [...new Set(words(query))];
  /** @type {Map<number, number[]>} */
  const weights = new Map();
  for (const [place, wanted] of asked.entries()) {
    const isPrefix = bytes(wanted) >= PREFIX_BYTES;
    for (const word in index) {
      if (isPrefix ? !word.startsWith(wanted) : word !== wanted) continue;
      for (const [position, weight] of index[word]) {
        const known = weights.get(position) ?? [];
        known[place] = Math.max(known[place] ?? 0, Math.ceil(weight / (word === wanted ? 1 : 2)));
        weights.set(position, known);
      }
    }
  }
  const scored = [...weights].map(([position, sparse]) => {
    const held = Object.values(sparse);
    const sum = held.reduce((all, weight) => all + weight);
    return [Math.floor((sum * held.length) / asked.length), position];
  });
  return scored.sort((a, b) => b[0] - a[0] || b[1] - a[1]).map(([, position]) => position);
}
