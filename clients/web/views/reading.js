// Holds the pages of a reader's followed blogs and bookmarks.
import { get, send, token } from "../api.js";
import { say } from "../catalogue.js";
import { choices, filter } from "../choices.js";
import { columns, element, emptyNote, nodes, row, title } from "../elements.js";
import { action } from "../feedback.js";
import { Listing } from "../listing.js";
import { counted } from "../panels.js";
import { signedOutNote } from "../reader.js";
import { forgetViews, link, reload } from "../router.js";
import { noteUnreadChange, onUnreadChange } from "../unread.js";

const MAX_BLOGS_COUNTED = 100; // as many as one page of blogs holds

export async function following(view) {
  const { unread, blog } = view.params;
  const heading = title(say("Following"));
  if (!token()) return [heading, signedOutNote() ?? nobodyFollowed()];
  const which = { following: true, blog: blog ? [Number(blog)] : undefined };
  const empty = unread ? say("You have read everything.") : undefined;
  const [listing, followed, counts] = await Promise.all([
    Listing.of(view, { ...which, unread }, empty),
    get("blogs/", { following: true, limit: 1 }),
    unreadCounts(blog),
  ]);
  if (!followed.results.length) return [heading, nobodyFollowed()];

  const markAll = async () => {
    await send("POST", "me/read/", { all: true, filter: which, up_to: listing.shownUpTo });
    forgetViews();
    reload();
    noteUnreadChange();
  };
  const whichPosts = element("div", {});
  const whichBlogs = element("div", { className: "filters" });
  const showCounts = (latest) => {
    whichPosts.replaceChildren(unreadChoice(view, latest));
    whichBlogs.replaceChildren(...nodes(blogFilter(view, latest)));
  };
  showCounts(counts);
  listing.withFirstPage(noteUnreadChange); // new posts are unread too
  keepCounting(view, counts, showCounts);
  return [heading, row(whichPosts, action(say("Mark everything read"), markAll)), whichBlogs, columns(listing.node)];
}

function nobodyFollowed() {
  const find = link({ view: "blogs" }, {}, say("Find blogs to follow"));
  return emptyNote([say("You follow no blog yet. When you do, its posts will be here."), " ", find]);
}

/** Returns the total, and the blogs that have the most unread posts, with the chosen one even if it has none. */
async function unreadCounts(chosen) {
  const { total, results } = await get("me/unread/", { following: true });
  const counts = new Map(results.map(({ blog, unread }) => [String(blog), unread]));
  const mostFirst = [...counts.keys()].sort((first, second) => counts.get(second) - counts.get(first));
  const ids = [...new Set(nodes(chosen, mostFirst))].slice(0, MAX_BLOGS_COUNTED);
  const found = ids.length ? (await get("blogs/", { ids, limit: MAX_BLOGS_COUNTED })).results : [];
  const blogs = found.map(({ id, name }) => ({ id: String(id), name, unread: counts.get(String(id)) ?? 0 }));
  return { total, blogs: blogs.sort((first, second) => second.unread - first.unread) };
}

/** Counts again whenever a post is marked, and on a return to the view. A failure leaves the last counts standing. */
function keepCounting(view, first, show) {
  let shown = JSON.stringify(first);
  let wasSeen = false;
  const recount = async () => {
    const counts = await unreadCounts(view.params.blog).catch(() => null);
    if (!counts || JSON.stringify(counts) === shown) return;
    shown = JSON.stringify(counts);
    show(counts);
  };
  view.whileSeen((signal) => {
    onUnreadChange(recount, signal);
    if (wasSeen) recount();
    wasSeen = true;
  });
}

function unreadChoice(view, { total, blogs }) {
  const unread = blogs.find(({ id }) => id === view.params.blog)?.unread ?? total;
  const options = [
    ["", say("All")],
    ["true", counted(say("Unread"), unread)],
  ];
  return choices(view, "unread", say("Which posts"), options);
}

function blogFilter(view, { blogs }) {
  const options = blogs.map(({ id, name, unread }) => ({ value: id, words: counted(name, unread) }));
  return filter(view, "blog", say("Unread posts by blog"), say("All blogs"), options);
}

export async function saved(view) {
  const none = say("Bookmark a post, and it will be here.");
  const posts = token()
    ? (await Listing.of(view, { saved: true, sort: "saved" }, none)).node
    : (signedOutNote() ?? emptyNote(none));
  return [title(say("Bookmarks")), columns(posts)];
}
