import { follow, get } from "./api.js";
import { card } from "./card.js";
import { inOrder } from "./order.js";

const RETRY_MS = 3000;
const [list, end, connection] = ["posts", "end", "connection"].map((id) => document.getElementById(id));

/** The posts that match one filter: it grows as the reader scrolls, and follows changes until it is closed. */
export class Timeline {
  #shown = new Map();
  #closing = new AbortController();
  #nearEnd = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && this.#load(), {
    rootMargin: "600px",
  });
  #filter;
  #startOver;
  #next;
  #following = false;

  constructor(filter, startOver) {
    this.#filter = filter;
    this.#startOver = startOver;
    this.#next = `posts/?${new URLSearchParams(filter)}`;
    this.#load();
  }

  close() {
    this.#closing.abort();
    this.#nearEnd.disconnect();
  }

  async #load() {
    this.#nearEnd.disconnect();
    end.textContent = "Loading…";
    try {
      const page = await get(this.#next, this.#closing.signal);
      if (!this.#following) this.#begin(page.since);
      for (const post of page.results) if (!this.#shown.has(post.id)) list.append(this.#card(post));
      this.#next = page.next;
      this.#sayWhereItEnds();
      if (page.next) this.#nearEnd.observe(end);
    } catch (error) {
      if (this.#closing.signal.aborted) return;
      end.textContent = "Blogwire is not answering. Trying again…";
      this.#later(error.status === 410 ? this.#startOver : () => this.#load());
    }
  }

  #begin(since) {
    this.#following = true;
    list.replaceChildren();
    follow(since, this.#closing.signal, {
      change: (change) => this.#apply(change),
      connected: (live) => {
        connection.textContent = live ? "Live" : "Reconnecting";
        connection.classList.toggle("live", live);
      },
      lost: () => this.#later(this.#startOver),
    });
  }

  #apply({ id, data: post }) {
    const old = this.#shown.get(id)?.node;
    if (!post || !this.#matches(post) || this.#shown.has(post.copy_of)) {
      old?.remove();
      this.#shown.delete(id);
    } else if (old) {
      old.replaceWith(this.#card(post));
    } else if (!this.#filter.sort && !post.copy_of) {
      this.#insert(post);
    }
    this.#sayWhereItEnds();
  }

  /** A new post need not be the newest. One that belongs below all that is loaded comes with a later page. */
  #insert(post) {
    const shown = [...this.#shown.values()].map((it) => it.post);
    const ordered = inOrder([...shown, post]);
    if (ordered.at(-1) === post && this.#next) return;
    this.#card(post).classList.add("new");
    ordered.forEach(({ id }, place) => {
      const { node } = this.#shown.get(id);
      if (list.children[place] !== node) list.insertBefore(node, list.children[place] ?? null);
    });
  }

  #matches(post) {
    const { language, category } = this.#filter;
    return (!language || post.language === language) && (!category || post.categories.includes(category));
  }

  #card(post) {
    const node = card(post);
    this.#shown.set(post.id, { post, node });
    return node;
  }

  #sayWhereItEnds() {
    end.textContent = this.#next ? "" : this.#shown.size ? "That is every post." : "No posts here yet.";
  }

  #later(action) {
    setTimeout(() => this.#closing.signal.aborted || action(), RETRY_MS);
  }
}
