/** Strings among the children become text nodes, so nothing from a feed is ever read as HTML. */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...nodes(children));
  return made;
}

export function nodes(...children) {
  return children.flat(Infinity).filter(Boolean);
}

/** Returns the properties of an element that holds a blog's own words, which may run right to left. */
export function inLanguage(language) {
  return { lang: language ?? "", dir: "auto" };
}

export function title(...children) {
  return element("h1", { tabIndex: -1, dir: "auto" }, children);
}

export function paragraph(...children) {
  return element("p", { className: "prose" }, children);
}

/** Returns the note that is shown in the place of an empty list. */
export function emptyNote(words) {
  return element("p", { className: "empty" }, words);
}

/** Returns a code or a password, set apart so that it can be copied. */
export function secret(text) {
  return element("code", { className: "secret" }, text);
}

export function row(...children) {
  return element("div", { className: "row" }, children);
}

export function facts(...children) {
  return element(
    "p",
    { className: "facts" },
    nodes(children).map((fact) => element("bdi", {}, fact)),
  );
}

export function section(heading, ...children) {
  return element("section", {}, element("h2", { className: "heading" }, heading), children);
}

export function panel(heading, ...children) {
  return Object.assign(section(heading, children), { className: "panel" });
}

export function list(className, items) {
  return element(
    "ul",
    { className },
    items.map((item) => element("li", {}, item)),
  );
}

export function columns(wide, narrow) {
  return element("div", { className: "columns" }, element("div", {}, wide), element("div", {}, narrow));
}

export function outward(href, properties, ...children) {
  return element("a", { href, target: "_blank", rel: "noopener", ...properties }, children);
}

/** Returns an image that is asked for with no Referer, since some hosts refuse one that names another site. */
export function image(src, properties) {
  return element("img", { referrerPolicy: "no-referrer", loading: "lazy", alt: "", ...properties, src });
}

/** Returns a picture in a box. The box stays if the picture fails to load, so that nothing moves. */
export function picture(className, src, standIn) {
  const shown = src && image(src, { onerror: () => shown.remove() });
  return element("span", { className, ariaHidden: "true" }, standIn, shown);
}

export function face(blog) {
  return picture("face", blog.icon_url, [...blog.name][0]);
}
