// Keeps the keys of this browser's requests to join, since the key is the only way back to a request.
import { apiUrl } from "../../addresses.js";
import { recall, remember } from "../../memory.js";

const NAME = `requests to ${apiUrl("./").origin}`;
const MAX_KEPT = 10;

/** Returns the keys, the latest first. */
export function keptRequests() {
  return recall(NAME)?.match(/[\w-]+/g) ?? [];
}

export function keepRequest(key) {
  const kept = keptRequests();
  if (!kept.includes(key)) remember(NAME, [key, ...kept].slice(0, MAX_KEPT).join(" "));
}

export function forgetRequest(key) {
  const others = keptRequests().filter((kept) => kept !== key);
  remember(NAME, others.join(" "));
}
