import { get } from "./api.js";
import { updateAges } from "./card.js";
import { count, element, languageName, picture } from "./elements.js";
import { graph } from "./graph.js";
import { Timeline } from "./timeline.js";

const byId = (id) => document.getElementById(id);
let timeline;

function showPosts() {
  const chosen = [...new FormData(byId("switches"))].filter(([, value]) => value);
  timeline?.close();
  timeline = new Timeline(Object.fromEntries(chosen), showPosts);
}

/** Adds the choices that are not there yet, which leaves the reader's own choice and focus alone. */
function offer(name, choices) {
  const offered = new Set([...byId(name).elements].map((input) => input.value));
  for (const [value, label] of choices.filter(([value]) => !offered.has(value))) {
    byId(name).append(element("label", {}, element("input", { type: "radio", name, value }), label));
  }
}

async function showFigures() {
  const [languages, categories, stats, timeseries, blogs] = await Promise.all([
    get("languages/"),
    get("categories/"),
    get("stats/"),
    get("stats/timeseries/?by=language&days=21"),
    get("blogs/?sort=popular&limit=7"),
  ]);
  const inUse = categories.results.filter((it) => it.post_count).sort((a, b) => b.post_count - a.post_count);
  offer("language", languages.results.map(({ code }) => [code, languageName(code)]));
  offer("category", inUse.map(({ slug, name }) => [slug, name]));
  byId("totals").textContent = `${count(stats.posts, "post")} from ${count(stats.blogs, "blog")}`;
  byId("graph").replaceChildren(...graph(timeseries.series));
  byId("blogs").replaceChildren(...blogs.results.map(blogRow));
}

function blogRow(blog) {
  const words = element("div", {}, element("b", {}, blog.name), element("small", {}, blog.description));
  return element("li", { lang: blog.language ?? "" }, picture(blog.icon_url), words);
}

async function keepFiguresFresh() {
  updateAges();
  const pause = await showFigures().then(() => 60_000, () => 5000);
  setTimeout(keepFiguresFresh, pause);
}

byId("switches").addEventListener("change", () => {
  scrollTo(0, 0);
  showPosts();
});
showPosts();
keepFiguresFresh();
