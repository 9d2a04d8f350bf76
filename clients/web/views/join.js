import { address } from "../addresses.js";
import { getShared, send } from "../api.js";
import { element, list, panel, paragraph, title } from "../elements.js";
import { field, form } from "../feedback.js";
import { go, link } from "../router.js";

const ASK_EVERY_MS = 3000;

export async function join() {
  const fields = [
    field(
      "Your blog's address",
      { name: "url", required: true, inputMode: "url", dir: "ltr" },
      "Its home page or its feed.",
    ),
    field("How to reach you", { name: "contact", maxLength: 200 }, "Optional. Only the site's admin sees it."),
  ];
  const ask = async (values) => {
    const { status_url: url } = await send("POST", "submissions/", values);
    go(address({ request: url.split("/").at(-2) }));
  };
  return [
    title("Add your blog"),
    paragraph("We read your blog's feed, and list each new post with a link to it. An admin looks at every request."),
    element("div", { className: "panel narrow" }, form(fields, "Ask to join", ask)),
  ];
}

export async function request(view) {
  const read = () => getShared(`submissions/${view.params.request}/`);
  const answer = element("div", { role: "status" });
  const trouble = element("p", { className: "wrong", role: "alert" });
  let submission;
  const show = (latest) => {
    if (JSON.stringify(latest) !== JSON.stringify(submission)) answer.replaceChildren(verdict(latest), finding(latest));
    submission = latest;
    trouble.textContent = "";
  };
  show(await read());
  view.whileSeen((signal) => {
    const isOpen = () => submission.status === "pending" && !submission.found;
    const timer = setInterval(
      () => isOpen() && read().then(show, (error) => (trouble.textContent = error.message)),
      ASK_EVERY_MS,
    );
    signal.addEventListener("abort", () => clearInterval(timer));
  });
  return [title("Your request to join"), paragraph(element("bdi", {}, submission.url)), answer, trouble];
}

function verdict({ status, blog, reason }) {
  if (status === "refused") return paragraph("It was not accepted. ", reason);
  if (status === "pending") return paragraph("It is waiting for an admin. Bookmark this page to see the answer.");
  const links = blog && [link({ blog }, {}, "See its page"), ", or ", link({ own: blog }, {}, "look after it"), "."];
  return paragraph("Your blog is a member. ", links);
}

function finding({ status, found }) {
  if (!found) return status === "pending" ? paragraph("We are looking for its feed…") : "";
  const titles = found.posts.map((post) => element("bdi", {}, post.title || "Untitled"));
  const problem = found.error && element("p", { className: "wrong" }, found.error);
  return panel(
    "What we found",
    found.name && paragraph(element("b", { dir: "auto" }, found.name)),
    problem,
    list("rows", titles),
  );
}
