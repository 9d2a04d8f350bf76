import { get, getShared } from "../api.js";
import { say } from "../catalogue.js";
import { choices, filter, languageFilter } from "../choices.js";
import { element, facts, row, title } from "../elements.js";
import { field, form } from "../feedback.js";
import { paged } from "../paged.js";
import { blogRow } from "../panels.js";
import { toggle } from "../reader.js";
import { go } from "../router.js";
import { when } from "../words.js";

const ORDERS = [
  ["", say("By name")],
  ["last_post", say("Last post")],
  ["popular", say("Most read")],
  ["newest", say("Newest")],
];

export async function directory(view) {
  const { q, sort, language, group } = view.params;
  const isMostRead = sort === "popular";
  const empty = isMostRead ? say("No blog here has been read yet.") : say("No blog was found.");
  const [first, languages, groups] = await Promise.all([
    get("blogs/", { q, sort, language, group, ranked_only: isMostRead || null, limit: 60 }),
    getShared("languages/"),
    getShared("groups/"),
  ]);
  const byName = field(say("Find a blog"), { name: "q", type: "search", value: q ?? "" });
  return [
    title(say("Blogs")),
    Object.assign(
      form(byName, say("Find"), (values) => go(view.with(values))),
      { className: "inline" },
    ),
    row(choices(view, "sort", say("Order"), ORDERS)),
    languageFilter(view, languages),
    filter(
      view,
      "group",
      say("Group"),
      say("All groups"),
      groups.results.map(({ name }) => ({ value: name, words: name })),
    ),
    paged(first, member, { className: "members", empty, more: say("More blogs") }),
  ];
}

function member(blog) {
  const figures = facts(say("{count} posts", { count: blog.post_count }), blog.last_post_at && when(blog.last_post_at));
  return element(
    "div",
    { className: "panel" },
    blogRow(blog, element("div", { className: "foot" }, figures, toggle("following", blog))),
  );
}
