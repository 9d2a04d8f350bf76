import { apiUrl } from "./addresses.js";

const TIMEOUT_MS = 20_000;

/** What the API says of the site: its name, languages and time zone. It stays empty if the API did not answer. */
export const site = {};

export async function loadSite() {
  try {
    const response = await fetch(apiUrl("./"), { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (response.ok) Object.assign(site, await response.json());
  } catch {
    // The page says so, once it has the words to.
  }
}
