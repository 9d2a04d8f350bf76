// Makes the addresses of the API's resources and of the site's own views.
import { API } from "./config.js";

// `?api=` is for trying a Blogwire from one's own machine. On a public site it would let a link put anything on a page.
const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
const triedApi = isLocal ? new URLSearchParams(location.search).get("api") : null;
const base = new URL("/api/v1/", triedApi || API || location.origin);

/** Returns the URL of a path of the API. `path` may also be a whole address, such as a page's `next`. */
export function apiUrl(path, query = {}) {
  const url = new URL(path, base);
  for (const [name, value] of withoutEmpty(query)) url.searchParams.set(name, value);
  return url;
}

/** Each view has its address in the query string, so the site works under any path of any static host. */
export function address(params = {}) {
  const query = String(withoutEmpty({ ...params, api: triedApi }));
  return location.pathname + (query && `?${query}`);
}

function withoutEmpty(query) {
  return new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? "") !== ""));
}
