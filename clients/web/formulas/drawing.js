// Puts Temml's MathML in the place of each formula's source. Only a page that has TeX loads this module.
import { toMathml } from "./converting.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";
const ONE_LINE_PLACES = "h1, h2, h3, h4, h5, h6, .title, .excerpt";
const NEEDS_DISPLAY = /\\begin\{(?:equation|align|alignat|gather|multline|split|CD)\*?\}|\\tag\b/;
const TOO_DEEP = Array(60).fill("*").join(" > ");

const stylesAreReady = new Promise((resolve) => {
  const href = new URL("../vendor/Temml-Local.css", import.meta.url);
  const properties = { rel: "stylesheet", href, onload: resolve, onerror: resolve };
  document.head.append(Object.assign(document.createElement("link"), properties));
});

/** Draws one post's formulas, and returns the boxes of those that could be drawn. */
export async function drawFormulas(formulas) {
  for (const formula of formulas) {
    const fitsLine = !formula.isDisplay || formula.box.closest(ONE_LINE_PLACES);
    formula.isDisplay = !fitsLine || NEEDS_DISPLAY.test(formula.tex);
  }
  const [markups] = await Promise.all([toMathml(formulas), stylesAreReady]);
  const boxes = formulas.filter((formula, at) => markups[at] && draw(formula, markups[at])).map(({ box }) => box);
  numberEquations(boxes);
  return boxes;
}

function draw({ box, isDisplay, falseEmphases }, markup) {
  const parsed = Object.assign(document.createElement("template"), { innerHTML: markup }).content;
  if (parsed.querySelector(TOO_DEEP)) return false;
  for (const part of parsed.querySelectorAll("[data-style], [mathcolor], [mathbackground]")) applyStyle(part);
  // Temml makes links of references, and ids of labels. A post may have neither in our page.
  for (const part of parsed.querySelectorAll("[href]")) moveToData(part, "href");
  for (const part of parsed.querySelectorAll("[id]")) moveToData(part, "id");

  const isOnlyMacros = !parsed.querySelector("math *:not(mrow), a");
  box.classList.add(isDisplay ? "display" : "inline");
  box.classList.toggle("found", Boolean(box.querySelector("mark")));
  box.hidden = isOnlyMacros;
  box.replaceChildren(parsed);
  for (const emphasis of falseEmphases) emphasis?.replaceWith(...emphasis.childNodes);
  return true;
}

function moveToData(part, name) {
  part.setAttribute(`data-${name}`, part.getAttribute(name));
  part.removeAttribute(name);
}

/** Applies Temml's styles. The author's colours are left to formulas.css, which suits them to the dark. */
function applyStyle(part) {
  part.style.cssText = part.getAttribute("data-style") ?? "";
  part.removeAttribute("data-style");
  const ink = part.style.removeProperty("color") || part.getAttribute("mathcolor");
  const ground = part.getAttribute("mathbackground");
  if (ink) tint(part, "inked", ink);
  if (ground) tint(part, part.localName === "mspace" ? "ruled" : "shaded", ground);
}

function tint(part, className, colour) {
  part.classList.add(className);
  part.style.setProperty(`--${className}`, colour);
}

/** Numbers a post's equations from 1, and writes those numbers into the references to them. */
function numberEquations(boxes) {
  const all = (selector) => boxes.flatMap((box) => [...box.querySelectorAll(selector)]);
  for (const [at, place] of all(".tml-eqn").entries()) {
    place.setAttribute("class", "tml-tag");
    place.textContent = `(${at + 1})`;
  }
  const numbers = new Map(all("[data-id]").map((row) => [`#${row.dataset.id}`, row.querySelector(".tml-tag")]));
  for (const reference of all(".tml-ref")) {
    const number = numbers.get(reference.dataset.href)?.textContent.slice(0, 40).replace(/[()]/g, "") ?? "?";
    const text = document.createElementNS(MATHML, "mtext");
    text.textContent = reference.classList.contains("tml-eqref") ? `(${number})` : number;
    reference.replaceWith(reference.closest("math") ? text : text.textContent);
  }
}
