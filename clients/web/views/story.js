import { get } from "../api.js";
import { card } from "../card.js";
import { element, facts, inLanguage, title } from "../elements.js";
import { count } from "../words.js";

export async function story(view) {
  const { title: name, blogs, posts } = await get(`stories/${view.params.story}/`);
  const language = posts.find((post) => post.title === name)?.language;
  return [
    Object.assign(title(name || "A story"), name && inLanguage(language)),
    facts(`${count(posts.length, "post")} from ${count(blogs, "blog")}`),
    element(
      "div",
      { className: "cards mutable" },
      posts.map((post) => card(post)),
    ),
  ];
}
