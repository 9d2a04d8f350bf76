// Says in the visitor's language what went wrong with a request to join.
import { say } from "./catalogue.js";
import { element, paragraph } from "./elements.js";

const WORDS_BY_CODE = {
  unreachable: () => say("We could not reach this address. Check its spelling, and that the blog is online."),
  page_not_found: () => say("There is no page at this address. Check its spelling."),
  access_denied: () => say("The blog's server would not let us in. It may be private, or set to block robots."),
  blog_error: () => say("The blog's server answered with an error. Try again later."),
  no_feed: () => say("We found no working feed on this page. Try the address of the feed itself."),
  unreadable_feed: () => say("This address does not give a feed that we can read."),
  unanswered: () => say("Nobody answered this request in time."),
};

/** Returns the sentence for a finding's code, with the API's English detail under it. */
export function whatWentWrong(code, detail) {
  const words = WORDS_BY_CODE[code]?.() ?? say("Something went wrong when we read the feed.");
  return element(
    "div",
    {},
    element("p", { className: "wrong" }, words),
    paragraph(element("small", { className: "detail", lang: "en" }, detail)),
  );
}
