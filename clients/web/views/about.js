import { getShared } from "../api.js";
import { LANGUAGE, say } from "../catalogue.js";
import { content } from "../content.js";
import { columns, element, panel, paragraph, row, title } from "../elements.js";
import { postsAndBlogs } from "../panels.js";
import { link } from "../router.js";
import { site } from "../site.js";

export async function about() {
  const [page, stats] = await Promise.all([getShared("about/", { language: LANGUAGE }), getShared("stats/")]);
  const usual = paragraph(say("This site gathers the posts of its members' blogs, and links each one to its blog."));
  const article = element(
    "article",
    { className: "panel whole" },
    title(say("About {site}", { site: site.name })),
    site.description && element("p", { className: "lead", dir: "auto" }, site.description),
    page.content_html ? content(page) : usual,
  );
  const links = row(
    link({ view: "join" }, { className: "button main" }, say("Add your blog")),
    link({ view: "blogs" }, { className: "button" }, say("See the blogs")),
  );
  return columns(article, panel(say("The community"), postsAndBlogs(stats.posts, stats.blogs), links));
}
