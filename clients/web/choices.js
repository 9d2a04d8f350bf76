import { element } from "./elements.js";
import { languageName } from "./words.js";

/** Returns links that each set one parameter of the view. `options` are pairs of a value and its label. */
export function choices(view, name, label, options, className = "segments") {
  const links = options.map(([value, words]) => {
    const ariaCurrent = (view.params[name] ?? "") === value ? "true" : null;
    return element("a", { href: view.with({ [name]: value }), ariaCurrent }, words);
  });
  return element("nav", { className, ariaLabel: label }, links);
}

/** Returns the choices of a filter, or nothing where there is only one to choose from. */
export function filter(view, name, label, all, options) {
  return (options.length > 1 || view.params[name]) && choices(view, name, label, [["", all], ...options], "chips");
}

export function languageFilter(view, languages) {
  const options = languages.results.map(({ code }) => [code, languageName(code)]);
  return filter(view, "language", "Language", "All languages", options);
}
