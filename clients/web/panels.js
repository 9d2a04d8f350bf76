// Draws the lists that several pages show.
import { apiUrl } from "./addresses.js";
import { blogLink, postLink } from "./card.js";
import { element, face, facts, list, panel, inLanguage } from "./elements.js";
import { link } from "./router.js";
import { monthName, when } from "./words.js";

const counted = (label, number) => [element("bdi", {}, label), " ", element("small", {}, String(number))];

/** `within` holds further parameters for the links, such as a blog. */
export function tagsPanel(tags, within = {}) {
  const links = tags.results.map((tag) => link({ ...within, tag: tag.name }, {}, counted(tag.name, tag.post_count)));
  return links.length && panel("Tags", list("chips", links));
}

export function monthsPanel(months, within = {}) {
  const links = months.results.map(({ month, post_count: posts }) =>
    link({ ...within, month }, {}, counted(monthName(month), posts)),
  );
  return links.length && panel("Months", list("chips", links));
}

export function postsPanel(heading, posts) {
  const rows = posts.map((post) => [
    element("p", { className: "title", ...inLanguage(post.language) }, postLink(post)),
    facts(blogLink(post.blog), when(post.listed_at)),
  ]);
  return rows.length && panel(heading, list("rows", rows));
}

export function blogRow(blog, ...after) {
  const about = element("p", { className: "excerpt", ...inLanguage(blog.language) }, blog.description);
  return element("div", { className: "member" }, face(blog), element("div", {}, blogLink(blog), about, after));
}

export function feedLink(query) {
  return element("a", { className: "feed", href: apiUrl("posts.atom", query) }, "Feed");
}
