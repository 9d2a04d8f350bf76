// Lets a member give their feed a new address, and tells them what came of asking.
import { get, send } from "../../api.js";
import { say, sayWithNodes } from "../../catalogue.js";
import { element, facts, nodes, panel, paragraph } from "../../elements.js";
import { action, field, form } from "../../feedback.js";
import { reload } from "../../router.js";
import { when } from "../../words.js";
import { inSentence, notice, rethrowWith } from "./parts.js";

export function moving(blog, claim, onMoved) {
  const state = element("div", { role: "status" });
  const show = (now) => state.replaceChildren(...nodes(now.wanted_feed_url ? waiting(now) : lastMove(now)));
  const explain = rethrowWith({
    invalid_address: say("Nothing was changed. That is not a web address."),
    no_feed: say("Nothing was changed. No feed could be read at that address. Check its spelling, and that it opens."),
    already_a_member: say("Nothing was changed. That feed belongs to another blog here."),
  });
  const move = async ({ feed_url: typed }) => {
    if (typed === blog.feed_url) return say("That is your feed's address already.");
    blog = await send("PATCH", `blogs/${blog.id}/`, { feed_url: typed, check: true }).catch(explain);
    const now = await get(`me/blogs/${blog.id}/`);
    made.elements.feed_url.value = blog.feed_url ?? "";
    show(now);
    if (now.wanted_feed_url) return;
    await onMoved();
    return say("Saved. We found a feed there, and will read it in a few minutes.");
  };
  const input = field(
    say("Feed's address"),
    { name: "feed_url", value: blog.feed_url ?? "", dir: "ltr", required: true, maxLength: 2000 },
    say("A move to another host waits for an admin, and you then prove again that the blog is yours."),
  );
  const made = form(input, say("Move the feed"), move);

  function waiting({ wanted_feed_url: url }) {
    const withdraw = async () => {
      const now = await send("PATCH", `me/blogs/${blog.id}/`, { wanted_feed_url: null }).catch((error) => {
        if (error.code !== "not_owner") throw error;
      });
      if (!now || now.last_move) return reload(); // An admin has answered meanwhile.
      state.replaceChildren(notice(paragraph(say("The request has been withdrawn."))));
      made.elements.feed_url.focus();
    };
    const words = sayWithNodes("The move to {address} is waiting for an admin.", { address: inSentence(url) });
    return notice(paragraph(words), action(say("Withdraw the request"), withdraw));
  }

  show(claim);
  return panel(say("Moving"), state, made);
}

/** Returns what came of the last request to move, if there was one. */
export function lastMove({ last_move: move }) {
  if (!move) return null;
  const values = { address: inSentence(move.feed_url) };
  const words = move.accepted
    ? sayWithNodes("The move to {address} was accepted.", values)
    : sayWithNodes("An admin declined the move to {address}. Your feed stays where it was.", values);
  return notice(paragraph(words), facts(when(move.at)));
}
