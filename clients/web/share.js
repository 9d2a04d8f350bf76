import { say } from "./catalogue.js";
import { action } from "./feedback.js";

/** Returns a button that shares a post's address on its own blog, so that its author gets the visit. */
export function shareButton(post) {
  const url = post.url ?? location.href;
  return action(say("Share"), async () => {
    try {
      if (navigator.share) return await navigator.share({ title: post.title, url });
      await navigator.clipboard.writeText(url);
      return say("The link has been copied.");
    } catch (error) {
      // Unless the visitor closed the sheet, they are left the link to copy. Without HTTPS there is no clipboard.
      return error.name === "AbortError" ? undefined : url;
    }
  });
}
