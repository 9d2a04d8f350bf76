import { get } from "../api.js";
import { card } from "../card.js";
import { say } from "../catalogue.js";
import { element, inLanguage, title } from "../elements.js";
import { postsAndBlogs } from "../panels.js";

export async function story(view) {
  const { title: name, blogs, posts } = await get(`stories/${view.params.story}/`);
  const language = posts.find((post) => post.title === name)?.language;
  return [
    Object.assign(title(name || say("A story")), name && inLanguage(language)),
    postsAndBlogs(posts.length, blogs),
    element(
      "div",
      { className: "cards mutable" },
      posts.map((post) => card(post)),
    ),
  ];
}
