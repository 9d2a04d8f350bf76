// Keeps the document's head true of the view, since browsers read it to share a page or to find its feed.
import { element, nodes } from "./elements.js";
import { site } from "./site.js";

const ABOUT_ONE_VIEW = [
  "link[rel=canonical], link[rel=alternate]",
  "meta[name=description], meta[name=robots], meta[property], meta[name^='twitter:']",
].join();

// Where Blogwire serves the site, its first answer has said all this of the first view, and more.
const served = [...document.head.querySelectorAll(ABOUT_ONE_VIEW)];
let firstView;

/** Uses the view's `description`, `canonical` and `feed`, which its page may have set. */
export function updateHead(view, isFrontPage) {
  const heading = !isFrontPage && (view.title ?? view.node.querySelector("h1")?.textContent);
  if (site.name) document.title = heading ? `${heading} · ${site.name}` : site.name;
  firstView ??= view;
  for (const node of document.head.querySelectorAll(ABOUT_ONE_VIEW)) node.remove();
  document.head.append(...(view === firstView && served.length ? served : tagsOf(view)));
}

function tagsOf({ description = site.description, canonical, feed = site.feed }) {
  return nodes(
    description && element("meta", { name: "description", content: description }),
    canonical && element("link", { rel: "canonical", href: canonical }),
    feed && element("link", { rel: "alternate", type: "application/atom+xml", href: feed }),
  );
}
