// Keeps bookmarks, follows and mutes. A visitor becomes a reader with the first thing that there is to keep.
import { keepToken, send, token } from "./api.js";
import { browserName } from "./browser.js";
import { action } from "./feedback.js";
import { inEveryView } from "./router.js";

const LABELS = { saved: "Bookmark", following: "Follow", muted: "Mute" };
let becoming;

export async function sendAsReader(method, path, body) {
  if (!token()) await (becoming ??= becomeReader().finally(() => (becoming = null)));
  return send(method, path, body);
}

/** Returns a token for this browser: a new reader's or, given a code from another device, that device's reader's. */
export async function newToken(code) {
  return (await send("POST", "readers/", { code, device_name: browserName() })).token;
}

async function becomeReader() {
  const made = await newToken();
  if (!token()) keepToken(made); // unless another tab was first
}

/** Returns a button that bookmarks, follows or mutes `subject`, which is a post or a blog fresh from the API. */
export function toggle(kind, subject) {
  const path = `me/${kind}/${subject.id}/`;
  const change = async (button) => {
    const isWanted = button.ariaPressed !== "true";
    await sendAsReader(isWanted ? "PUT" : "DELETE", path);
    for (const twin of inEveryView(`[data-pick="${path}"]`)) twin.ariaPressed = String(isWanted);
    if (kind === "muted") {
      for (const card of inEveryView(`.mutable [data-blog="${subject.id}"]`)) card.hidden = isWanted;
    }
  };
  const ariaLabel = `${LABELS[kind]} ${subject.name ?? subject.title}`;
  const box = action(LABELS[kind], change, { className: kind, ariaLabel, ariaPressed: String(Boolean(subject[kind])) });
  box.firstChild.dataset.pick = path;
  return box;
}
