/** Strings among the children become text nodes, so nothing from a feed is ever read as HTML. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function picture(src) {
  return src && element("img", { src, alt: "", loading: "lazy", onerror: (event) => event.target.remove() });
}

export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A language's name for itself. Browsers carry the names in only some languages, and fall back to their own. */
export function languageName(code) {
  const known = { si: "සිංහල", ta: "தமிழ்", und: "Other" };
  return known[code] ?? new Intl.DisplayNames([code], { type: "language" }).of(code);
}
