// Lets a member give an address for emails about their feed, which then come in the language of this page.
import { send } from "../../api.js";
import { LANGUAGE, say } from "../../catalogue.js";
import { panel } from "../../elements.js";
import { field, form } from "../../feedback.js";

export function emails(claim) {
  const hintFor = ({ email, email_confirmed: isConfirmed }) =>
    email && !isConfirmed
      ? say("It is not confirmed yet. Save it again to get another link.")
      : say("Leave it empty to get none.");
  const input = field(
    say("Email me if my feed breaks, or a move is answered"),
    { name: "email", type: "email", value: claim.email ?? "", dir: "ltr", maxLength: 254 },
    hintFor(claim),
  );
  const save = async ({ email }) => {
    const now = await send("PATCH", `me/blogs/${claim.blog}/`, { email, language: LANGUAGE });
    input.querySelector("small").textContent = hintFor(now);
    return now.email && !now.email_confirmed ? say("Follow the link that we have sent to it.") : say("Saved.");
  };
  return panel(say("Warnings"), form(input, say("Save the address"), save));
}
