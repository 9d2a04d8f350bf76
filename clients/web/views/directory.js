import { get, getShared } from "../api.js";
import { choices, filter, languageFilter } from "../choices.js";
import { element, facts, row, title } from "../elements.js";
import { field, form } from "../feedback.js";
import { paged } from "../paged.js";
import { blogRow } from "../panels.js";
import { toggle } from "../reader.js";
import { go } from "../router.js";
import { count, when } from "../words.js";

const ORDERS = [
  ["", "By name"],
  ["last_post", "Last post"],
  ["popular", "Most read"],
  ["newest", "Newest"],
];

export async function directory(view) {
  const { q, sort, language, group } = view.params;
  const isMostRead = sort === "popular";
  const empty = isMostRead ? "No blog here has been read yet." : "No blog was found.";
  const [first, languages, groups] = await Promise.all([
    get("blogs/", { q, sort, language, group, ranked_only: isMostRead || null, limit: 60 }),
    getShared("languages/"),
    getShared("groups/"),
  ]);
  const byName = field("Find a blog", { name: "q", type: "search", value: q ?? "" });
  return [
    title("Blogs"),
    Object.assign(
      form(byName, "Find", (values) => go(view.with(values))),
      { className: "inline" },
    ),
    row(choices(view, "sort", "Order", ORDERS), languageFilter(view, languages)),
    filter(
      view,
      "group",
      "Group",
      "All groups",
      groups.results.map(({ name }) => [name, name]),
    ),
    paged(first, member, { className: "members", empty, more: "More blogs" }),
  ];
}

function member(blog) {
  const figures = facts(count(blog.post_count, "post"), blog.last_post_at && when(blog.last_post_at));
  return element(
    "div",
    { className: "panel" },
    blogRow(blog, element("div", { className: "foot" }, figures, toggle("following", blog))),
  );
}
