// Holds the pages that find posts by tag and by month.
import { get, getShared } from "../api.js";
import { blogLink } from "../card.js";
import { say, sayWithNodes } from "../catalogue.js";
import { languageFilter, useKeptLanguage } from "../choices.js";
import { columns, element, emptyNote, facts, row, title } from "../elements.js";
import { later } from "../feedback.js";
import { Listing } from "../listing.js";
import { feedLink, monthsPanel, tagsPanel } from "../panels.js";
import { link } from "../router.js";
import { monthName } from "../words.js";

export async function tag(view) {
  if (!view.params.blog) useKeptLanguage(view);
  const { blog, language } = view.params;
  const query = { tag: view.params.tag.replaceAll(",", " "), blog, language }; // a comma can mean "or", and never counts
  const [listing, from, languages] = await Promise.all([
    Listing.of(view, query),
    fromBlog(blog),
    getShared("languages/"),
  ]);
  const others = async () => tagsPanel(await get("tags/", { blog, language, limit: 30 }), { blog, language });
  return [
    title(sayWithNodes("Tagged {tag}", { tag: element("bdi", {}, view.params.tag) })),
    row(from, feedLink(view, query)),
    (!blog || language) && languageFilter(view, languages, { isKept: !blog }),
    columns(listing.node, later(others)),
  ];
}

export async function month(view) {
  const { month, blog } = view.params;
  const end = new Date(`${month}-01`);
  end.setUTCMonth(end.getUTCMonth() + 1);
  const [listing, months, from] = await Promise.all([
    Listing.of(
      view,
      { after: `${month}-01`, before: end.toISOString().slice(0, 10), blog, sort: "oldest" },
      say("Nothing was posted then."),
    ),
    get("archive/", { blog }),
    fromBlog(blog),
  ]);
  const earlier = months.results.find((other) => other.month < month)?.month;
  const next = months.results.findLast((other) => other.month > month)?.month;
  const steps = facts(
    earlier && link({ blog, month: earlier }, { rel: "prev" }, say("Earlier: {month}", { month: monthName(earlier) })),
    next && link({ blog, month: next }, { rel: "next" }, say("Later: {month}", { month: monthName(next) })),
  );
  return [title(monthName(month)), row(from, steps), columns(listing.node, monthsPanel(months, { blog }))];
}

export async function archive() {
  const [months, tags] = await Promise.all([get("archive/"), get("tags/")]);
  const panels = [monthsPanel(months), tagsPanel(tags)];
  return [title(say("Archive")), panels.some(Boolean) ? panels : emptyNote(say("There are no posts here yet."))];
}

async function fromBlog(id) {
  const [blog] = id ? (await get("blogs/", { ids: id })).results : [];
  return blog && facts(element("span", {}, sayWithNodes("From {blog}", { blog: blogLink(blog) })));
}
