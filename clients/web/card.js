// Draws a post as a card in a listing.
import { say } from "./catalogue.js";
import { element, face, facts, outward, picture, inLanguage } from "./elements.js";
import { showFormulas } from "./formulas.js";
import { toggle } from "./reader.js";
import { link } from "./router.js";
import { markPost, markUnreadButton } from "./unread.js";
import { when } from "./words.js";

const MAX_SPICE = 5;

export function titleOf(post) {
  return post.title || say("Untitled");
}

/** Links to the post's page here or, if that would show only a summary, straight to its blog. */
export function postLink(post, words = titleOf(post)) {
  const properties = { lang: post.language ?? "" };
  const made = leadsToBlog(post) ? linkToBlog(post, properties, words) : link({ post: post.id }, properties, words);
  showFormulas(made);
  return made;
}

/** Says whether the blog has more of the post than this site shows. */
export function isSummary(post) {
  return post.is_summary || post.blog.excerpt_only;
}

/** A podcast's notes are often a summary, but its page here has the player. */
function leadsToBlog(post) {
  return isSummary(post) && post.url && !playable(post);
}

function playable(post) {
  return post.attachments.find((file) => /^(audio|video)\//.test(file.type));
}

/** The reader is on their way to the blog, so a mark that fails is not worth a message. */
function linkToBlog(post, properties, words) {
  const markRead = (event) => event.button < 2 && void markPost(post, true).catch(() => {});
  return outward(
    post.click_url,
    { className: "onward", onclick: markRead, onauxclick: markRead, ...properties },
    words,
  );
}

export function blogLink(blog) {
  return link({ blog: blog.id }, { className: "blog", dir: "auto" }, blog.name);
}

/** Says whose a post is, and when it came. `time` may be given to make that a link. */
export function byline(post, time = when(post.listed_at)) {
  const isNamedAlready = post.blog.name.toLowerCase() === post.author.toLowerCase();
  const about = facts(blogLink(post.blog), !isNamedAlready && post.author, time);
  return element("div", { className: "byline" }, face(post.blog), about);
}

export function readingTime(post) {
  return post.reading_minutes && say("{count} min read", { count: post.reading_minutes });
}

/** Links to a post's comments, or to the post if its feed gave only their count. */
export function commentsLink(post) {
  const href = post.comments_url ?? (post.comments && post.click_url);
  return href && outward(href, {}, post.comments ? say("{count} comments", { count: post.comments }) : say("Comments"));
}

/** Shows how much a post is read, in chillies. Every post has the first, so a post with only that one shows none. */
export function spice(post) {
  if (post.spice < 2) return null;
  const visits = say("{count} visits", { count: post.clicks });
  const words = say("Spice {spice} of {most}: {visits}", { spice: post.spice, most: MAX_SPICE, visits });
  const chillies = Array.from({ length: post.spice }, () => element("i", {}));
  return element("span", { className: "spice", role: "img", ariaLabel: words, title: words }, chillies);
}

export function card(post, level = "h2") {
  const isInTitle = Boolean(post.snippet) && post.snippet === post.title;
  const [className, words] = post.snippet && !isInTitle ? ["excerpt snippet", marked(post)] : ["excerpt", post.excerpt];
  const title = postLink(post, isInTitle ? marked(post) : undefined);
  // The time of a summary links to its page here, which has its related posts.
  const time = leadsToBlog(post) ? link({ post: post.id }, {}, when(post.listed_at)) : undefined;
  const made = element(
    "article",
    { className: post.read ? "card read" : "card" },
    byline(post, time),
    element(level, { className: "title", ...inLanguage(post.language) }, title),
    element("p", { className, ...inLanguage(post.language) }, words),
    post.thumbnails && thumbnail(post.thumbnails),
    element("div", { className: "foot" }, figures(post), markUnreadButton(post), toggle("saved", post)),
  );
  Object.assign(made.dataset, { blog: post.blog.id, post: post.id, title: post.title });
  if (post.snippet) showFormulas(made.querySelector(".excerpt"));
  return made;
}

function figures(post) {
  const file = playable(post);
  return facts(
    spice(post),
    file ? (file.type.startsWith("audio") ? say("Audio") : say("Video")) : readingTime(post),
    leadsToBlog(post) && say("Opens on the blog"),
    post.comments && commentsLink(post),
    post.mentions && link({ post: post.id }, {}, say("{count} mentions", { count: post.mentions })),
  );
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
  const excerpt = node.querySelector(".excerpt:not(.snippet)");
  if (excerpt && excerpt.textContent !== post.excerpt) {
    keepHeight(node);
    excerpt.textContent = post.excerpt;
  }
  if (node.dataset.title !== post.title) {
    keepHeight(node);
    const title = node.querySelector(".title a");
    node.dataset.title = post.title;
    title.textContent = titleOf(post);
    showFormulas(title);
  }
}

export function emptyCard(node) {
  keepHeight(node);
  node.className = "card gone";
  node.replaceChildren(element("p", {}, say("This post is no longer listed here.")));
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
