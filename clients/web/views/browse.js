// Holds the pages that find posts by tag and by month.
import { get } from "../api.js";
import { blogLink } from "../card.js";
import { columns, element, emptyNote, facts, row, title } from "../elements.js";
import { later } from "../feedback.js";
import { Listing } from "../listing.js";
import { feedLink, monthsPanel, tagsPanel } from "../panels.js";
import { link } from "../router.js";
import { monthName } from "../words.js";

export async function tag(view) {
  const { blog, language } = view.params;
  const query = { tag: view.params.tag.replaceAll(",", " "), blog, language }; // a comma can mean "or", and never counts
  const [listing, from] = await Promise.all([Listing.of(view, query), ofBlog(blog)]);
  const others = async () => tagsPanel(await get("tags/", { blog, language, limit: 30 }), { blog, language });
  return [
    title("Tagged ", element("bdi", {}, view.params.tag)),
    row(from, feedLink(query)),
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
      { after: `${month}-01`, before: end.toISOString(), blog, sort: "oldest" },
      "Nothing was posted then.",
    ),
    get("archive/", { blog }),
    ofBlog(blog),
  ]);
  const step = (to, rel, words) => to && link({ blog, month: to.month }, { rel }, `${words}: ${monthName(to.month)}`);
  const earlier = step(
    months.results.find((other) => other.month < month),
    "prev",
    "Earlier",
  );
  const next = step(
    months.results.findLast((other) => other.month > month),
    "next",
    "Later",
  );
  return [
    title(monthName(month)),
    row(from, facts(earlier, next)),
    columns(listing.node, monthsPanel(months, { blog })),
  ];
}

export async function archive() {
  const [months, tags] = await Promise.all([get("archive/"), get("tags/")]);
  const panels = [monthsPanel(months), tagsPanel(tags)];
  return [title("Archive"), panels.some(Boolean) ? panels : emptyNote("There are no posts yet.")];
}

async function ofBlog(id) {
  const [blog] = id ? (await get("blogs/", { ids: id })).results : [];
  return blog && facts(element("span", {}, "From ", blogLink(blog)));
}
