// Holds the page that shows what a reader has chosen, and how their devices and apps sign in.
import { get, keepToken, send, token } from "../api.js";
import { AppPassword } from "../apps.js";
import { say } from "../catalogue.js";
import { deviceList } from "../devices.js";
import { element, list, panel, paragraph, row, secret, title } from "../elements.js";
import { action, field, form } from "../feedback.js";
import { paged } from "../paged.js";
import { blogRow } from "../panels.js";
import { newToken, sendAsReader, toggle } from "../reader.js";
import { forgetViews, link, reload } from "../router.js";
import { noteUnreadChange } from "../unread.js";

export async function you() {
  const appPassword = new AppPassword();
  const [kept, signedIn] = token()
    ? await Promise.all([chosen(), deviceList(() => appPassword.showNone()), appPassword.load()])
    : [];
  return [
    title(say("You")),
    paragraph(
      say("You need no account. What you follow, mute and bookmark is kept under a key that this browser holds."),
    ),
    element("div", { className: "panels" }, kept, appPassword.node, signedIn, joining(), token() && leaving()),
  ];
}

function chosen() {
  return Promise.all([picked("following"), picked("muted"), ownBlogs()]);
}

async function picked(kind) {
  const [heading, empty] = {
    following: [say("Blogs you follow"), say("None yet.")],
    muted: [say("Muted blogs"), say("None. A blog that you mute leaves your lists, searches and counts.")],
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
  return links.length && panel(say("Your own blogs"), list("rows", links));
}

function joining() {
  const shown = element("p", { role: "status" });
  const showCode = async () => {
    const { code } = await sendAsReader("POST", "me/devices/");
    shown.replaceChildren(secret(code), say("Enter it on the other device's page “You”, within 10 minutes."));
  };
  const join = async (values) => become(await newToken(values.code));
  const code = field(
    say("Code from the other device"),
    { name: "code", required: true, autocomplete: "off", spellcheck: false },
    say(
      "Both devices will then share all that either has, your own blogs too. Never enter a code that someone sends you.",
    ),
  );
  return [
    panel(say("Use another device too"), action(say("Show a code"), showCode), shown),
    panel(say("Join another device"), form(code, say("Join the two"), join)),
  ];
}

function leaving() {
  const erase = async () => {
    if (!confirm(say("Delete your follows, mutes, bookmarks and claims to blogs, on every device?"))) return;
    await send("DELETE", "me/");
    become(null);
  };
  return panel(say("Your key"), action(say("Delete everything"), erase));
}

function become(readerToken) {
  keepToken(readerToken);
  forgetViews();
  noteUnreadChange();
  reload();
}
