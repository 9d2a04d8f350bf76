// Says the site's own words in the visitor's language. A phrase is known by its English wording.
import { nodes } from "./elements.js";
import { recall, remember } from "./memory.js";
import { site } from "./site.js";

const ENGLISH = "en";
const PLACEHOLDER = /\{(\w+)\}/;

const isOffered = (code) => code && (site.languages?.some((offered) => offered.code === code) ?? /^[\w-]+$/.test(code));
const asked = new URLSearchParams(location.search).get("lang");
if (isOffered(asked)) remember("lang", asked);
const wanted = [asked, recall("lang"), site.language].find(isOffered) ?? ENGLISH;
const [english, translated] = await Promise.all([load(ENGLISH), wanted !== ENGLISH && load(wanted)]);
const catalogue = translated || english;

/** The code of the language that the site speaks to this visitor. Another choice loads the page again. */
export const LANGUAGE = translated ? wanted : ENGLISH;
export const DIRECTION = catalogue.direction;
export const MONTHS = catalogue.months;

/** Returns the phrase as text, with each `{name}` replaced by its value. `count` chooses the plural. */
export function say(phrase, values) {
  return sayWithNodes(phrase, values).join("");
}

/** Does as `say` does for values that may be nodes, and returns a list of texts and nodes. */
export function sayWithNodes(phrase, values = {}) {
  const [language, from] = catalogue.phrases[phrase] ? [LANGUAGE, catalogue] : [ENGLISH, english];
  let wording = from.phrases[phrase] ?? phrase;
  if (wording.other) wording = wording[new Intl.PluralRules(language).select(values.count)] || wording.other;
  const valueOf = (name) => {
    const value = values[name] ?? "";
    if (typeof value !== "number") return value;
    return name === "count" ? value.toLocaleString(language) : String(value);
  };
  // Splitting puts the names of the placeholders in the odd places.
  return nodes(wording.split(PLACEHOLDER).map((piece, place) => (place % 2 ? valueOf(piece) : piece)));
}

/** A static host may lack a language that the API offers. The site then speaks English. */
async function load(code) {
  const response = await fetch(new URL(`languages/${code}.json`, import.meta.url));
  return response.json().catch(() => null);
}
