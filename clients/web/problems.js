// Says what went wrong with a request, in the visitor's language. The API's own messages are for programmers.
import { say } from "./catalogue.js";

const BY_CODE = {
  not_found: say("There is nothing at this address."),
  invalid_parameter: say("The site does not understand what was asked of it."),
  token_required: say("This device has been signed out."),
  unknown_token: say("This device has been signed out."),
  reader_gone: say("Something changed meanwhile. Please try again."),
  changed_meanwhile: say("Something changed meanwhile. Please try again."),
  site_is_a_mirror: say("This site is a copy of another, so that has to be done there."),
  empty_value: say("This cannot be left empty."),
  too_long: say("That is too long."),
  invalid_address: say("That is not a web address that we can use."),
  invalid_email: say("That is not an email address."),
  invalid_device_code: say("That code is mistyped, used or too old."),
  too_many_devices: say("You have too many devices. Sign one out first."),
  too_many_bookmarks: say("You have too many bookmarks. Remove some first."),
  too_many_follows: say("You follow too many blogs. Stop following some first."),
  too_many_mutes: say("You have muted too many blogs. Unmute some first."),
  too_many_claims: say("You have claimed too many blogs."),
  no_feed: say("No feed was found at that address."),
  already_a_member: say("That feed belongs to another blog here."),
  submissions_full: say("Too many requests to join are waiting. Please try another day."),
  blog_not_polled: say("This blog's feed is not being read at present."),
  blog_held: say("An admin has to look at this blog first."),
  not_owner: say("You need to prove again that this blog is yours."),
  claim_ended: say("You need to prove again that this blog is yours."),
  email_not_sent: say("The email could not be sent. Check the address, try later, or tell the site's admin."),
  timed_out: say("That took too long. Please try again."),
};

export function noAnswer() {
  return navigator.onLine ? say("The site is not answering.") : say("You are offline.");
}

/** `waitSeconds` is the response's Retry-After. A refusal that no visitor is expected to meet keeps its English. */
export function problemInWords({ code, status, detail }, waitSeconds) {
  if (Object.hasOwn(BY_CODE, code)) return BY_CODE[code];
  if (status === 429)
    return say("That cannot be done again so soon. Try again in {count} minutes.", minutes(waitSeconds));
  if (status >= 500 || !detail) return noAnswer();
  return say("That did not work: {detail}", { detail });
}

function minutes(seconds) {
  return { count: Math.ceil(seconds / 60) || 1 };
}
