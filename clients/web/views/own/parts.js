// Holds what the panels of a member's page share.
import { element, nodes, panel } from "../../elements.js";

/** Returns a panel that holds the nodes from `draw`, and a function that draws them again. */
export async function redrawable(heading, draw) {
  const box = element("div", { className: "redrawn" });
  const redraw = async () => box.replaceChildren(...nodes(await draw()));
  await redraw();
  return { panel: panel(heading, box), redraw };
}

export function notice(...children) {
  return element("div", { className: "own-notice" }, children);
}

/** Returns those of the values that differ from the saved ones. */
export function changesTo(saved, values) {
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== saved[name]));
}

/** Returns an address as it can stand in a sentence that runs in either direction. */
export function inSentence(url) {
  return element("bdi", { dir: "ltr" }, url);
}

/** Returns a handler that throws an error again, with the sentence for its code if there is one. */
export function rethrowWith(sentences) {
  return (error) => {
    const sentence = sentences[error.code];
    throw sentence ? new Error(sentence) : error;
  };
}
