import { get, getShared } from "../api.js";
import { say } from "../catalogue.js";
import { categoryFilter, choices, languageFilter, useKeptLanguage } from "../choices.js";
import { columns, element, panel, row, title } from "../elements.js";
import { later, part } from "../feedback.js";
import { graph } from "../graph.js";
import { Listing } from "../listing.js";
import { blogRow, feedLink, ofBlog, postsAndBlogs, tagsPanel } from "../panels.js";
import { site } from "../site.js";
import { talk } from "../talk.js";
import { languageName } from "../words.js";

const ORDERS = [
  ["", say("Latest")],
  ["trending", say("Trending")],
  ["popular", say("Popular")],
  ["discussed", say("Discussed")],
];
const PERIODS = [
  ["day", say("Past day")],
  ["week", say("Past week")],
  ["month", say("Past month")],
  ["all", say("All time")],
];
// These orders rank only the posts that have clicks or mentions. Two of them look back over a period.
const RANKINGS = new Map([
  ["trending", { empty: say("Nobody has opened a post yet.") }],
  ["popular", { period: "week", empty: say("Nobody has opened a post of this period yet.") }],
  ["discussed", { period: "month", empty: say("No blog has linked to a post of this period yet.") }],
]);
const HAS_SIDE_COLUMN = "(width >= 52rem)"; // as in styles/frame.css

export async function frontPage(view) {
  useKeptLanguage(view);
  const { sort, language, category } = view.params;
  const ranking = RANKINGS.get(sort);
  const window = ranking?.period && (view.params.window || ranking.period);
  const query = { sort, language, category, window, ranked_only: ranking && true };
  const [listing, languages, categories, talkedAbout] = await Promise.all([
    Listing.of(view, query, ranking?.empty),
    getShared("languages/"),
    getShared("categories/"),
    !category && part(() => talk(language)),
  ]);
  // On a phone the side column comes after all the posts, where few would find it.
  const isBeside = matchMedia(HAS_SIDE_COLUMN).matches;
  if (talkedAbout && !isBeside && !sort) listing.interrupt(talkedAbout);
  const periods = window && choices(view, "window", say("Period"), PERIODS, { fallback: ranking.period });
  return [
    Object.assign(title(say("Posts")), { className: "unseen" }),
    site.description && element("p", { className: "lead", dir: "auto" }, site.description),
    row(choices(view, "sort", say("Order"), ORDERS, { dropping: { window: "" } }), feedLink(view, query), periods),
    element(
      "div",
      { className: "filters" },
      languageFilter(view, languages, { isKept: true }),
      categoryFilter(view, categories),
    ),
    columns(listing.node, [(isBeside || sort) && talkedAbout, later(() => side(language))]),
  ];
}

async function side(language) {
  const [blogs, tags, stats, timeseries] = await Promise.all([
    get("blogs/", { sort: "popular", window: "month", ranked_only: true, language, limit: 5 }),
    get("tags/", { language, limit: 14 }),
    getShared("stats/"),
    getShared("stats/timeseries/", { by: "language", days: 21 }),
  ]);
  const mostRead = blogs.results.map((blog) => ofBlog(blog, blogRow(blog)));
  const bars = graph(timeseries.series, { label: languageName, describe: (count) => say("{count} posts", { count }) });
  const figure = element("figure", { className: "graph" }, bars.length ? bars : say("No posts in these weeks."));
  return [
    mostRead.length && panel(say("Most read blogs"), element("div", { className: "rows mutable" }, mostRead)),
    tagsPanel(tags, { language }),
    panel(say("Posts a day"), figure, postsAndBlogs(stats.posts, stats.blogs)),
  ];
}
