// Draws what the blogs are talking about: the topics of the last days, and the stories of the week.
import { get } from "./api.js";
import { blogLink, postLink } from "./card.js";
import { say } from "./catalogue.js";
import { element, facts, inLanguage, list, panel } from "./elements.js";
import { counted, ofBlog } from "./panels.js";
import { link } from "./router.js";

export async function talk(language) {
  const [topics, stories] = await Promise.all([
    get("stats/topics/", { language, limit: 8 }),
    get("stories/", { language, limit: 3 }),
  ]);
  const storyRows = element("div", { className: "rows mutable" }, stories.results.map(story));
  return [
    topics.results.length && panel(say("Trending topics"), list("chips", topics.results.map(topic))),
    stories.results.length && panel(say("Talked about this week"), storyRows),
  ];
}

/** A topic leads to a search for its phrase, which goes on finding its posts when it has stopped trending. */
function topic({ term, language, posts }) {
  return link({ q: `"${term.replaceAll('"', " ")}"`, sort: "latest" }, { lang: language }, counted(term, posts));
}

function story({ id, posts: [leader], blogs }) {
  const made = element(
    "article",
    { className: "story" },
    element("h3", { className: "title", ...inLanguage(leader.language) }, postLink(leader)),
    facts(blogLink(leader.blog), link({ story: id }, {}, say("A story in {count} blogs", { count: blogs }))),
  );
  return ofBlog(leader.blog, made);
}
