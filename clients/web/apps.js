import { get, send } from "./api.js";
import { say, sayWithNodes } from "./catalogue.js";
import { element, facts, panel, paragraph, row, secret } from "./elements.js";
import { action } from "./feedback.js";
import { sendAsReader } from "./reader.js";
import { lastUsed, when } from "./words.js";

const PATH = "me/app-password/";
const FOR_WHICH_APPS = say(
  "Read these blogs in NetNewsWire, Reeder, Capy Reader, Read You or RSS Guard. In the app, add an account of the kind “FreshRSS”.",
);

/** Shows the panel in which a reader makes and ends the password for feed reader apps. */
export class AppPassword {
  #state = element("div", { className: "part" });
  node = panel(say("Feed reader apps"), paragraph(FOR_WHICH_APPS), this.#state);

  constructor() {
    this.showNone();
  }

  /** Shows when the reader's password was made and last used, if they have one. */
  async load() {
    const current = await get(PATH).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    if (!current) return;
    const made = element("span", {}, sayWithNodes("Made: {time}", { time: when(current.created_at) }));
    this.#showExisting(
      element("div", {}, paragraph(say("You have an app password.")), facts(made, lastUsed(current.seen_on))),
      paragraph(say("It cannot be shown again. Making a new one ends it.")),
    );
  }

  showNone() {
    this.#state.replaceChildren(action(say("Make an app password"), () => this.#make(), { className: "main" }));
  }

  #showExisting(...description) {
    const replace = () =>
      confirm(say("Make a new password? Apps that have the old one will be signed out.")) && this.#make();
    const end = () => confirm(say("End the password? Apps that have it will be signed out.")) && this.#end();
    this.#state.replaceChildren(
      ...description,
      row(action(say("Make a new password"), replace), action(say("End the password"), end)),
    );
  }

  async #make() {
    const { url, username, password } = await sendAsReader("POST", PATH);
    const toType = [
      copyable(say("Address"), url),
      copyable(say("Username"), username),
      copyable(say("Password"), password),
    ];
    this.#showExisting(
      element("dl", { className: "copyable" }, toType),
      paragraph(say("The password is shown only this once. Making a new one ends it.")),
    );
    this.#focus();
  }

  async #end() {
    await send("DELETE", PATH);
    this.showNone();
    this.#focus();
  }

  /** The button that was pressed has gone, so the first of the new ones takes the focus. */
  #focus() {
    this.#state.querySelector("button").focus({ preventScroll: true });
    this.node.scrollIntoView({ block: "nearest" });
  }
}

/** A page that is not served over HTTPS has no clipboard. A tap still selects the whole value there. */
function copyable(label, value) {
  const copy = () => navigator.clipboard.writeText(value).then(() => say("Copied"));
  const button = navigator.clipboard && action(say("Copy"), copy, { ariaLabel: say("Copy: {what}", { what: label }) });
  return [element("dt", {}, label), element("dd", {}, secret(value), button)];
}
