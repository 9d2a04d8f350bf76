// Tells a member how the last readings of their feed went.
import { get, send } from "../../api.js";
import { say } from "../../catalogue.js";
import { facts, list, paragraph } from "../../elements.js";
import { action } from "../../feedback.js";
import { sleep } from "../../sleep.js";
import { when } from "../../words.js";
import { whatWentWrong } from "../findings.js";
import { notice, redrawable } from "./parts.js";

const RESULTS = {
  changed: say("Changed"),
  unchanged: say("Nothing new"),
  pushed: say("Sent by your hub"),
  failed: say("Failed"),
};
// After asking for a reading, the page looks for its outcome after each of these waits.
const WAITS_MS = [1000, 2000, 3000, 4000, 5000];

/** `onRead` is called with the blog when a reading that the member asked for has been made. */
export async function health(blog, onRead) {
  const path = `blogs/${blog.id}/`;
  let shown;
  const { panel, redraw } = await redrawable(say("When we last read your feed"), async () => {
    const [now, polls] = await Promise.all([shown ? get(path) : blog, get(`${path}polls/`, { limit: 5 })]);
    shown = now;
    return [!now.next_poll_at && whyStopped(now), list("rows", polls.results.map(pollRow))];
  });
  const refresh = async () => {
    const before = (await get(path)).last_polled_at;
    await send("POST", `${path}refresh/`);
    for (const wait of WAITS_MS) {
      await sleep(wait);
      const now = await get(path);
      if (now.last_polled_at !== before) return void (await Promise.all([redraw(), onRead(now)]));
    }
    return say("It will be read soon. Load this page again to see how it went.");
  };
  if (blog.status !== "paused") panel.append(action(say("Read it now"), refresh));
  return { panel, redraw };
}

function whyStopped({ status }) {
  const words =
    status === "paused"
      ? say("An admin has paused the reading of your feed.")
      : say("We have stopped reading the feed. Once it is back, choose “Read it now”.");
  return notice(paragraph(words));
}

function pollRow(poll, place) {
  const problem = poll.problem_code && whatWentWrong(poll.problem_code, poll.detail, place ? "" : "wrong");
  return [facts(when(poll.at), RESULTS[poll.result]), problem];
}
