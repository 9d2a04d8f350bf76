// Turns plain words into one line of a topic rule, and back. The rule's other lines are somebody's own patterns.

const WORDS_LINE = /^\(\?i\)\(\?:(.+)\)$/;
const ALTERNATIVE = /(?:\\.|[^\\|])+/g;

/** Returns a rule's `words` and its other `patterns`, each one a line. */
export function splitRule(rule) {
  const lines = rule.split("\n");
  // Only a line that `lineOf` would write again exactly is taken for words, so saving changes no pattern's meaning.
  const place = lines.findIndex((line) => line && lineOf(wordsOf(line)) === line);
  const words = place < 0 ? "" : wordsOf(lines.splice(place, 1)[0]);
  return { words, patterns: lines.join("\n") };
}

export function joinRule(words, patterns) {
  return [lineOf(words), patterns].filter((lines) => lines.trim()).join("\n");
}

/** Returns a pattern that matches any of the words or phrases, in any case. Lines and commas separate them. */
function lineOf(typed) {
  const words = typed.split(/[\n,]/).map((word) => word.replace(/[\s\p{Cc}]+/gu, " ").trim());
  const alternatives = [...new Set(words)].filter(Boolean).map(patternOf);
  return alternatives.length ? `(?i)(?:${alternatives.join("|")})` : "";
}

/** RE2's `\b` knows only ASCII. That suits Sinhala and Tamil, whose words should match with their endings too. */
function patternOf(word) {
  const boundary = (edge) => (edge.test(word) ? "\\b" : "");
  return boundary(/^\w/) + word.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") + boundary(/\w$/);
}

function wordsOf(line) {
  const alternatives = WORDS_LINE.exec(line)?.[1].match(ALTERNATIVE) ?? [];
  const unescape = (pattern) => pattern.replace(/\\(.)/g, (_, escaped) => (escaped === "b" ? "" : escaped));
  return alternatives.map(unescape).join("\n");
}
