// Finds the formulas in a post, and has them drawn. The static pages use it too, so it imports none of the site.
import { BOUNDARY, findFormulas, mayHoldTex } from "./formulas/delimiters.js";

const MAX_FORMULAS = 3000;
const EMPHASIS = "\x01"; // This stands for either end of an `em`, which Markdown makes of two underscores or stars.
const TAGS_IN_FORMULAS = new Set(["b", "em", "i", "mark", "span", "strong"]);
// The API has written out an excerpt's formulas, so any TeX that is left in one was code.
const NOT_PROSE = "pre, code, kbd, samp, tt, math, svg, textarea, select, script, style, .tex, .excerpt:not(.snippet)";
// The API marks TeX with this class, and keeps the macros that a post hid in an empty `math`.
const MARKED = "code.language-latex:not(pre *, .tex *), math[alttext]:empty:not(.tex *)";

/** A formula that is wider than its place scrolls, so the keyboard must be able to reach it. */
const widths = new ResizeObserver((changes) => {
  const measured = changes.map(({ target }) => [target, target.scrollWidth > target.clientWidth + 1]);
  for (const [formula, isWide] of measured) {
    if (isWide) formula.tabIndex = 0;
    else formula.removeAttribute("tabindex");
  }
});

/**
 * Draws the formulas inside a node, which need not be in the page yet. They share their macros and their numbering.
 * The promise is never rejected: a formula that cannot be drawn stays as its source.
 */
export async function showFormulas(node) {
  try {
    watchWidths([...node.querySelectorAll("math:not(.tex *)")]);
    const formulas = [...node.querySelectorAll(MARKED)].slice(0, MAX_FORMULAS).map(wrapMarked);
    if (mayHoldTex(node.textContent) && !node.matches?.(NOT_PROSE)) formulas.push(...wrapDelimited(node));
    if (!formulas.length) return;
    const byBox = new Map(formulas.map((formula) => [formula.box, formula]));
    const inOrder = [...node.querySelectorAll(".tex")].flatMap((box) => byBox.get(box) ?? []);
    const { drawFormulas } = await import("./formulas/drawing.js");
    watchWidths(await drawFormulas(inOrder));
  } catch (error) {
    console.warn("The formulas stay as their source.", error);
  }
}

function watchWidths(formulas) {
  if (!formulas.length) return;
  // The font changes a formula's width, and not always that of its box.
  const fontIsReady = document.fonts.load("1em Formulas").catch(() => {});
  fontIsReady.then(() => formulas.forEach((formula) => widths.observe(formula)));
}

function wrapMarked(marked) {
  const source = marked.getAttribute("alttext") ?? marked.textContent;
  const displayed = source.match(/^\\\[(.*)\\\]$/s);
  const box = newBox();
  marked.replaceWith(box);
  box.append(marked);
  return { box, tex: displayed?.[1] ?? source, isDisplay: Boolean(displayed), falseEmphases: [] };
}

/** Puts each formula's source in a box, from the last to the first, so that the earlier ones keep their places. */
function wrapDelimited(node) {
  const prose = { text: "", pieces: [], emphases: new Map() };
  readProse(node, prose);
  const range = new Range();
  const found = findFormulas(prose.text).slice(0, MAX_FORMULAS);
  return found.reverse().map(({ start, end, tex, isDisplay }) => {
    while (prose.pieces.at(-1).start >= end) prose.pieces.pop();
    const last = prose.pieces.at(-1);
    const first = prose.pieces.findLast((piece) => piece.start <= start);
    range.setStart(first.node, start - first.start);
    range.setEnd(last.node, end - last.start);
    const box = newBox();
    box.append(range.extractContents());
    range.insertNode(box);
    const emphasisEnds = [...prose.text.slice(start, end).matchAll(EMPHASIS)];
    const falseEmphases = emphasisEnds.map(({ index }) => prose.emphases.get(start + index));
    return { box, tex: asTyped(tex), isDisplay, falseEmphases };
  });
}

/** Joins the text outside code, and notes where each text node and each end of an `em` stands in it. */
function readProse(parent, prose) {
  for (const node of parent.childNodes) {
    if (node.nodeType === Node.TEXT_NODE) {
      prose.pieces.push({ node, start: prose.text.length });
      prose.text += node.data;
    } else if (node.localName === "br") {
      prose.text += "\n";
    } else if (node.matches?.(NOT_PROSE)) {
      prose.text += BOUNDARY;
    } else {
      addEdge(node, prose);
      readProse(node, prose);
      addEdge(node, prose);
    }
  }
}

function addEdge(node, prose) {
  if (node.localName === "em") {
    prose.emphases.set(prose.text.length, node);
    prose.text += EMPHASIS;
  } else if (!TAGS_IN_FORMULAS.has(node.localName)) {
    prose.text += BOUNDARY;
  }
}

/** Returns TeX with the stars and underscores that Markdown took for emphasis. */
function asTyped(tex) {
  return tex.replaceAll(`^${EMPHASIS}`, "^*").replaceAll(`{${EMPHASIS}}`, "{*}").replaceAll(EMPHASIS, "_");
}

function newBox() {
  return Object.assign(document.createElement("span"), { className: "tex" });
}
