// Draws what the site has done for a member: their visits, their followers, and the posts that link to them.
import { apiUrl } from "../../addresses.js";
import { get, getShared } from "../../api.js";
import { say } from "../../catalogue.js";
import { element, emptyNote, facts, panel, paragraph } from "../../elements.js";
import { part } from "../../feedback.js";
import { graph } from "../../graph.js";
import { paged } from "../../paged.js";
import { postRow } from "../../panels.js";

const DAYS = 30;
const MENTIONS_PER_PAGE = 5;

/** Returns the panels for a proved owner's page. One that cannot be loaded says so, and leaves the others alone. */
export async function figures(blog, claim) {
  const [visitsPart, mentionsPart] = await Promise.all([part(() => visits(blog, claim)), part(() => mentions(blog))]);
  return [
    panel(say("Visits"), visitsPart),
    panel(say("Followers"), followers(claim)),
    panel(say("Who has linked to you"), mentionsPart),
  ];
}

async function visits(blog, claim) {
  const { series } = await getShared("stats/timeseries/", { metric: "clicks", blog: blog.id, days: DAYS });
  const recent = series[0].points.reduce((sum, point) => sum + point.value, 0);
  const meaning = note(say("A visit is one person opening one of your posts from this site, counted once a day."));
  if (!recent && !claim.clicks) return [emptyNote(say("Nobody has opened your posts from this site yet.")), meaning];
  const describe = (count) => say("{count} visits", { count });
  return [
    element(
      "div",
      {},
      figure(say("{count} visits in the last {days} days", { count: recent, days: DAYS })),
      claim.clicks > recent && facts(say("{count} visits in all", { count: claim.clicks })),
    ),
    recent && element("figure", { className: "graph" }, graph(series, { describe })),
    meaning,
  ];
}

function followers({ followers: count }) {
  return [
    count ? figure(say("{count} followers", { count })) : emptyNote(say("Nobody follows your blog here yet.")),
    note(say("Readers follow a blog from its page on this site. We never show who they are.")),
  ];
}

async function mentions(blog) {
  const filter = { mentioning_blog: blog.id };
  const first = await get("posts/", { ...filter, limit: MENTIONS_PER_PAGE });
  const empty = say("When another blog on this site links to one of your posts, that post will be listed here.");
  const feed = element("a", { href: apiUrl("posts.atom", filter) }, say("Get these in your feed reader"));
  return [paged(first, postRow, { className: "rows", empty }), paragraph(feed)];
}

function figure(words) {
  return element("p", { className: "figure" }, words);
}

function note(words) {
  return paragraph(element("small", { className: "detail" }, words));
}
