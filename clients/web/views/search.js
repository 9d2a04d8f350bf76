import { get, getShared } from "../api.js";
import { choices, languageFilter } from "../choices.js";
import { columns, element, row, section, title } from "../elements.js";
import { later, part } from "../feedback.js";
import { Listing } from "../listing.js";
import { blogRow, feedLink, tagsPanel } from "../panels.js";
import { link } from "../router.js";
import { count } from "../words.js";

const ORDERS = [
  ["", "Best match"],
  ["latest", "Latest"],
];
const HINT =
  'No post was found. Try fewer words. "Quotes" find a phrase, word* a beginning, and OR either of two words.';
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
    title("Search: ", element("bdi", {}, q)),
    row(choices(view, "sort", "Order", ORDERS), feedLink({ q, language }), languageFilter(view, languages)),
    blogs,
    summary,
    columns(
      listing.node,
      later(async () => tagsPanel(await get("tags/", { language, limit: 30 }), { language })),
    ),
  ];
}

function howMany({ count: posts, count_is_exact: isExact }) {
  return posts && element("p", { className: "count" }, `${isExact ? "" : "At least "}${count(posts, "post")}`);
}

function didYouMean({ suggestion }, view) {
  if (!suggestion) return null;
  return element(
    "p",
    {},
    "Did you mean ",
    element("a", { href: view.with({ q: suggestion }), dir: "auto" }, suggestion),
    "?",
  );
}

async function matchingBlogs(q) {
  // Suggestions put the blogs with such names first. The directory also knows the other forms of a word.
  const query = { q, limit: MAX_BLOGS_SHOWN + 1 };
  let { blogs } = await get("suggestions/", query);
  if (!blogs.length) blogs = (await get("blogs/", query)).results;
  const shown = blogs.slice(0, MAX_BLOGS_SHOWN).map((blog) => element("div", { className: "panel" }, blogRow(blog)));
  const all =
    blogs.length > MAX_BLOGS_SHOWN && element("p", { className: "more" }, link({ view: "blogs", q }, {}, "More blogs"));
  return shown.length && section("Blogs", element("div", { className: "members" }, shown), all);
}
