// Finds TeX in prose by its delimiters, such as \(x\) and $x$, and tells it from prices and shell variables.
// The server does the same in aggregator/feeds/html/formulas/delimiters.py. Tests hold both to the same cases.

/** This stands for code or the edge of a block, which no formula crosses. */
export const BOUNDARY = "\0";

const raw = String.raw;
const ENVIRONMENTS = raw`(?:equation|align(?:at|ed)?|eqnarray|gather(?:ed)?|multline|split|[pbBvV]?matrix|cases|array|CD)\*?`;
const TEXT_GROUP = raw`\\(?:text[a-z]{0,2}|[mh]box)\{[^{}\0]{0,200}\}`; // This may hold dollars of its own.
const IN_DOLLARS = raw`(?:${TEXT_GROUP}|[^\\$\0]|(?!${TEXT_GROUP})\\[^\0])`;
// Each kind of formula stops at the next opening of its kind, so the time taken grows in step with the text.
const CANDIDATE = [
  raw`\\\((?<round>(?:[^\\\0]|\\[^()\0]){1,5000})\\\)`,
  raw`\\\[(?<square>(?:[^\\\0]|\\[^[\]\0]){1,5000})\\\]`,
  raw`(?<environment>\\begin\{(?<name>${ENVIRONMENTS})\}(?:(?!\\(?:begin|end)\{\k<name>\})[^\0]){1,5000}\\end\{\k<name>\})`,
  raw`\$\$(?<double>${IN_DOLLARS}{1,5000})\$\$`,
  raw`\$latex[\s=](?<wordpress>(?:[^\\$\0]|\\[^\0]){1,5000})\$`,
  raw`\$(?<single>${IN_DOLLARS}{1,1000})\$`,
  raw`\[latex\](?<shortcode>(?:(?!\[/?latex\])[^\0]){1,5000})\[/latex\]`,
  raw`\\[\\$]|\$\$+`, // These open nothing.
].join("|");
const WORDPRESS_OPTIONS = /&(?:s|bg|fg)=[\w-]+/g;
const COMMAND = /\\[a-zA-Z]{2}|[_^]\{/;
const NAMED_PARTS = /\\[a-zA-Z]+(?:\{[^{}]*\})?|[_^]\{[^{}]*\}|\b(?:sin|cos|tan|log|exp|min|max|mod|lim)\b/g;
const WORD = /[a-zA-Z]{3}|[\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0400-\u1fff\u3000-\ud7ff]/;
const TWO_WORDS = /[a-zA-Z]{2},?\s+[a-zA-Z]{2}|[\u0400-\u1fff\u3000-\ud7ff]/;
const OPERATOR = /[=<>+^]/;
const CODE = /["`]|->|=>|==|&&|^\s*[,;:.)/=?\]}]|[-+*/=,;:([]\s*$/;
const SCRIPT = /^[_^][a-zA-Z0-9+-]$/; // An example is the middle of "H$_2$O".
const PRICE_BEFORE = /\d\s?$/;
const NAME_AFTER = /^(?!(?:s|th|st|nd|rd)\b)[a-zA-Z_{(]/;

export function mayHoldTex(text) {
  return text.includes("\\") || text.indexOf("$") !== text.lastIndexOf("$") || text.includes("[latex]");
}

/** Returns each formula's `start`, `end`, `tex` and `isDisplay`. One as doubtful as $size$ needs a certain one by it. */
export function findFormulas(text) {
  const candidates = new RegExp(CANDIDATE, "g");
  const found = [];
  for (let match = candidates.exec(text); match; match = candidates.exec(text)) {
    const [kind, source] = Object.entries(match.groups).find(([, group]) => group) ?? [];
    if (!kind) continue;
    const start = match.index;
    const end = candidates.lastIndex;
    const verdict = judge(kind, source, text.slice(Math.max(start - 2, 0), start), text.slice(end, end + 3));
    if (verdict === "text") {
      candidates.lastIndex = start + 2; // Its closing dollar may open a formula.
      continue;
    }
    const tex = kind === "wordpress" ? source.replace(WORDPRESS_OPTIONS, "") : source;
    found.push({ start, end, tex, verdict, isDisplay: ["square", "double", "environment"].includes(kind) });
  }
  const hasCertain = found.some(({ verdict }) => verdict === "certain");
  return found.filter(({ verdict }) => hasCertain || verdict !== "doubtful");
}

function judge(kind, tex, before, after) {
  if (!tex.trim()) return "text";
  if (kind === "single") return judgeSingleDollars(tex, before, after);
  if (["environment", "wordpress", "shortcode"].includes(kind) || COMMAND.test(tex)) return "certain";
  if (OPERATOR.test(tex) && !CODE.test(tex)) return "likely";
  // Markdown's escaped brackets and a restaurant's "$$" look like delimiters too.
  const bare = tex.replace(NAMED_PARTS, " _ ");
  if (TWO_WORDS.test(bare)) return "text";
  return kind === "square" || WORD.test(bare) || CODE.test(tex) ? "doubtful" : "likely";
}

function judgeSingleDollars(tex, before, after) {
  if (/^\d/.test(after)) return "text";
  const bare = tex.replace(NAMED_PARTS, " _ ");
  const isPadded = /^\s/.test(tex);
  const isLopsided = isPadded !== /\s$/.test(tex);
  const hasProse = TWO_WORDS.test(bare);
  if (COMMAND.test(tex)) {
    if (isLopsided && (hasProse || WORD.test(bare))) return "text";
    const isBetweenNames = tex[0] !== "\\" && NAME_AFTER.test(after);
    return hasProse || tex.includes('"') || isBetweenNames ? "doubtful" : "certain";
  }
  const isAttached = /[a-zA-Z\d]$/.test(before);
  if (isAttached && SCRIPT.test(tex)) return "likely";
  const isPrice = isPadded && PRICE_BEFORE.test(before);
  if (hasProse || isAttached || isPrice || NAME_AFTER.test(after)) return "text";
  if (isLopsided) return WORD.test(bare) || CODE.test(tex) ? "text" : "doubtful";
  const hasWord = WORD.test(bare) || (isPadded && /[a-z]{2}/.test(bare));
  return hasWord || CODE.test(tex) ? "doubtful" : "likely";
}
