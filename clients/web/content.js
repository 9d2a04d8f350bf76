// A post's own text and its attachments.
import { element, outward, spoken } from "./elements.js";

/** The one place that takes HTML, which the API has sanitised. What follows is for keyboards and screen readers. */
export function content(post) {
  const made = element("div", { className: "content", ...spoken(post.language) });
  if (post.content_html) made.innerHTML = post.content_html;
  else made.textContent = post.excerpt;
  for (const image of made.querySelectorAll("img:not([alt])")) image.alt = "";
  for (const wide of made.querySelectorAll("pre, table, math[display=block]")) wide.tabIndex = 0;
  for (const it of made.querySelectorAll("a[href]")) {
    const href = it.getAttribute("href");
    if (!href.startsWith("#")) it.target = "_blank";
    if (!it.textContent.trim() && !it.querySelector("img:not([alt=''])")) it.ariaLabel = href;
  }
  return made;
}

/** Those that the text does not already show. */
export function attachments(post, text) {
  const shown = new Set([...text.querySelectorAll("[src]")].map((it) => it.getAttribute("src")));
  return post.attachments.filter((it) => !shown.has(it.url)).map(attachment);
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
