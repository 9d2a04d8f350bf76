// Whatever makes a request says, in its own place on the page, when that fails.
import { say } from "./catalogue.js";
import { element, nodes, title } from "./elements.js";

/** Returns a box that holds the nodes from `make`, or else its error and a button to try again. */
export async function part(make, { isPage, onRetried } = {}) {
  const box = element("div", { className: "part" });
  const fill = async () => box.replaceChildren(...nodes(await make()));
  // A request that finds this device signed out drops its token, so a second try draws what a visitor sees.
  const fillAsVisitor = (error) => (error.code === "token_required" ? fill() : Promise.reject(error));
  await fill()
    .catch(fillAsVisitor)
    .catch((error) => {
      const isFinal = [400, 404].includes(error.status);
      const retry = action(say("Try again"), () => fill().then(onRetried));
      const heading = error.status === 404 ? say("Not found") : say("This page could not be loaded");
      box.append(...nodes(isPage && title(heading), failure(error.message, !isFinal && retry)));
    });
  return box;
}

export function failure(words, retry) {
  return element("div", { className: "failure" }, element("p", { role: "alert" }, words), retry);
}

/** Returns an empty box at once, and fills it as `part` does, so that the page does not wait for it. */
export function later(make) {
  const box = element("div", { className: "part" });
  part(make).then((made) => box.replaceWith(made));
  return box;
}

/** Returns a button. A press calls `work` with the button, and any text that `work` returns is shown beside it. */
export function action(label, work, properties) {
  const button = element("button", { type: "button", ...properties }, label);
  const box = element("span", { className: "action" }, button);
  button.onclick = () => attempt(box, () => work(button));
  return box;
}

/** Returns a form. Submitting it calls `work` with the form's values by name. */
export function form(fields, label, work) {
  const box = element("span", { className: "action" }, element("button", { className: "main" }, label));
  const made = element("form", {}, fields, box);
  made.onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...made.elements].filter((input) => input.name);
    const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);
    attempt(box, () => work(Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]))));
  };
  return made;
}

export function field(label, { tag = "input", ...properties }, hint) {
  const input = element(tag, { dir: "auto", ...properties });
  return element("label", {}, element("span", {}, label), input, hint && element("small", {}, hint));
}

/** Runs `work` and shows its outcome in the box. The button is not disabled meanwhile, or it would lose the focus. */
export async function attempt(box, work) {
  if (box.classList.contains("busy")) return;
  box.classList.add("busy");
  box.querySelector(".said")?.remove();
  try {
    const words = await work();
    if (typeof words === "string") tell(box, "said", words);
  } catch (error) {
    tell(box, "said wrong", error.message);
  }
  box.classList.remove("busy");
}

function tell(box, className, words) {
  box
    .appendChild(element("span", { className, role: "alert", dir: "auto" }, words))
    .scrollIntoView({ block: "nearest" });
}
