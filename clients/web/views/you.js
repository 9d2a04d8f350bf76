// Holds the page that shows what a reader has chosen, and joins their devices.
import { get, keepToken, send, token } from "../api.js";
import { element, list, panel, paragraph, row, title } from "../elements.js";
import { action, field, form } from "../feedback.js";
import { paged } from "../paged.js";
import { blogRow } from "../panels.js";
import { sendAsReader, toggle } from "../reader.js";
import { forgetViews, link, reload } from "../router.js";

export async function you() {
  const kept = token() && (await Promise.all([picked("following"), picked("muted"), ownBlogs()]));
  return [
    title("You"),
    paragraph("You need no account. What you follow, mute and bookmark is kept under a key that this browser holds."),
    element("div", { className: "panels" }, kept, devices(), token() && leaving()),
  ];
}

async function picked(kind) {
  const [heading, empty] = {
    following: ["Blogs you follow", "None yet."],
    muted: ["Muted blogs", "None. A blog that you mute leaves your lists, searches and counts."],
  }[kind];
  const first = await get("blogs/", { [kind]: true });
  return panel(
    heading,
    paged(first, (blog) => blogRow(blog, row(toggle(kind, blog))), { className: "rows", empty }),
  );
}

async function ownBlogs() {
  const claims = await get("me/blogs/");
  const { results } = claims.results.length
    ? await get("blogs/", { ids: claims.results.map((claim) => claim.blog) })
    : claims;
  const links = results.map((blog) => link({ own: blog.id }, { dir: "auto" }, blog.name));
  return links.length && panel("Your own blogs", list("rows", links));
}

function devices() {
  const shown = element("p", { role: "status" });
  const showCode = async () => {
    const { code } = await sendAsReader("POST", "me/devices/");
    shown.replaceChildren(
      element("code", { className: "secret" }, code),
      "Enter it on the other device's page “You”, within 10 minutes.",
    );
  };
  const join = async (values) => become((await send("POST", "readers/", values)).token);
  const code = field(
    "Code from the other device",
    { name: "code", required: true, autocomplete: "off", spellcheck: false },
    "Both devices will then share all that either has, your own blogs too. Never enter a code that someone sends you.",
  );
  return [
    panel("Use another device too", action("Show a code", showCode), shown),
    panel("Join another device", form(code, "Join", join)),
  ];
}

function leaving() {
  const signOthersOut = () => send("DELETE", "me/devices/").then(() => "Only this device is signed in now.");
  const erase = async () => {
    if (!confirm("Delete your follows, mutes, bookmarks and claims to blogs, on every device?")) return;
    await send("DELETE", "me/");
    become(null);
  };
  return panel("Your key", row(action("Sign other devices out", signOthersOut), action("Delete everything", erase)));
}

function become(newToken) {
  keepToken(newToken);
  forgetViews();
  reload();
}
