// Whatever makes a request says, in its own place on the page, when that fails.
import { element, nodes, title } from "./elements.js";

/** A box of what `make` gives, or else of its failure and a way to try again. */
export async function part(make, { isPage, onRetried } = {}) {
  const box = element("div", { className: "part" });
  const fill = async () => box.replaceChildren(...nodes(await make()));
  await fill().catch((error) => {
    const isFinal = [400, 404].includes(error.status);
    const retry = action("Try again", () => fill().then(onRetried));
    box.append(
      ...nodes(isPage && title(error.status === 404 ? "Not found" : "This page could not be loaded")),
      element("div", { className: "failure" }, element("p", { role: "alert" }, error.message), !isFinal && retry),
    );
  });
  return box;
}

/** As `part`, for what the page does not wait for. */
export function later(make) {
  const box = element("div", { className: "part" });
  part(make).then((made) => box.replaceWith(made));
  return box;
}

/** A button. `work` is given it, and may return some words to show beside it. */
export function action(label, work, properties) {
  const button = element("button", { type: "button", ...properties }, label);
  const box = element("span", { className: "action" }, button);
  button.onclick = () => attempt(box, () => work(button));
  return box;
}

/** `work` is given the form's values by name. */
export function form(fields, label, work) {
  const box = element("span", { className: "action" }, element("button", { className: "main" }, label));
  const made = element("form", {}, fields, box);
  made.onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...made.elements].filter((it) => it.name);
    attempt(box, () =>
      work(Object.fromEntries(inputs.map((it) => [it.name, it.type === "checkbox" ? it.checked : it.value]))),
    );
  };
  return made;
}

export function field(label, { tag = "input", ...properties }, hint) {
  const input = element(tag, { dir: "auto", ...properties });
  return element("label", {}, element("span", {}, label), input, hint && element("small", {}, hint));
}

/** The button is not disabled meanwhile, which would take the keyboard's place from it. */
export async function attempt(box, work) {
  if (box.classList.contains("busy")) return;
  box.classList.add("busy");
  box.querySelector(".said")?.remove();
  try {
    const words = await work();
    if (typeof words === "string") say(box, "said", words);
  } catch (error) {
    say(box, "said wrong", error.message);
  }
  box.classList.remove("busy");
}

function say(box, className, words) {
  box
    .appendChild(element("span", { className, role: "alert", dir: "auto" }, words))
    .scrollIntoView({ block: "nearest" });
}
