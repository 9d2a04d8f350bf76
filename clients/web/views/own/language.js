// Lets a blog's owner correct the language of a post.
import { send } from "../../api.js";
import { LANGUAGE, say } from "../../catalogue.js";
import { element } from "../../elements.js";
import { field, form } from "../../feedback.js";
import { site } from "../../site.js";
import { languageName } from "../../words.js";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
// A browser has the names of languages in only some languages. Sinhala is not among Chromium's.
const names = new Intl.DisplayNames([LANGUAGE, "en"], { type: "language", fallback: "none" });

/** Returns a line that names the post's language, and opens into a form for changing it. */
export function languageCorrection(post) {
  const summary = element("summary", {});
  const show = (code) => {
    summary.textContent = code ? say("Language: {name}", { name: languageName(code) }) : say("Language: not known");
  };
  const save = async (values) => {
    show((await send("PATCH", `posts/${post.id}/`, values)).language);
    return say("Saved.");
  };
  const made = element("details", { className: "correction" }, summary);
  // The list is long, so it is made only for a post that needs it.
  const addForm = () => made.append(form(languageField(post.language), say("Set the language"), save));
  made.addEventListener("toggle", addForm, { once: true });
  show(post.language);
  return made;
}

/** The post's language and those that the site speaks come first, where they are found without knowing any English. */
function languageField(current) {
  const spoken = (site.languages ?? []).map(({ code }) => code.split("-")[0]);
  const likely = [...new Set([current, ...spoken].filter(Boolean))];
  const optionFor = (code) => new Option(labelOf(code), code, false, code === current);
  const others = knownCodes()
    .filter((code) => !likely.includes(code))
    .map(optionFor)
    .sort((first, second) => first.text.localeCompare(second.text));
  const made = field(say("It is written in"), { tag: "select", name: "language" });
  made
    .querySelector("select")
    .append(
      new Option(say("Detect it from the text"), ""),
      ...likely.map(optionFor),
      element("optgroup", { label: say("Other languages") }, others),
    );
  return made;
}

/** Returns a language's name for the visitor, with its name for itself if that differs. */
function labelOf(code) {
  const own = languageName(code);
  const name = names.of(code) ?? own;
  return name === own ? name : `${name} (${own})`;
}

/** Returns the two-letter codes that the browser has names for. It offers no list, so each pair of letters is tried. */
function knownCodes() {
  const pairs = LETTERS.flatMap((first) => LETTERS.map((second) => first + second));
  // A withdrawn code, such as "iw", has the same name as the code that replaced it.
  const isWithdrawn = (code) =>
    pairs.includes(new Intl.Locale(code).language) && new Intl.Locale(code).language !== code;
  return pairs.filter((code) => names.of(code) && !isWithdrawn(code));
}
