// Lets a member choose which of their posts are listed, by plain words, by tags or by patterns.
import { send } from "../../api.js";
import { say } from "../../catalogue.js";
import { element, panel } from "../../elements.js";
import { field, form } from "../../feedback.js";
import { changesTo, rethrowWith } from "./parts.js";
import { joinRule, splitRule } from "./patterns.js";

const LABELS = {
  filter_words: say("Only posts with one of these words"),
  exclude_words: say("No posts with any of these words"),
  only_tags: say("Only posts with one of these tags"),
  filter: say("Only posts that match every one of these patterns"),
  exclude: say("No posts that match any of these patterns"),
};

/** `onSaved` is called with the blog, once the new rules have been applied to its posts. */
export function topics(blog, onSaved) {
  const saved = { only_tags: blog.only_tags.join("\n") };
  for (const rule of ["filter", "exclude"]) {
    const { words, patterns } = splitRule(blog[rule]);
    Object.assign(saved, { [`${rule}_words`]: words, [rule]: patterns });
  }
  const lines = (name, hint) => field(LABELS[name], { tag: "textarea", name, value: saved[name] }, hint);
  const fields = [
    lines(
      "filter_words",
      say(
        "One word or phrase a line, in the title, tags or text. Capitals do not matter. Leave it empty to list every post.",
      ),
    ),
    lines(
      "exclude_words",
      say(
        "In both lists, English words must be whole: “cat” does not find “cats”. Sinhala and Tamil ones are also found inside longer words.",
      ),
    ),
    lines("only_tags", say("One a line. If you give words too, a post needs both a word and a tag.")),
    element(
      "details",
      { className: "patterns", open: Boolean(saved.filter || saved.exclude) },
      element("summary", {}, say("Regular expressions")),
      lines("filter", say("One a line. These apply as well as the words, and capitals matter.")),
      lines("exclude"),
    ),
  ];
  const save = async (values) => {
    const changed = await send("PATCH", `blogs/${blog.id}/`, rulesToSend(saved, values)).catch((error) =>
      explain(error, values),
    );
    Object.assign(saved, values);
    await onSaved(changed);
    return say("Saved. The site now lists {count} of your posts.", { count: changed.post_count });
  };
  return panel(say("Topics"), form(fields, say("Save the topics"), save));
}

/** A rule that was not touched is not sent, so it goes on following the community's list of blogs. */
function rulesToSend(saved, values) {
  const changes = changesTo(saved, values);
  const rules = "only_tags" in changes ? { only_tags: values.only_tags.split("\n").filter((tag) => tag.trim()) } : {};
  for (const rule of ["filter", "exclude"]) {
    if (rule in changes || `${rule}_words` in changes) rules[rule] = joinRule(values[`${rule}_words`], values[rule]);
  }
  return rules;
}

function explain(error, values) {
  const rule = error.parameter;
  if (!(rule in LABELS)) throw error;
  const words = values[`${rule}_words`] ?? "";
  const longer = LABELS[words.length > values[rule].length ? `${rule}_words` : rule];
  const tooLong = say("Nothing was saved. “{field}” holds too much, so shorten it.", { field: longer });
  const number = numberOfQuotedLine(values[rule], error.detail);
  const place = { field: LABELS[rule], number };
  rethrowWith({
    too_long: tooLong,
    pattern_too_complex: number
      ? say("Nothing was saved. Line {number} of “{field}” would take too long to match.", place)
      : tooLong,
    invalid_pattern: number
      ? say("Nothing was saved. Line {number} of “{field}” is not a regular expression that can be used.", place)
      : say("Nothing was saved. “{field}” holds a character that cannot be used.", place),
  })(error);
}

/** Returns the number of the line that an error quotes, or 0. Only the start of a long line is quoted. */
function numberOfQuotedLine(patterns, detail) {
  const start = /“(.+?)…”/.exec(detail)?.[1];
  const isQuoted = (line) => detail.includes(`“${line}”`) || (start && line.startsWith(start));
  return patterns.split("\n").findIndex(isQuoted) + 1;
}
