// Draws a post's own text, its picture and its attachments.
import { LANGUAGE, say } from "./catalogue.js";
import { element, image, outward, inLanguage } from "./elements.js";
import { showFormulas } from "./formulas.js";
import { showsPicture } from "./pictures.js";

/** Draws a post's HTML, which the API has sanitised, for keyboards and screen readers too. Nothing else takes HTML. */
export function content(post) {
  const made = element("div", { className: "content", ...inLanguage(post.language) });
  if (post.content_html) made.append(parseWithoutReferrers(post.content_html));
  else made.textContent = post.excerpt;
  for (const picture of made.querySelectorAll("img:not([alt])")) picture.alt = "";
  for (const wide of made.querySelectorAll("pre, table")) wide.tabIndex = 0;
  for (const anchor of made.querySelectorAll("a[href]")) {
    const href = anchor.getAttribute("href");
    // The API's `noreferrer` is left out, so that a blog can see where its visitor came from.
    if (!href.startsWith("#")) Object.assign(anchor, { target: "_blank", rel: "nofollow noopener" });
    if (!anchor.textContent.trim() && !anchor.querySelector("img:not([alt=''])")) anchor.ariaLabel = href;
  }
  showFormulas(made);
  return made;
}

/** Parses HTML in a template, where nothing loads until its pictures have been told to send no Referer. */
function parseWithoutReferrers(html) {
  const parsed = element("template", { innerHTML: html }).content;
  for (const picture of parsed.querySelectorAll("img")) picture.referrerPolicy = "no-referrer";
  for (const video of parsed.querySelectorAll("video[poster]")) {
    // A video takes no referrer policy, but uses a poster that was preloaded with one.
    const href = video.poster;
    video.removeAttribute("poster");
    const onload = () => (video.poster = href);
    video.before(element("link", { rel: "preload", as: "image", referrerPolicy: "no-referrer", href, onload }));
  }
  return parsed;
}

/** Draws the post's picture, unless the text shows it already. */
export function pictureAboveText(post, text) {
  if (!post.image_url || showsPicture(text, post.image_url)) return null;
  const shown = image(post.image_url, { className: "attachment", onerror: () => shown.remove() });
  return shown;
}

/** Draws the attachments that the text does not already show. */
export function attachments(post, text) {
  const shown = new Set([...text.querySelectorAll("[src]")].map((node) => node.getAttribute("src")));
  return post.attachments.filter((file) => !shown.has(file.url)).map(attachment);
}

function attachment({ url, type, title, duration, size }) {
  const kind = type.split("/")[0];
  if (kind === "image") return image(url, { className: "attachment", alt: title ?? "" });
  const caption = element(
    "figcaption",
    { className: "facts" },
    title && element("bdi", {}, title),
    duration && element("bdi", {}, durationInWords(duration)),
    outward(url, {}, size > 100_000 ? say("Download, {size} MB", { size: megabytes(size) }) : say("Download")),
  );
  const onerror = () =>
    caption.append(element("span", { className: "wrong", role: "alert" }, say("It cannot be played.")));
  const player =
    ["audio", "video"].includes(kind) && element(kind, { src: url, controls: true, preload: "none", onerror });
  return element("figure", { className: "attachment" }, player, caption);
}

function durationInWords(seconds) {
  if (seconds < 60) return say("{count} seconds", { count: seconds });
  return say("{count} minutes", { count: Math.round(seconds / 60) });
}

function megabytes(bytes) {
  return (bytes / 1e6).toLocaleString(LANGUAGE, { maximumFractionDigits: 1 });
}
