import { get, getShared } from "../api.js";
import { say, sayWithNodes } from "../catalogue.js";
import { choices, languageFilter } from "../choices.js";
import { columns, element, row, section, title } from "../elements.js";
import { later, part } from "../feedback.js";
import { Listing } from "../listing.js";
import { blogRow, feedLink, tagsPanel } from "../panels.js";
import { link } from "../router.js";

const ORDERS = [
  ["", say("Best match")],
  ["latest", say("Latest")],
];
const HINT = say(
  'No post was found. Try fewer words. "Quotes" find a phrase, word* a beginning, and OR either of two words.',
);
const MAX_BLOGS_SHOWN = 3;

export async function search(view) {
  const { q, language, sort } = view.params;
  const query = { q, language, sort: sort === "latest" ? undefined : "relevance", include: "count" };
  const [listing, languages, blogs] = await Promise.all([
    Listing.of(view, query, HINT),
    getShared("languages/"),
    part(() => matchingBlogs(q)),
  ]);
  const summary = element("div", { className: "found", role: "status" });
  listing.withFirstPage((page) => summary.replaceChildren(...[howMany(page), didYouMean(page, view)].filter(Boolean)));
  return [
    title(sayWithNodes("Search: {words}", { words: element("bdi", {}, q) })),
    row(choices(view, "sort", say("Order"), ORDERS), feedLink(view, { q, language })),
    languageFilter(view, languages),
    blogs,
    summary,
    columns(
      listing.node,
      later(async () => tagsPanel(await get("tags/", { language, limit: 30 }), { language })),
    ),
  ];
}

function howMany({ count, count_is_exact: isExact }) {
  const words = isExact ? say("{count} posts", { count }) : say("At least {count} posts", { count });
  return count && element("p", { className: "count" }, words);
}

function didYouMean({ suggestion }, view) {
  if (!suggestion) return null;
  const words = element("a", { href: view.with({ q: suggestion }), dir: "auto" }, suggestion);
  return element("p", {}, sayWithNodes("Did you mean {words}?", { words }));
}

async function matchingBlogs(q) {
  // Suggestions put the blogs with such names first. The directory also knows the other forms of a word.
  const query = { q, limit: MAX_BLOGS_SHOWN + 1 };
  let { blogs } = await get("suggestions/", query);
  if (!blogs.length) blogs = (await get("blogs/", query)).results;
  const shown = blogs.slice(0, MAX_BLOGS_SHOWN).map((blog) => element("div", { className: "panel" }, blogRow(blog)));
  const all =
    blogs.length > MAX_BLOGS_SHOWN &&
    element("p", { className: "more" }, link({ view: "blogs", q }, {}, say("More blogs")));
  return shown.length && section(say("Blogs"), element("div", { className: "members" }, shown), all);
}
