import { count, element, picture } from "./elements.js";

const MINUTES = { year: 525_600, month: 43_200, day: 1440, hour: 60, minute: 1 };
const relative = new Intl.RelativeTimeFormat("en");

export function card(post) {
  const lang = post.language ?? "";
  // An undated post of a first import is listed at the start of 1970.
  const shownAt = Date.parse(post.listed_at) ? post.listed_at : post.found_at;
  const link = element("a", { href: post.click_url, target: "_blank", rel: "noopener" }, post.title || "Untitled");
  return element(
    "article",
    {},
    picture(post.thumbnails?.small),
    element(
      "div",
      {},
      element(
        "p",
        { className: "byline" },
        element("b", { dir: "auto" }, post.blog.name),
        element("time", { dateTime: shownAt }, age(shownAt)),
      ),
      element("h2", { lang, dir: "auto" }, link),
      element("p", { lang, dir: "auto", className: "excerpt" }, post.excerpt),
      element(
        "p",
        { className: "labels" },
        ...post.categories.map((slug) => element("span", {}, slug)),
        post.clicks && element("em", {}, count(post.clicks, "click")),
      ),
    ),
  );
}

export function updateAges() {
  for (const time of document.querySelectorAll("time")) time.textContent = age(time.dateTime);
}

function age(moment) {
  const minutes = (Date.now() - Date.parse(moment)) / 60_000;
  const unit = Object.keys(MINUTES).find((name) => minutes >= MINUTES[name]);
  return unit ? relative.format(-Math.floor(minutes / MINUTES[unit]), unit) : "just now";
}
