// Holds the pages of a reader's followed blogs and bookmarks.
import { send, token } from "../api.js";
import { choices } from "../choices.js";
import { columns, emptyNote, row, title } from "../elements.js";
import { action } from "../feedback.js";
import { Listing } from "../listing.js";
import { link, reload } from "../router.js";

const WHICH = [
  ["", "All"],
  ["true", "Unread"],
];

export async function following(view) {
  const { unread } = view.params;
  const nobody = ["Follow some ", link({ view: "blogs" }, {}, "blogs"), ", and their posts will be here."];
  if (!token()) return [title("Following"), emptyNote(nobody)];
  const filter = { following: true };
  const listing = await Listing.of(view, { ...filter, unread }, unread ? "You have read everything." : nobody);
  const markAll = () => send("POST", "me/read/", { all: true, filter, up_to: listing.shownUpTo }).then(reload);
  return [
    title("Following"),
    row(choices(view, "unread", "Which posts", WHICH), action("Mark everything read", markAll)),
    columns(listing.node),
  ];
}

export async function saved(view) {
  const none = "Bookmark a post, and it will be here.";
  const posts = token() ? (await Listing.of(view, { saved: true, sort: "saved" }, none)).node : emptyNote(none);
  return [title("Bookmarks"), columns(posts)];
}
