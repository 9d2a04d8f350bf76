// Offers words, tags and blogs under a search box as it is typed in, as a combobox of the ARIA authoring practices.
import { address } from "./addresses.js";
import { get } from "./api.js";
import { say } from "./catalogue.js";
import { element } from "./elements.js";
import { go } from "./router.js";

const PAUSE_MS = 120; // a request waits for this much rest between two keys
const MAX_OF_A_KIND = { words: 5, tags: 3, blogs: 3 };

export function offerCompletions(input) {
  const box = element("ul", { id: "completions", role: "listbox", ariaLabel: say("Suggestions"), hidden: true });
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: "false", autocomplete: "off" });
  input.setAttribute("aria-controls", box.id);
  input.after(box);
  let timer;
  let asked = 0; // counts the requests, so that a late answer is dropped
  let chosen;

  function show(options) {
    box.replaceChildren(...options);
    box.hidden = !options.length;
    input.ariaExpanded = String(!box.hidden);
    choose(undefined);
  }

  function close() {
    clearTimeout(timer);
    asked += 1;
    show([]);
  }

  function choose(option) {
    chosen = option;
    for (const other of box.children) other.ariaSelected = String(other === option);
    if (option) input.setAttribute("aria-activedescendant", option.id);
    else input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  async function ask(number) {
    // The box still searches if this fails, so a failure is not worth a message.
    const found = await get("suggestions/", { q: input.value.trim() }).catch(() => null);
    if (number === asked) show(found ? optionsFor(found) : []);
  }

  function open(option) {
    close();
    go(option.dataset.href);
  }

  input.addEventListener("input", () => {
    if (!input.value.trim()) return close();
    clearTimeout(timer);
    choose(undefined);
    asked += 1;
    timer = setTimeout(ask, PAUSE_MS, asked);
  });
  input.addEventListener("keydown", (event) => {
    if (box.hidden || event.isComposing) return; // an input method, as for Sinhala, needs these keys itself
    if (event.key === "ArrowDown") choose(chosen ? chosen.nextElementSibling : box.firstElementChild);
    else if (event.key === "ArrowUp") choose(chosen ? chosen.previousElementSibling : box.lastElementChild);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && chosen) open(chosen);
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  input.form.addEventListener("submit", close);
  box.addEventListener("mousedown", (event) => event.preventDefault()); // the input keeps the focus until the click
  box.addEventListener("click", (event) => {
    const option = event.target.closest("[role=option]");
    if (option) open(option);
  });
}

function optionsFor({ words, tags, blogs }) {
  const offers = [
    ...words.slice(0, MAX_OF_A_KIND.words).map((q) => [{ q }, q]),
    ...tags.slice(0, MAX_OF_A_KIND.tags).map(({ name }) => [{ tag: name }, name, say("Tag")]),
    ...blogs.slice(0, MAX_OF_A_KIND.blogs).map(({ id, name }) => [{ blog: id }, name, say("Blog")]),
  ];
  return offers.map(([params, label, kind], number) => {
    const words = [element("bdi", {}, label), kind && [" ", element("small", {}, kind)]];
    const option = element("li", { id: `completion-${number}`, role: "option" }, words);
    option.dataset.href = address(params);
    return option;
  });
}
