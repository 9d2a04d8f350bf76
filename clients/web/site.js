import { apiUrl } from "./addresses.js";

const TIMEOUT_MS = 20_000;

/** What the API says of the site: its name, languages and time zone. It is empty if the API did not answer. */
export const site = await fetch(apiUrl("./"), { signal: AbortSignal.timeout(TIMEOUT_MS) })
  .then((response) => (response.ok ? response.json() : {}))
  .catch(() => ({}));
