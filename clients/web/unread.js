// Marks posts read and unread, and keeps what the page says of that true.
import { get, send, token } from "./api.js";
import { LANGUAGE, say } from "./catalogue.js";
import { element } from "./elements.js";
import { action } from "./feedback.js";
import { inEveryView } from "./router.js";

const MAX_BADGE_AGE_MS = 30_000;
const changes = new EventTarget();

/** Calls `listener` whenever a reader's unread counts may have changed, until the signal ends. */
export function onUnreadChange(listener, signal) {
  changes.addEventListener("change", listener, { signal });
}

export function noteUnreadChange() {
  changes.dispatchEvent(new Event("change"));
}

/** Marks the post for a reader, and shows that wherever it stands. A mere visitor has no marks. */
export async function markPost(post, isRead) {
  if (!token()) return;
  await send("POST", isRead ? "me/read/" : "me/unread/", { posts: [post.id] });
  for (const node of inEveryView(`[data-post="${post.id}"]`)) node.classList.toggle("read", isRead);
  noteUnreadChange();
}

/** Returns a button that the styles show only within a post that has been read. */
export function markUnreadButton(post) {
  const mark = async (button) => {
    await markPost(post, false);
    button.closest("[data-post]").querySelector("[data-pick]").focus(); // since this button has gone
  };
  const ariaLabel = say("Mark unread: {title}", { title: post.title });
  return Object.assign(action(say("Mark unread"), mark, { ariaLabel }), { className: "action unmark" });
}

/** Shows how many posts of the blogs that a reader follows are unread. */
export class UnreadBadge {
  node = element("span", { className: "badge", hidden: true });
  #asked = { at: -Infinity };

  constructor() {
    onUnreadChange(() => this.#update());
    document.addEventListener("visibilitychange", () => document.hidden || this.updateIfOld());
  }

  updateIfOld() {
    if (this.#asked.token !== token() || performance.now() - this.#asked.at > MAX_BADGE_AGE_MS) this.#update();
  }

  async #update() {
    const asked = { at: performance.now(), token: token() };
    this.#asked = asked;
    // The Following page says what is wrong, so a failure here only leaves the badge out.
    const counts = token() && (await get("me/unread/", { following: true }).catch(() => null));
    if (asked !== this.#asked) return;
    const count = counts?.total ?? 0;
    this.node.hidden = !count;
    this.node.textContent = count.toLocaleString(LANGUAGE);
    this.node.title = say("{count} unread posts", { count });
  }
}
