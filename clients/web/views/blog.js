import { get } from "../api.js";
import { say } from "../catalogue.js";
import { columns, element, face, facts, outward, row, inLanguage, title } from "../elements.js";
import { later } from "../feedback.js";
import { Listing } from "../listing.js";
import { feedLink, monthsPanel, tagsPanel } from "../panels.js";
import { toggle } from "../reader.js";
import { link } from "../router.js";
import { languageName } from "../words.js";

export async function blog(view) {
  const within = { blog: view.params.blog };
  const [blog, listing] = await Promise.all([get(`blogs/${within.blog}/`), Listing.of(view, within)]);
  view.description = blog.description || undefined;
  const about = element(
    "div",
    {},
    title(blog.name),
    blog.description && element("p", inLanguage(blog.language), blog.description),
    facts(
      blog.handle,
      say("{count} posts", { count: blog.post_count }),
      blog.language && languageName(blog.language),
      blog.groups.map((group) => link({ view: "blogs", group }, {}, group)),
      blog.url && outward(blog.url, {}, say("Visit the blog")),
      link({ own: blog.id }, {}, say("Is it yours?")),
    ),
    row(toggle("following", blog), toggle("muted", blog), feedLink(view, within)),
  );
  const side = async () => {
    const [tags, months] = await Promise.all([get("tags/", { ...within, limit: 20 }), get("archive/", within)]);
    return [tagsPanel(tags, within), monthsPanel(months, within)];
  };
  return [element("div", { className: "member large" }, face(blog), about), columns(listing.node, later(side))];
}
