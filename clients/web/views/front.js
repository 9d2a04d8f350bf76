import { get, getShared } from "../api.js";
import { blogLink, postLink } from "../card.js";
import { choices, filter, languageFilter } from "../choices.js";
import { columns, element, facts, list, panel, row, section, inLanguage, title } from "../elements.js";
import { later, part } from "../feedback.js";
import { graph } from "../graph.js";
import { Listing } from "../listing.js";
import { blogRow, feedLink, tagsPanel } from "../panels.js";
import { link } from "../router.js";
import { count } from "../words.js";

const ORDERS = [
  ["", "Latest"],
  ["popular", "Popular"],
  ["discussed", "Discussed"],
];
const WINDOWS = { popular: "week", discussed: "month" };
const NOTHING_RANKED = {
  popular: "Nobody has opened a post of the last week yet.",
  discussed: "No blog has linked to a post of the last month yet.",
};
const MAX_ANSWERS_SHOWN = 3; // of a story, until the reader opens it

export async function frontPage(view) {
  const { sort, language, category } = view.params;
  const query = { sort, language, category, window: WINDOWS[sort], ranked_only: WINDOWS[sort] && true };
  const [listing, languages, categories, talk] = await Promise.all([
    Listing.of(view, query, NOTHING_RANKED[sort]),
    getShared("languages/"),
    getShared("categories/"),
    !category && !sort && part(() => stories(language)),
  ]);
  const inUse = categories.results.filter(({ post_count: posts }) => posts).sort((a, b) => b.post_count - a.post_count);
  return [
    Object.assign(title("Posts"), { className: "unseen" }),
    row(choices(view, "sort", "Order", ORDERS), feedLink(query), languageFilter(view, languages)),
    filter(
      view,
      "category",
      "Category",
      "Everything",
      inUse.map(({ slug, name }) => [slug, name]),
    ),
    talk,
    columns(
      listing.node,
      later(() => side(language)),
    ),
  ];
}

async function stories(language) {
  const { results } = await get("stories/", { language, limit: 3 });
  return (
    results.length &&
    section("Talked about this week", element("div", { className: "stories mutable" }, results.map(story)))
  );
}

function story({ id, posts: [leader, ...rest], blogs }) {
  const rows = (posts) =>
    list(
      "rows",
      posts.map((post) => facts(postLink(post), blogLink(post.blog))),
    );
  const others = rest.slice(MAX_ANSWERS_SHOWN);
  const made = element(
    "article",
    { className: "panel story" },
    facts(blogLink(leader.blog), link({ story: id }, {}, `A story in ${count(blogs, "blog")}`)),
    element("h3", { className: "title", ...inLanguage(leader.language) }, postLink(leader)),
    rows(rest.slice(0, MAX_ANSWERS_SHOWN)),
    others.length && element("details", {}, element("summary", {}, count(others.length, "more post")), rows(others)),
  );
  made.dataset.blog = leader.blog.id;
  return made;
}

async function side(language) {
  const [blogs, tags, stats, timeseries] = await Promise.all([
    get("blogs/", { sort: "popular", window: "month", ranked_only: true, language, limit: 5 }),
    get("tags/", { language, limit: 14 }),
    getShared("stats/"),
    getShared("stats/timeseries/", { by: "language", days: 21 }),
  ]);
  const totals = facts(`${count(stats.posts, "post")} from ${count(stats.blogs, "blog")}`);
  return [
    blogs.results.length &&
      panel(
        "Most read blogs",
        list(
          "rows",
          blogs.results.map((blog) => blogRow(blog)),
        ),
      ),
    tagsPanel(tags, { language }),
    panel("Posts a day", element("figure", { className: "graph" }, graph(timeseries.series)), totals),
  ];
}
