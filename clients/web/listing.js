import { get } from "./api.js";
import { card, emptyCard, updateCard } from "./card.js";
import { say } from "./catalogue.js";
import { element } from "./elements.js";
import { action } from "./feedback.js";
import { follow } from "./live.js";
import { paged } from "./paged.js";
import { sleep } from "./sleep.js";

const MAX_CACHE_AGE_MS = 2100; // the API's listings show any change within this time
const RETRY_AFTER_MS = 10_000;
const PAGE_SIZE = 20;
const NEWS_SIZE = 50; // news is looked for this far down, since the API moves most of one blog's burst off the first page
const POSTS_ABOVE_ASIDE = 3;

/**
 * Shows the posts that match a query, and keeps them up to date while they are in sight.
 *
 * The stream says only that something has happened. What is new in this listing is then asked of the API, so that no
 * rule of filters, order, copies or mutes is repeated here.
 */
export class Listing {
  node = element("div", { className: "listing" });
  shownUpTo; // the change cursor of the posts on the screen; those behind the notice came later
  #notice = element("div", { className: "notice", role: "status" });
  #shown = new Map();
  #arrived = new Set(); // the ids of the posts that the stream has brought since the first page
  #place = {};
  #query;
  #empty;
  #aside;
  #firstPage;
  #onFirstPage;
  #hasShownPartialMatch;
  #placesWithNews; // how many posts from the top it takes to show all that are announced
  #wasSeen;
  #changedAt = -Infinity;
  #askedAt = 0;
  #asking;

  static async of(view, query, empty = say("There are no posts here yet.")) {
    const listing = new Listing(query, empty);
    await listing.#load();
    view.whileSeen((signal) => listing.#watch(signal));
    return listing;
  }

  constructor(query, empty) {
    this.#query = query;
    this.#empty = empty;
    this.node.classList.toggle("mutable", !query.blog && !query.saved);
  }

  /** Calls `show` with the API's first page, now and whenever the listing starts again. */
  withFirstPage(show) {
    this.#onFirstPage = show;
    show(this.#firstPage);
  }

  /** Puts a node among the posts, below the first few. */
  interrupt(aside) {
    this.#aside = aside;
    const above = [...this.node.querySelectorAll(".card")].slice(0, POSTS_ABOVE_ASIDE);
    (above.at(-1) ?? this.node.lastChild).after(aside);
  }

  async #load(limit) {
    const first = await get("posts/", { ...this.#query, limit });
    this.#place.since = first.since;
    this.shownUpTo = first.since;
    this.#firstPage = first;
    this.#onFirstPage?.(first);
    this.#hasShownPartialMatch = false;
    this.#shown.clear();
    this.#arrived.clear();
    this.#notice.replaceChildren();
    const posts = paged(first, (post) => this.#card(post), {
      className: "cards",
      empty: this.#empty,
      more: say("More posts"),
    });
    this.node.replaceChildren(this.#notice, posts);
    if (this.#aside) this.interrupt(this.#aside);
  }

  #card(post) {
    if (this.#has(post)) return null;
    const node = card(post);
    this.#shown.set(post.id, { node, article: post.copy_of ?? post.id });
    if (!post.is_partial_match || this.#hasShownPartialMatch) return node;
    this.#hasShownPartialMatch = true;
    return [element("p", { className: "heading" }, say("Posts with some of the words")), node];
  }

  /** Says whether the post or a copy is shown. Which of two copies the API lists can change between two pages. */
  #has(post) {
    const isCopied = [...this.#shown.values()].some((shown) => shown.article === (post.copy_of ?? post.id));
    return this.#shown.has(post.id) || (isCopied && !this.#query.saved);
  }

  #watch(signal) {
    const { language, category, blog } = this.#query;
    const offline = element("p", {}, say("Reconnecting. New posts may be missing."));
    signal.addEventListener("abort", () => offline.remove());
    follow(this.#place, { language, category, blog }, signal, {
      change: (change) => {
        this.#apply(change);
        this.#noteChange(signal);
      },
      connected: (isConnected) => {
        if (!isConnected) return offline.isConnected || this.#notice.append(offline);
        if (offline.isConnected) this.#noteChange(signal);
        offline.remove();
      },
    });
    if (this.#wasSeen) this.#noteChange(signal); // the reader may have followed or bookmarked something meanwhile
    this.#wasSeen = true;
  }

  #apply({ type, id, data: post }) {
    if (type === "post.created") this.#arrived.add(id);
    const shown = this.#shown.get(id);
    if (shown && post) {
      shown.article = post.copy_of ?? id;
      updateCard(shown.node, post);
    } else if (shown) {
      this.#shown.delete(id);
      emptyCard(shown.node);
    }
  }

  #noteChange(signal) {
    if (this.#query.sort && this.#query.sort !== "saved") return; // the other orders have no news at the top
    this.#changedAt = performance.now();
    this.#keepAsking(signal);
  }

  /** Asks for the first page until an answer is recent enough to hold the last change. */
  async #keepAsking(signal) {
    if (this.#asking === signal) return;
    this.#asking = signal;
    while (this.#askedAt - MAX_CACHE_AGE_MS < this.#changedAt && !signal.aborted) {
      await sleep(MAX_CACHE_AGE_MS);
      const now = performance.now();
      try {
        this.#announce(await get("posts/", { ...this.#query, limit: NEWS_SIZE }));
        this.#askedAt = now;
      } catch {
        await sleep(RETRY_AFTER_MS);
      }
    }
    if (this.#asking === signal) this.#asking = null;
  }

  /**
   * A post below all that are shown is no news, since it has only moved up from the next page, unless the listing had
   * ended, or the post has just arrived and is as recent as they are.
   */
  #news(posts) {
    const lastShown = posts.slice(0, PAGE_SIZE).findLastIndex((post) => this.#has(post));
    const oldestShown = Math.min(...this.#firstPage.results.map((post) => Date.parse(post.listed_at)));
    const isRecent = (post) => this.#arrived.has(post.id) && Date.parse(post.listed_at) >= oldestShown;
    const isNews = (post, place) =>
      place < (lastShown < 0 ? PAGE_SIZE : lastShown) || !this.#firstPage.next || isRecent(post);
    return posts.filter((post, place) => !this.#has(post) && isNews(post, place));
  }

  #announce({ results }) {
    const news = this.#news(results);
    const count = news.length;
    this.#placesWithNews = results.indexOf(news.at(-1)) + 1;
    const label =
      this.#placesWithNews === NEWS_SIZE
        ? say("Show {count} new posts or more", { count })
        : say("Show {count} new posts", { count });
    const button = this.#notice.querySelector("button");
    if (!count) button?.parentNode.remove();
    else if (!button) this.#notice.prepend(action(label, () => this.#showNews(), { className: "main" }));
    else if (button.textContent !== label) button.textContent = label;
  }

  async #showNews() {
    await this.#load(Math.max(PAGE_SIZE, this.#placesWithNews));
    this.node.querySelector(".title a")?.focus({ preventScroll: true });
    if (this.node.getBoundingClientRect().top < 0) this.node.scrollIntoView();
  }
}
