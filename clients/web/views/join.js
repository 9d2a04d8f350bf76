// Holds the page on which a blogger asks to join, and the page that tells them what became of the request.
import { address } from "../addresses.js";
import { getShared, send } from "../api.js";
import { titleOf } from "../card.js";
import { LANGUAGE, say } from "../catalogue.js";
import { element, facts, list, panel, paragraph, row, title } from "../elements.js";
import { action, field, form, part } from "../feedback.js";
import { go, link } from "../router.js";
import { sleep } from "../sleep.js";
import { whatWentWrong } from "./findings.js";
import { forgetRequest, keepRequest, keptRequests } from "./join/requests.js";

// An open page asks quickly at first and then ever more slowly. It rests after an hour, or about 150 requests.
const FIRST_WAIT_MS = 1000;
const WAIT_GROWTH = 1.15;
const LONGEST_WAIT_MS = 30_000;
const WATCH_FOR_MS = 60 * 60_000;

const readRequest = (key) => getShared(`submissions/${key}/`);

export async function join(view) {
  const fields = [
    field(
      say("Your blog's address"),
      { name: "url", required: true, inputMode: "url", dir: "ltr", value: view.params.url ?? "" },
      say("Its home page or its feed."),
    ),
    field(
      say("How to reach you"),
      { name: "contact", maxLength: 200 },
      say("Optional. Only the site's admin sees it. Give an email address, and we will send you the decision."),
    ),
  ];
  const ask = async (values) => {
    const { status_url: url } = await send("POST", "submissions/", { ...values, language: LANGUAGE });
    const key = url.split("/").at(-2);
    keepRequest(key);
    go(address({ request: key }));
  };
  // The list is drawn whenever the page comes into sight, since Back returns here from a request that is new.
  const earlier = element("div", { className: "part" });
  view.whileSeen(async (signal) => {
    const drawn = await part(earlierRequests);
    if (!signal.aborted) earlier.replaceChildren(drawn);
  });
  return [
    title(say("Add your blog")),
    paragraph(
      say("We read your blog's feed, and list each new post with a link to it. An admin looks at every request."),
    ),
    element("div", { className: "panel narrow" }, form(fields, say("Ask to join"), ask)),
    earlier,
  ];
}

/** Lists this browser's latest request for each address. */
async function earlierRequests() {
  const all = (await Promise.all(keptRequests().map(readOrForget))).filter(Boolean);
  const latest = all.filter((kept) => kept === all.find(({ url }) => url === kept.url));
  if (!latest.length) return null;
  const words = { pending: say("Waiting"), approved: say("Accepted"), refused: say("Not accepted") };
  const rows = latest.map(({ key, url, status }) =>
    element("div", { className: "foot" }, link({ request: key }, { dir: "ltr" }, url), facts(words[status])),
  );
  const made = panel(say("Your requests"), list("rows", rows));
  made.classList.add("narrow");
  return made;
}

/** Returns a request with its key, or forgets the request if the site has. */
async function readOrForget(key) {
  try {
    return { ...(await readRequest(key)), key };
  } catch (error) {
    if (error.status !== 404) throw error;
    forgetRequest(key);
    return null;
  }
}

export async function request(view) {
  const key = view.params.request;
  const answer = element("div", { role: "status", className: "part" });
  const trouble = element("div", { className: "part" });
  let submission;
  let readAt;

  /** Asks for the request, and draws it only if it would look different, so that the focus stays where it is. */
  async function refresh() {
    submission = await readRequest(key);
    readAt = Date.now();
    const drawn = element("div", {}, verdict(submission), finding(submission), wayOn(submission));
    if (drawn.innerHTML !== answer.innerHTML) answer.replaceChildren(...drawn.childNodes);
    trouble.replaceChildren();
  }

  async function watch(signal) {
    const restAt = Date.now() + WATCH_FOR_MS;
    // A page that comes back into sight asks at once.
    let wait = Date.now() - readAt > FIRST_WAIT_MS ? 0 : FIRST_WAIT_MS;
    while (submission.status === "pending" || submission.searching) {
      await sleep(wait);
      if (signal.aborted) return;
      if (Date.now() > restAt) return offerToWatch(signal);
      try {
        await refresh();
      } catch (error) {
        if (trouble.textContent !== error.message)
          trouble.replaceChildren(element("p", { className: "wrong", role: "alert" }, error.message));
        if (error.status === 404) return;
      }
      wait = Math.min(Math.max(wait * WAIT_GROWTH, FIRST_WAIT_MS), LONGEST_WAIT_MS);
    }
  }

  function offerToWatch(signal) {
    const checkAgain = async () => {
      await refresh();
      watch(signal);
    };
    trouble.replaceChildren(row(action(say("Check again"), checkAgain)));
  }

  await refresh();
  keepRequest(key);
  view.whileSeen(watch);
  return [title(say("Your request to join")), paragraph(element("bdi", {}, submission.url)), answer, trouble];
}

function verdict({ status, blog, reason, reason_code: code }) {
  if (status === "pending")
    return paragraph(
      say("It is waiting for an admin. The answer will appear here, and the Join page links back to it."),
    );
  if (status === "approved")
    return paragraph(
      blog ? say("Your blog is a member.") : say("It was accepted, but the blog is not on the site now."),
    );
  const why = code ? whatWentWrong(code, reason) : reason && paragraph(say("The admin wrote: {reason}", { reason }));
  return [paragraph(say("It was not accepted.")), why];
}

function finding({ searching, found }) {
  if (searching) return paragraph(say("We are looking for its feed…"));
  if (!found) return null;
  const titles = found.posts.map((post) => element("bdi", {}, titleOf(post)));
  const made = panel(
    say("What we found"),
    found.name && paragraph(element("b", { dir: "auto" }, found.name)),
    found.error && whatWentWrong(found.problem_code, found.error),
    titles.length ? list("rows", titles) : !found.error && paragraph(say("Its feed has no posts yet.")),
  );
  made.classList.add("narrow");
  return made;
}

/** Returns links to what the applicant can do next. */
function wayOn({ status, blog, url, found }) {
  if (blog)
    return row(
      link({ own: blog }, { className: "button main" }, say("Look after your blog")),
      link({ blog }, { className: "button" }, say("See its page")),
    );
  const hasSomethingToMend = found && (found.error || !found.posts.length);
  if (status === "pending" && !hasSomethingToMend) return null;
  return row(link({ view: "join", url }, { className: "button" }, say("Ask again")));
}
