// Holds the page on which a member proves that a blog is theirs, and then looks after it. Its panels are in own/.
import { address } from "../addresses.js";
import { get, send, token } from "../api.js";
import { blogLink } from "../card.js";
import { say } from "../catalogue.js";
import { element, facts, panel, row, title } from "../elements.js";
import { action } from "../feedback.js";
import { forgetViews, go } from "../router.js";
import { emails } from "./own/emails.js";
import { figures } from "./own/figures.js";
import { health } from "./own/health.js";
import { moving } from "./own/moving.js";
import { posts } from "./own/posts.js";
import { otherOwners, proving } from "./own/proving.js";
import { settings } from "./own/settings.js";
import { topics } from "./own/topics.js";

export async function own(view) {
  const id = view.params.own;
  const unclaimed = (error) => ([401, 404].includes(error.status) ? null : Promise.reject(error));
  const [blog, claim] = await Promise.all([get(`blogs/${id}/`), token() && get(`me/blogs/${id}/`).catch(unclaimed)]);
  const counts = element("div", {});
  const showCounts = ({ post_count: count }) => {
    counts.replaceChildren(facts(blogLink(blog), say("{count} posts", { count })));
  };
  showCounts(blog);
  const head = [title(say("Your blog")), counts];
  if (!claim?.verified) return [head, proving(blog, claim)];

  const [figurePanels, postList, feedHealth] = await Promise.all([
    figures(blog, claim),
    posts(blog),
    health(blog, showPostsOf),
  ]);
  function showPostsOf(changedBlog) {
    showCounts(changedBlog);
    return postList.redraw();
  }
  const panels = [
    blog.failing_since && feedHealth.panel,
    figurePanels,
    postList.panel,
    topics(blog, showPostsOf),
    settings(blog),
    !blog.failing_since && feedHealth.panel,
    moving(blog, claim, feedHealth.redraw),
    emails(claim),
    otherOwners(claim),
    leaving(blog),
  ];
  return [head, element("div", { className: "panels own" }, panels)];
}

function leaving(blog) {
  const leave = async () => {
    const question = say("Take {blog} and its posts off this site? Only an admin can bring them back.", {
      blog: blog.name,
    });
    if (!confirm(question)) return;
    await send("DELETE", `blogs/${blog.id}/`);
    forgetViews();
    go(address({ view: "you" }));
  };
  return panel(say("Leaving"), row(action(say("Take my blog off this site"), leave)));
}
