// Lets a member prove that a blog is theirs, and end the claims of browsers that they have lost.
import { say } from "../../catalogue.js";
import { panel, paragraph, secret } from "../../elements.js";
import { action } from "../../feedback.js";
import { sendAsReader } from "../../reader.js";
import { reload } from "../../router.js";
import { lastMove } from "./moving.js";

export function proving(blog, claim) {
  const hasMoved = claim?.last_move?.accepted;
  const why = hasMoved
    ? say("Please prove that the blog is still yours at its new address. Your settings and email address are kept.")
    : say("Prove that it is yours, and you can see its visits, hide its posts and choose what is listed.");
  const steps = claim && [
    paragraph(say("Put this in your feed's description, which is often called the tagline:")),
    secret(claim.proof),
    paragraph(say("Or put this in the head of your home page:")),
    secret(`<meta name="blogwire" content="${claim.proof}">`),
  ];
  const ask = async () => {
    const answer = await sendAsReader("POST", "me/blogs/", { blog: blog.id });
    if (answer.code) throw new Error(whyNotFound(answer));
    reload();
  };
  const button = action(claim ? say("Look for it now") : say("Get a proof"), ask, { className: "main" });
  return panel(say("Prove it"), hasMoved && lastMove(claim), paragraph(why), steps, button);
}

/** A claim that was made in a lost browser lasts, with its emails, for as long as its proof is on the blog. */
export function otherOwners(claim) {
  if (!claim.other_owners) return null;
  const look = async () => {
    const answer = await sendAsReader("POST", "me/blogs/", { blog: claim.blog });
    if (!answer.verified || answer.other_owners < claim.other_owners) return reload();
    if (answer.code) throw new Error(whyNotFound(answer));
    return say("The other proofs are still there, or their place could not be read.");
  };
  return panel(
    say("Other owners"),
    paragraph(
      say("This blog has {count} other owners, who can change it and get emails.", { count: claim.other_owners }),
    ),
    paragraph(
      say(
        "A browser that you have lost counts as one. To end a claim, remove its proof from your blog. Keep this one:",
      ),
    ),
    secret(claim.proof),
    action(say("Check the proofs again"), look),
  );
}

function whyNotFound({ code }) {
  return code === "blog_unreadable"
    ? say("The proof was not found, and your feed or home page could not be read. Check that both open.")
    : say(
        "The proof was not found. A feed can take some minutes to change. A home page counts only on the feed's domain.",
      );
}
