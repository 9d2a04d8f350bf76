// Keeps bookmarks, follows and mutes. A visitor becomes a reader with the first thing that there is to keep.
import { keepToken, send, token, wasSignedOut } from "./api.js";
import { browserName } from "./browser.js";
import { say } from "./catalogue.js";
import { emptyNote } from "./elements.js";
import { action } from "./feedback.js";
import { forgetViews, inEveryView, link } from "./router.js";
import { noteUnreadChange } from "./unread.js";

const LABELS = {
  saved: (post) => [say("Bookmark"), say("Bookmark {title}", { title: post.title })],
  following: (blog) => [say("Follow"), say("Follow {blog}", { blog: blog.name })],
  muted: (blog) => [say("Mute"), say("Mute {blog}", { blog: blog.name })],
};
const VIEWS_OF_CHOSEN_BLOGS = ["following", "you"];
let becoming;

export async function sendAsReader(method, path, body) {
  if (!token()) await (becoming ??= becomeReader().finally(() => (becoming = null)));
  return send(method, path, body);
}

/** Returns a token for this browser: a new reader's or, given a code from another device, that device's reader's. */
export async function newToken(code) {
  return (await send("POST", "readers/", { code, device_name: browserName() })).token;
}

async function becomeReader() {
  const made = await newToken();
  if (!token()) keepToken(made); // unless another tab was first
  forgetViews((view) => view.params.view === "saved" || VIEWS_OF_CHOSEN_BLOGS.includes(view.params.view));
}

/** Returns what to show in place of a reader's things on a device that has been signed out, or null on any other. */
export function signedOutNote() {
  if (!wasSignedOut()) return null;
  const back = link({ view: "you" }, {}, say("Enter a code from another device to get your things back."));
  return emptyNote([say("This device has been signed out."), " ", back]);
}

/** Returns a button that bookmarks, follows or mutes `subject`, which is a post or a blog fresh from the API. */
export function toggle(kind, subject) {
  const path = `me/${kind}/${subject.id}/`;
  const change = async (button) => {
    const isWanted = button.ariaPressed !== "true";
    await sendAsReader(isWanted ? "PUT" : "DELETE", path);
    for (const twin of inEveryView(`[data-pick="${path}"]`)) twin.ariaPressed = String(isWanted);
    if (kind === "muted") showMute(subject, isWanted);
    if (kind !== "saved") {
      forgetViews((view) => VIEWS_OF_CHOSEN_BLOGS.includes(view.params.view));
      noteUnreadChange();
    }
  };
  const [label, ariaLabel] = LABELS[kind](subject);
  const box = action(label, change, { className: kind, ariaLabel, ariaPressed: String(Boolean(subject[kind])) });
  box.firstChild.dataset.pick = path;
  return box;
}

/** A muted blog's posts are hidden where they stand. A view that was made during a mute never had them. */
function showMute(blog, isMuted) {
  for (const node of inEveryView(`.mutable [data-blog="${blog.id}"]`)) node.hidden = isMuted;
  if (!isMuted) forgetViews((view) => !view.node.querySelector(`.mutable [data-blog="${blog.id}"]`));
}
