// Turns TeX into MathML with Temml. It runs as a worker, which can be stopped if a formula's macros never finish.
importScripts("../vendor/temml.min.js");

const MAX_TEX_LENGTH = 5000;
const MAX_MATHML_LENGTH = 100_000;
const MAX_SIZE = [20, 200]; // No space or rule is larger than this, in ems and in points.
const DEFINITION = /\\(?:re)?newcommand\*?\s*(?:\{\s*(\\[a-zA-Z]+)\s*\}|(\\[a-zA-Z]+))\s*(?:\[(\d)\]\s*)?(?=\{)/g;
const OPERATOR = /\\DeclareMathOperator(\*?)\s*\{?(\\[a-zA-Z]+)\}?\s*\{((?:[^{}]|\{[^{}]*\})*)\}/g;

let macros = {};

onmessage = ({ data: { tex, isDisplay, isFirst } }) => {
  if (isFirst) macros = {};
  postMessage(tex.length <= MAX_TEX_LENGTH ? mathml(forTemml(repaired(tex)), isDisplay) : null);
};
postMessage("ready");

function mathml(tex, displayMode) {
  try {
    const options = { displayMode, macros, maxSize: MAX_SIZE, throwOnError: true, trust: false, wrap: "tex" };
    const markup = temml.renderToString(tex, options);
    // The page's policy refuses a style in markup. Temml escapes the quotes in a formula's own text.
    return markup.length <= MAX_MATHML_LENGTH ? markup.replaceAll(' style="', ' data-style="') : null;
  } catch {
    return null;
  }
}

/** Undoes what a blog's editor does to TeX: it curls quotes, and takes one of the two backslashes that end a row. */
function repaired(tex) {
  return tex
    .replaceAll("\u00a0", " ")
    .replace(/[‘’]/g, "'")
    .replaceAll("–", "-")
    .replace(/\\+(?=[ \t]*\n)/g, (slashes) => (slashes.length % 2 ? "\\\\" : slashes));
}

/** Rewrites what MathJax has and Temml lacks. In MathJax, a macro also lasts to the end of the page. */
function forTemml(tex) {
  return tex
    .replace(/(?<!\\global)\\(def|let)(?![a-zA-Z])/g, "\\global\\$1")
    .replace(DEFINITION, (_, braced, bare, count = 0) => `\\gdef${braced ?? bare}${parameters(count)}`)
    .replace(OPERATOR, "\\gdef$2{\\operatorname$1{$3}}")
    .replace(/\\begin\{eqnarray\*?\}/g, "\\begin{darray}{rcl}")
    .replace(/\\end\{eqnarray\*?\}/g, "\\end{darray}")
    .replace(/\\mbox(?![a-zA-Z])/g, "\\text")
    .replace(/\\require\{\w+\}/g, "");
}

function parameters(count) {
  return "#1#2#3#4#5#6#7#8#9".slice(0, 2 * count);
}
