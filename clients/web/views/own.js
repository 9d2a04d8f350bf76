// Holds the page on which a member proves that a blog is theirs, and then looks after it.
import { address } from "../addresses.js";
import { get, send, token } from "../api.js";
import { blogLink } from "../card.js";
import { element, facts, list, panel, paragraph, row, title } from "../elements.js";
import { action, field, form } from "../feedback.js";
import { languageCorrection } from "../language.js";
import { paged } from "../paged.js";
import { sendAsReader } from "../reader.js";
import { forgetViews, go, reload } from "../router.js";
import { count, when } from "../words.js";

const STATES = {
  retracted: "Hidden by you",
  hidden: "Hidden by an admin",
  held: "Waiting for an admin",
  deleted: "Withdrawn from your blog",
  erased: "Erased by an admin",
};
const RESULTS = { changed: "Changed", unchanged: "Nothing new", pushed: "Sent by your hub", failed: "Failed" };

export async function own(view) {
  const id = view.params.own;
  const unclaimed = (error) => ([401, 404].includes(error.status) ? null : Promise.reject(error));
  const [blog, claim] = await Promise.all([get(`blogs/${id}/`), token() && get(`me/blogs/${id}/`).catch(unclaimed)]);
  const head = [
    title("Your blog"),
    facts(blogLink(blog), count(blog.post_count, "post"), claim?.clicks && count(claim.clicks, "click")),
  ];
  if (!claim?.verified) return [head, proving(blog, claim)];
  const [posts, polls] = await Promise.all([
    get(`me/blogs/${id}/posts/`, { limit: 10 }),
    get(`blogs/${id}/polls/`, { limit: 5 }),
  ]);
  return [
    head,
    element(
      "div",
      { className: "panels" },
      panel("Posts", paged(posts, ownPost, { className: "rows", empty: "None has been read yet." })),
      settings(blog, claim),
      health(blog, polls),
      warnings(blog, claim),
      leaving(blog),
    ),
  ];
}

function proving(blog, claim) {
  const ask = async () => {
    const answer = await sendAsReader("POST", "me/blogs/", { blog: blog.id });
    return answer.verified || !claim ? reload() : answer.detail;
  };
  const steps = claim && [
    paragraph("Put this in your feed's description, which is often called the tagline:"),
    element("code", { className: "secret" }, claim.proof),
    paragraph("Or put this in the head of your home page:"),
    element("code", { className: "secret" }, `<meta name="blogwire" content="${claim.proof}">`),
  ];
  const why = paragraph(
    "Prove that it is yours, and you can see its clicks, hide its posts and choose what is listed.",
  );
  return panel("Prove it", why, steps, action(claim ? "Look for it now" : "Get a proof", ask, { className: "main" }));
}

function ownPost(post) {
  const state = element("span", {});
  const showState = () =>
    (state.textContent = STATES[post.state] ?? (post.kept_out_by ? `Kept out by ${post.kept_out_by}` : "Listed"));
  const change = async (button) => {
    post.state = (await send("PATCH", `posts/${post.id}/`, { hidden: post.state === "public" })).state;
    button.ariaPressed = String(post.state === "retracted");
    showState();
  };
  showState();
  const properties = { ariaLabel: `Hide ${post.title}`, ariaPressed: String(post.state === "retracted") };
  const hide = ["public", "retracted"].includes(post.state) && action("Hide", change, properties);
  return element(
    "div",
    {},
    element("p", { className: "title", dir: "auto" }, post.title || "Untitled"),
    element("div", { className: "foot" }, facts(when(post.listed_at), count(post.clicks, "click"), state), hide),
    post.state !== "erased" && languageCorrection(post),
  );
}

/** Only what was changed is sent, since a field that is sent stops following the feed. */
function settings(blog, claim) {
  const unset = { image_url: blog.image_url ?? "", feed_url: blog.feed_url ?? "" };
  const saved = { ...blog, ...unset, only_tags: blog.only_tags.join("\n") };
  const text = (name, more) => ({ name, value: saved[name], ...more });
  const fields = [
    field("Name", text("name"), "Leave it empty to use your feed's."),
    field("Picture's address", text("image_url", { dir: "ltr" })),
    field("Feed's address", text("feed_url", { dir: "ltr", required: blog.feed_url !== null }), waiting(claim)),
    field("Only posts with one of these tags", text("only_tags", { tag: "textarea" }), "One a line."),
    field("Only posts that match", text("filter", { tag: "textarea" }), "Regular expressions, one a line."),
    field("No posts that match", text("exclude", { tag: "textarea" }), "Regular expressions, one a line."),
    field("Show only excerpts here", { name: "excerpt_only", type: "checkbox", checked: blog.excerpt_only }),
    field(
      "Read my posts' pages",
      { name: "read_pages", type: "checkbox", checked: blog.read_pages },
      "If your feed gives a summary or no picture, we read the post's page to make it searchable and find its picture, but never republish its text.",
    ),
  ];
  const save = async (values) => {
    const changes = Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== saved[name]));
    const tags = "only_tags" in changes && { only_tags: values.only_tags.split("\n").filter((tag) => tag.trim()) };
    await send("PATCH", `blogs/${blog.id}/`, { ...changes, ...tags });
    Object.assign(saved, values);
    return `Saved. ${changes.feed_url ? waiting(await get(`me/blogs/${blog.id}/`)) : ""}`;
  };
  return panel("Settings", form(fields, "Save", save));
}

function waiting({ wanted_feed_url: url }) {
  return url ? `The move to ${url} is waiting for an admin.` : "";
}

function health(blog, polls) {
  const rows = polls.results.map((poll) => facts(when(poll.at), RESULTS[poll.result], poll.detail));
  const refresh = () => send("POST", `blogs/${blog.id}/refresh/`).then(() => "It will be read in a moment.");
  const error = blog.last_error && element("p", { className: "wrong" }, blog.last_error);
  return panel("When we last read your feed", error, list("rows", rows), action("Read it now", refresh));
}

function warnings(blog, claim) {
  const hint = claim.email && !claim.email_confirmed ? "It is not confirmed yet." : "Leave it empty to get none.";
  const save = async (values) => {
    const { email, email_confirmed: isConfirmed } = await send("PATCH", `me/blogs/${blog.id}/`, values);
    return email && !isConfirmed ? "Follow the link that we have sent to it." : "Saved.";
  };
  const email = field("Email me if my feed breaks", { name: "email", type: "email", value: claim.email ?? "" }, hint);
  return panel("Warnings", form(email, "Save the address", save));
}

function leaving(blog) {
  const leave = async () => {
    if (!confirm(`Take ${blog.name} and its posts off this site? Only an admin can bring them back.`)) return;
    await send("DELETE", `blogs/${blog.id}/`);
    forgetViews();
    go(address({ view: "you" }));
  };
  return panel("Leaving", row(action("Take my blog off this site", leave)));
}
