import { address } from "./addresses.js";
import { getShared } from "./api.js";
import { offerCompletions } from "./completion.js";
import { element } from "./elements.js";
import { go, start } from "./router.js";
import { blog } from "./views/blog.js";
import { archive, month, tag } from "./views/browse.js";
import { directory } from "./views/directory.js";
import { frontPage } from "./views/front.js";
import { join, request } from "./views/join.js";
import { own } from "./views/own.js";
import { post } from "./views/post.js";
import { following, saved } from "./views/reading.js";
import { search } from "./views/search.js";
import { story } from "./views/story.js";
import { you } from "./views/you.js";
import { updateAges } from "./words.js";

const ID = /^\d+$/;
const NAMED = new Map(Object.entries({ following, saved, blogs: directory, archive, join, you }));
// The first of these parameters that an address has chooses its page. Some go into paths of the API, so are checked.
const PAGES = [
  ["post", post, ID],
  ["story", story, ID],
  ["own", own, ID],
  ["request", request, /^[\w-]+$/],
  ["month", month, /^\d{4}-(0[1-9]|1[0-2])$/],
  ["tag", tag, /./],
  ["q", search, /./],
  ["blog", blog, ID],
];

const header = document.querySelector("header");
const name = header.querySelector(".name");
const searchForm = header.querySelector("form");
let shown;

function choosePage(params) {
  if (params.view) return NAMED.get(params.view) ?? nothing;
  const [parameter, page, pattern] = PAGES.find(([parameter]) => params[parameter]) ?? [];
  if (!page) return frontPage;
  return pattern.test(params[parameter]) ? page : nothing;
}

function nothing() {
  throw Object.assign(new Error("There is nothing at this address."), { status: 404 });
}

function middle(node) {
  const { left, right } = node.getBoundingClientRect();
  return (left + right) / 2;
}

function updateHeader(view) {
  const heading = view.node.querySelector("h1")?.textContent;
  const isFrontPage = choosePage(view.params) === frontPage;
  document.title = heading && !isFrontPage ? `${heading} · ${name.textContent}` : name.textContent;
  for (const anchor of header.querySelectorAll("nav a")) {
    const named = new URL(anchor.href).searchParams.get("view");
    anchor.ariaCurrent = (named ? named === view.params.view : isFrontPage) ? "page" : null;
  }
  if (view !== shown) searchForm.q.value = view.params.view ? "" : (view.params.q ?? "");
  shown = view;
  for (const anchor of view.node.querySelectorAll("nav.chips [aria-current]")) {
    anchor.parentNode.scrollLeft += middle(anchor) - middle(anchor.parentNode); // on a phone, these scroll sideways
  }
  updateAges();
}

async function nameTheSite() {
  const site = await getShared("./");
  name.textContent = site.name;
  document.head.append(element("link", { rel: "alternate", type: "application/atom+xml", href: site.feed }));
  document
    .querySelector("footer")
    .append(
      element("span", {}, "Each post belongs to its blog."),
      element("a", { href: site.feed }, "Feed"),
      element("a", { href: new URL("blogs.opml", site.feed) }, "Blogs as OPML"),
      element("a", { href: site.docs }, "API"),
    );
  updateHeader(shown);
}

const keepTrying = (work) => work().catch(() => setTimeout(keepTrying, 10_000, work));

for (const anchor of header.querySelectorAll("a"))
  anchor.href = address(Object.fromEntries(new URL(anchor.href).searchParams));
searchForm.addEventListener("submit", (event) => {
  event.preventDefault();
  go(address({ q: searchForm.q.value.trim() }));
});
offerCompletions(searchForm.q);
start(choosePage, updateHeader);
keepTrying(nameTheSite);
setInterval(updateAges, 60_000);
