// Keeps a podcast playing in a bar at the foot of the window, while the listener goes on to other pages.
import { say } from "./catalogue.js";
import { element } from "./elements.js";
import { link } from "./router.js";

export const dock = element("aside", { className: "dock", hidden: true, ariaLabel: say("Now playing") });
let docked;

/** A browser pauses a player that leaves the document, unless it is put back in the same step, as it is here. */
export function dockPlayer(view) {
  const audio = [...view.node.querySelectorAll("audio")].find((player) => !player.paused);
  if (!audio) return;
  docked = { audio, view, place: element("span", {}) };
  audio.replaceWith(docked.place);
  const stop = element("button", { type: "button", onclick: close }, say("Stop"));
  dock.replaceChildren(link(view.params, { dir: "auto" }, view.title), stop, audio);
  dock.hidden = false;
}

/** Gives a view its player back, still playing. */
export function returnPlayer(view) {
  if (docked?.view === view) undock();
}

function close() {
  docked.audio.pause();
  undock();
}

function undock() {
  docked.place.replaceWith(docked.audio);
  docked = null;
  dock.hidden = true;
}

// Two things never play at once. The event does not bubble, so it is caught on its way down.
document.addEventListener("play", (event) => docked && event.target !== docked.audio && close(), true);
