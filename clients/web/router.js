// Shows the view that the address names, and keeps earlier ones for the Back button.
import { address } from "./addresses.js";
import { say } from "./catalogue.js";
import { element } from "./elements.js";
import { part } from "./feedback.js";

const MAX_KEPT_VIEWS = 12; // views that Back returns to as they were left
const NOT_OF_A_VIEW = ["lang", "cursor"]; // a cursor is for pages with no script, which have no "More posts"
const kept = new Map();
let main, hooks, current;

/**
 * Holds what a page is given: its `params`, and `whileSeen` for work that should stop when the reader looks away.
 * The page may set `title`, `description`, `canonical` and `feed`, for the document's head.
 */
class View {
  node = element("div", { className: "view" }, element("p", { className: "waiting" }, say("Loading…")));
  params = Object.fromEntries(
    [...new URLSearchParams(location.search)].filter(([name]) => !NOT_OF_A_VIEW.includes(name)),
  );
  focused;
  #tasks = [];
  #seen;

  /** The task is run each time that the view comes into sight, with a signal that ends as it leaves. */
  whileSeen(task) {
    this.#tasks.push(task);
    if (this.#seen) task(this.#seen.signal);
  }

  setSeen(isSeen) {
    this.#seen?.abort();
    this.#seen = isSeen ? new AbortController() : undefined;
    if (isSeen) for (const task of this.#tasks) task(this.#seen.signal);
  }

  /** Returns this view's address, with some of its parameters changed. */
  with(changes) {
    return address({ ...this.params, ...changes });
  }

  /** Changes some of this view's parameters, and the address with them, before the page has used them. */
  correct(changes) {
    Object.assign(this.params, changes);
    history.replaceState(history.state, "", this.with({}));
  }
}

export function link(params, properties, ...children) {
  return element("a", { href: address(params), ...properties }, ...children);
}

export function go(href) {
  if (href === location.pathname + location.search) {
    kept.delete(current.key);
    history.replaceState(null, "", href);
  } else history.pushState(null, "", href);
  show();
  scrollTo(0, 0);
}

export function reload() {
  go(location.pathname + location.search);
}

/** Returns the nodes that match the selector, in this view and in those that Back would return to. */
export function inEveryView(selector) {
  return [...new Set([current, ...kept.values()])].flatMap((view) => [...view.node.querySelectorAll(selector)]);
}

/** Drops those of the other views that are out of date, or all of them, so that Back loads them again. */
export function forgetViews(isOutOfDate = () => true) {
  for (const [key, view] of kept) if (view !== current && isOutOfDate(view)) kept.delete(key);
}

/**
 * Starts showing views in the node. Of the hooks, `choosePage` takes parameters, and returns an async function from a
 * view to its nodes. `afterShowing` and `beforeLeaving` each take a view.
 */
export function start(node, given) {
  main = node;
  hooks = given;
  document.addEventListener("click", followLink);
  document.addEventListener("visibilitychange", () => current.setSeen(!document.hidden));
  addEventListener("popstate", () => {
    if (!history.state) history.replaceState({ key: current.key }, ""); // a jump within the page, as to a footnote
    if (history.state.key !== current.key) show();
  });
  show();
}

function followLink(event) {
  const to = event.target.closest("a[href]");
  const isPlain = !(event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!to || !isPlain || to.target || to.hash || to.origin + to.pathname !== location.origin + location.pathname)
    return;
  event.preventDefault();
  go(to.pathname + to.search);
}

/** A kept view is put back at once, so the browser itself restores the place on it. */
function show() {
  const isFirst = !current;
  if (current) {
    current.focused = document.activeElement;
    current.setSeen(false);
    hooks.beforeLeaving(current);
  }
  const key = history.state?.key ?? Math.random();
  history.replaceState({ key }, "");
  const view = kept.get(key) ?? Object.assign(new View(), { key });
  current = view;
  if (!kept.delete(key)) fill(view, isFirst);
  kept.set(key, view);
  if (kept.size > MAX_KEPT_VIEWS) kept.delete(kept.keys().next().value);
  main.replaceChildren(view.node);
  view.focused?.focus({ preventScroll: true });
  view.setSeen(!document.hidden);
  hooks.afterShowing(view);
}

async function fill(view, isFirst) {
  const onFilled = () => {
    if (view !== current) return;
    hooks.afterShowing(view);
    if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
    else if (!isFirst) view.node.querySelector("h1")?.focus({ preventScroll: true });
  };
  view.node.replaceChildren(
    await part(() => hooks.choosePage(view.params)(view), { isPage: true, onRetried: onFilled }),
  );
  onFilled();
}
