// Draws the rows of links that order and filter a listing.
import { LANGUAGE, say } from "./catalogue.js";
import { element } from "./elements.js";
import { recall, remember } from "./memory.js";
import { languageName } from "./words.js";

const READING_LANGUAGE = "language of posts";
// An option is in sight if it is one of the first few and, where options have a count of posts, is not rare.
const IN_SIGHT = { most: 5, leastShare: 0.03 };

/** Returns links that each set one parameter of the view. `options` are pairs of a value and its label. */
export function choices(view, name, label, options, { fallback = "", dropping = {} } = {}) {
  const links = options.map(([value, words]) => optionLink(view, name, value, words, { fallback, dropping }));
  return element("nav", { className: "segments", ariaLabel: label }, links);
}

function optionLink(view, name, value, words, { fallback = "", dropping = {} } = {}) {
  const ariaCurrent = (view.params[name] || fallback) === value ? "true" : null;
  const href = view.with({ ...dropping, [name]: value === fallback ? "" : value });
  return element("a", { href, ariaCurrent }, words);
}

/**
 * Returns the choices of a filter, or nothing where there is only one to choose from. Each option has a `value`, its
 * `words`, and perhaps a count of `posts`. They come in order of importance, and the last fold away unless `isPinned`.
 */
export function filter(view, name, label, all, options, onChoice) {
  if (options.length < 2 && !view.params[name]) return null;
  const total = options.reduce((sum, option) => sum + (option.posts ?? 0), 0);
  const isFolded = ({ value, posts, isPinned }, place) =>
    !isPinned && value !== view.params[name] && (place >= IN_SIGHT.most || posts < IN_SIGHT.leastShare * total);
  const links = [{ value: "", words: all }, ...options].map((option, place) => {
    const hidden = place > 0 && isFolded(option, place - 1);
    const onclick = () => onChoice?.(option.value);
    return Object.assign(optionLink(view, name, option.value, option.words), { hidden, onclick });
  });
  const made = element("nav", { className: "filter", ariaLabel: label }, element("div", { className: "chips" }, links));
  const folded = links.filter((anchor) => anchor.hidden);
  if (folded.length) made.append(unfoldButton(made, folded));
  return made;
}

function unfoldButton(box, folded) {
  const onclick = () => {
    for (const anchor of folded) anchor.hidden = false;
    box.classList.add("unfolded");
    button.remove();
    folded[0].focus();
  };
  const button = element("button", { type: "button", onclick }, say("{count} more", { count: folded.length }));
  return button;
}

function byImportance(first, second) {
  return Boolean(second.isPinned) - Boolean(first.isPinned) || second.posts - first.posts;
}

/** Offers the languages of posts. With `isKept`, the choice also holds for later views that call `useKeptLanguage`. */
export function languageFilter(view, languages, { isKept } = {}) {
  const options = languages.results.map(({ code, post_count: posts }) => ({ value: code, posts }));
  const chosen = view.params.language;
  if (chosen && !options.some((option) => option.value === chosen)) options.push({ value: chosen, posts: 0 });
  for (const option of options) option.words = element("bdi", {}, languageName(option.value));
  // Whoever reads the site in a language may want its posts, however few they are.
  const own = options.find((option) => option.value === LANGUAGE);
  if (own) own.isPinned = true;
  const keep = isKept ? (code) => remember(READING_LANGUAGE, code) : undefined;
  return filter(view, "language", say("Language"), say("All languages"), options.sort(byImportance), keep);
}

/** Gives a view whose address names no language of posts the one that the reader last chose. */
export function useKeptLanguage(view) {
  const language = recall(READING_LANGUAGE);
  if (language && !view.params.language) view.correct({ language });
}

export function categoryFilter(view, categories) {
  const options = categories.results
    .filter((category) => category.post_count || category.slug === view.params.category)
    .map(({ slug, name, names, post_count: posts }) => ({ value: slug, words: names[LANGUAGE] || name, posts }));
  return filter(view, "category", say("Category"), say("Everything"), options.sort(byImportance));
}
