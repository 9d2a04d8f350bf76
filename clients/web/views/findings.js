// Says to an applicant or an owner what went wrong with their feed. Emails say the same, in problem_words.py.
import { say } from "../catalogue.js";
import { element } from "../elements.js";

const PROBLEMS = {
  unreachable: say("We could not reach the blog. Check its address, and that it is online."),
  insecure: say("No secure connection could be made. Check your blog's certificate."),
  not_found: say("There is nothing at the address that we were given. Check that it is right."),
  gone: say("Your blog's server says that the feed is gone for good."),
  access_denied: say("The blog's server would not let us in. It may be private, or set to block robots."),
  server_error: say("Your blog's server answered with an error."),
  no_feed: say("We found a web page, but no working feed. Try the address of the feed itself."),
  unreadable_feed: say("What we found is not a feed that we can read."),
  incomplete: say("Only part of the feed could be read."),
  needs_admin: say("The feed seems to have moved, and an admin must approve its new address."),
  our_fault: say("The fault is probably this site's, and not your blog's."),
  unanswered: say("Nobody answered this request in time."),
  other: say("Something went wrong when we read the feed."),
};

/** Returns the sentence for a problem's code, with the API's own account under it, which is always in English. */
export function whatWentWrong(code, detail, className = "wrong") {
  const account = element("small", { className: "detail", lang: "en", dir: "ltr" }, detail);
  return element("p", { className }, PROBLEMS[code] ?? PROBLEMS.other, account);
}
