import { element, facts, outward, picture, inLanguage } from "./elements.js";
import { toggle } from "./reader.js";
import { link } from "./router.js";
import { count, when } from "./words.js";

export function postLink(post, words = post.title || "Untitled") {
  return link({ post: post.id }, { lang: post.language ?? "" }, words);
}

export function blogLink(blog) {
  return link({ blog: blog.id }, { className: "blog", dir: "auto" }, blog.name);
}

export function readingTime(post) {
  return post.reading_minutes && `${post.reading_minutes} min read`;
}

/** Links to a post's comments, or to the post if its feed gave only their count. */
export function commentsLink(post) {
  const href = post.comments_url ?? (post.comments && post.click_url);
  return href && outward(href, {}, post.comments === null ? "Comments" : count(post.comments, "comment"));
}

export function card(post, level = "h2") {
  const canPlay = post.attachments.find((file) => /^(audio|video)\//.test(file.type));
  const isInTitle = Boolean(post.snippet) && post.snippet === post.title;
  const [className, words] = post.snippet && !isInTitle ? ["excerpt snippet", marked(post)] : ["excerpt", post.excerpt];
  const made = element(
    "article",
    { className: post.read ? "card read" : "card" },
    element(
      "div",
      {},
      facts(blogLink(post.blog), when(post.listed_at), post.read && "Read"),
      element(
        level,
        { className: "title", ...inLanguage(post.language) },
        postLink(post, isInTitle ? marked(post) : undefined),
      ),
      element("p", { className, ...inLanguage(post.language) }, words),
      element(
        "div",
        { className: "foot" },
        facts(
          canPlay && (canPlay.type.startsWith("audio") ? "Audio" : "Video"),
          !canPlay && readingTime(post),
          post.comments && commentsLink(post),
          post.mentions && count(post.mentions, "mention"),
          post.clicks && count(post.clicks, "click"),
        ),
        toggle("saved", post),
      ),
    ),
    post.thumbnails && thumbnail(post.thumbnails),
  );
  made.dataset.blog = post.blog.id;
  return made;
}

/** Returns a box that has the picture's shape and colour before the picture has loaded, where the API knows them. */
function thumbnail({ small, width, height, color }) {
  const box = picture("thumbnail", small);
  if (!width) return box;
  box.style.setProperty("--shape", width / height);
  box.style.backgroundColor = color;
  // A logo on a transparent ground would vanish against its own colour.
  box.querySelector("img").addEventListener("load", () => box.style.removeProperty("background-color"));
  return box;
}

/** Replaces only the card's text, so that the keyboard's focus stays where it is. */
export function updateCard(node, post) {
  const words = { ".title a": post.title || "Untitled", ".excerpt:not(.snippet)": post.excerpt };
  for (const [selector, text] of Object.entries(words)) {
    const target = node.querySelector(selector);
    if (!target || target.textContent === text) continue;
    keepHeight(node);
    target.textContent = text;
  }
}

export function emptyCard(node) {
  keepHeight(node);
  node.className = "card gone";
  node.replaceChildren(element("p", {}, "This post is no longer listed here."));
}

/** Fixes a card's height, so that the posts below it stay where they are. */
function keepHeight(node) {
  if (node.hidden) return;
  Object.assign(node.style, { height: `${node.getBoundingClientRect().height}px`, overflowY: "auto" });
}

/** Returns the snippet with its matches marked. The API counts code points, where JavaScript counts UTF-16 units. */
function marked({ snippet, snippet_matches: matches }) {
  const letters = [...snippet];
  const between = (start, end) => letters.slice(start, end).join("");
  return [
    between(0, matches[0]?.start),
    matches.map(({ start, end }, at) => [
      element("mark", {}, between(start, end)),
      between(end, matches[at + 1]?.start),
    ]),
  ];
}
