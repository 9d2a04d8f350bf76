// Draws a post's own text and its attachments.
import { element, outward, inLanguage } from "./elements.js";

/** Draws a post's HTML, which the API has sanitised, for keyboards and screen readers too. Nothing else takes HTML. */
export function content(post) {
  const made = element("div", { className: "content", ...inLanguage(post.language) });
  if (post.content_html) made.innerHTML = post.content_html;
  else made.textContent = post.excerpt;
  for (const image of made.querySelectorAll("img:not([alt])")) image.alt = "";
  for (const wide of made.querySelectorAll("pre, table, math[display=block]")) wide.tabIndex = 0;
  for (const anchor of made.querySelectorAll("a[href]")) {
    const href = anchor.getAttribute("href");
    if (!href.startsWith("#")) anchor.target = "_blank";
    if (!anchor.textContent.trim() && !anchor.querySelector("img:not([alt=''])")) anchor.ariaLabel = href;
  }
  return made;
}

/** Draws the attachments that the text does not already show. */
export function attachments(post, text) {
  const shown = new Set([...text.querySelectorAll("[src]")].map((node) => node.getAttribute("src")));
  return post.attachments.filter((file) => !shown.has(file.url)).map(attachment);
}

function attachment({ url, type, title, duration, size }) {
  const kind = type.split("/")[0];
  if (kind === "image") return element("img", { className: "attachment", src: url, alt: title ?? "", loading: "lazy" });
  const caption = element(
    "figcaption",
    { className: "facts" },
    title && element("bdi", {}, title),
    duration && element("bdi", {}, duration < 60 ? `${duration} s` : `${Math.round(duration / 60)} min`),
    outward(url, {}, size > 100_000 ? `Download, ${(size / 1e6).toFixed(1)} MB` : "Download"),
  );
  const onerror = () => caption.append(element("span", { className: "wrong", role: "alert" }, "It cannot be played."));
  const player =
    ["audio", "video"].includes(kind) && element(kind, { src: url, controls: true, preload: "none", onerror });
  return element("figure", { className: "attachment" }, player, caption);
}
