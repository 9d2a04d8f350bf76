// Says the site's own words in the visitor's language. A phrase is known by its English wording.
import { nodes } from "./elements.js";
import { recall, remember } from "./memory.js";
import { site } from "./site.js";

const ENGLISH = "en";
const PLACEHOLDER = /\{(\w+)\}/;
const CODE = /^[a-z]{2,3}(-[a-z]+)*$/i;
let english, catalogue;

// These are of the language that the site speaks to this visitor. Another choice loads the page again.
export let LANGUAGE, DIRECTION, MONTHS;

/** Loads the language of the address, or else the visitor's choice, or else the site's, which `siteLoaded` brings. */
export async function loadCatalogue(siteLoaded) {
  const asked = new URLSearchParams(location.search).get("lang");
  [english] = await Promise.all([load(ENGLISH), siteLoaded]);
  const isOffered = (code) => site.languages?.some((offered) => offered.code === code) ?? CODE.test(code ?? "");
  if (isOffered(asked) && !recall("lang")) remember("lang", asked);
  const wanted = [asked, recall("lang"), site.language, document.documentElement.lang].find(isOffered) ?? ENGLISH;
  // A static host may lack a language that the API offers.
  const translated = wanted !== ENGLISH && (await load(wanted).catch(() => null));
  catalogue = translated || english;
  LANGUAGE = translated ? wanted : ENGLISH;
  DIRECTION = catalogue.direction;
  MONTHS = catalogue.months;
}

/** The language goes into the address too, for a browser that allows no storage. */
export function chooseLanguage(code) {
  remember("lang", code);
  const here = new URL(location.href);
  here.searchParams.set("lang", code);
  history.replaceState(null, "", here);
  location.reload();
}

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

async function load(code) {
  const response = await fetch(new URL(`languages/${code}.json`, import.meta.url));
  return response.json();
}
