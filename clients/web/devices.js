// Lists a reader's devices, and signs them out.
import { get, send } from "./api.js";
import { say, sayWithNodes } from "./catalogue.js";
import { element, facts, list, panel, paragraph } from "./elements.js";
import { action } from "./feedback.js";
import { lastUsed, when } from "./words.js";

/** Returns the panel of devices. Signing all the others out ends the app password, and calls `onPasswordEnded`. */
export async function deviceList(onPasswordEnded) {
  let devices = (await get("me/devices/")).results;
  const box = element("div", {});
  const show = () =>
    box.replaceChildren(
      list(
        "rows",
        devices.map((device) => deviceRow(device, signOut)),
      ),
    );

  async function signOut(device) {
    await send("DELETE", `me/devices/${device.id}/`);
    devices = devices.filter((other) => other !== device);
    show();
    box.focus({ preventScroll: true });
  }

  async function signOthersOut() {
    await send("DELETE", "me/devices/");
    devices = devices.filter((device) => device.is_current);
    show();
    onPasswordEnded();
    return say("Only this device is signed in now.");
  }

  box.tabIndex = -1; // it takes the focus from a button that has gone
  show();
  return panel(
    say("Your devices"),
    box,
    paragraph(say("Signing all the others out also ends your app password.")),
    action(say("Sign other devices out"), signOthersOut),
  );
}

function deviceRow(device, signOut) {
  const name = device.name || say("Unnamed device");
  const about = element(
    "div",
    {},
    element("p", { className: "title", dir: "auto" }, name),
    facts(
      element("span", {}, sayWithNodes("Added: {time}", { time: when(device.created_at) })),
      device.is_current ? say("This device") : lastUsed(device.seen_on),
    ),
  );
  const button =
    !device.is_current &&
    action(say("Sign out"), () => signOut(device), { ariaLabel: say("Sign out {device}", { device: name }) });
  return element("div", { className: "device" }, about, button);
}
