import { get } from "./api.js";
import { say } from "./catalogue.js";
import { element, emptyNote, nodes } from "./elements.js";
import { action } from "./feedback.js";
import { reload } from "./router.js";

/** Draws the first page of a listing, and a button that brings the next. `draw` returns null to leave an item out. */
export function paged(first, draw, { className, empty, more = say("Show more") }) {
  if (!first.results.length) return emptyNote(empty);
  const items = element("div", { className }, first.results.map(draw));
  const end = element("div", { className: "end" });
  let next = first.next;

  async function load() {
    const page = await get(next).catch((error) => {
      if (error.status !== 410) throw error;
      end.replaceChildren(
        element("p", { role: "alert" }, say("This order is out of date.")),
        action(say("Start again"), reload),
      );
      end.querySelector("button").focus();
    });
    if (!page) return;
    const added = nodes(page.results.map(draw));
    items.append(...added);
    added
      .map((node) => node.querySelector("a, button"))
      .find(Boolean)
      ?.focus({ preventScroll: true });
    next = page.next;
    if (!next) end.replaceChildren(say("That is all."));
  }

  if (next) end.append(action(more, load));
  return element("div", {}, items, end);
}
