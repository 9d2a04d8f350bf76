import { API } from "./config.js";

// `?api=` is for trying a Blogwire from one's own machine. On a public site it would let a link put anything on a page.
const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
export const triedApi = isLocal ? new URLSearchParams(location.search).get("api") : null;

const base = new URL("/api/v1/", triedApi || API || location.origin);
const TOKEN = `token for ${base.origin}`;
const TIMEOUT_MS = { read: 20_000, write: 90_000 }; // a write may wait on a blog's server

export function token() {
  try {
    return localStorage.getItem(TOKEN);
  } catch {
    return null; // the browser allows no storage, and reading needs none
  }
}

export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
}

export function withoutEmpty(query) {
  return new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? "") !== ""));
}

/** Returns the URL of a path of the API. `path` may also be a whole address, such as a page's `next`. */
export function apiUrl(path, query = {}) {
  const url = new URL(path, base);
  for (const [name, value] of withoutEmpty(query)) url.searchParams.set(name, value);
  return url;
}

/** Returns the API's answer for this reader. Its `since` is the change cursor up to which the answer is current. */
export async function get(path, query) {
  try {
    return await request("GET", apiUrl(path, query), token());
  } catch (error) {
    if (error.status === 401 && !token()) return request("GET", apiUrl(path, query));
    throw error;
  }
}

/** Asks without the reader's token, so that an answer that is the same for everyone can come from the cache. */
export function getShared(path, query) {
  return request("GET", apiUrl(path, query));
}

export function send(method, path, body) {
  return request(method, apiUrl(path), token(), body);
}

async function request(method, url, bearer, body) {
  const headers = {
    ...(bearer && { Authorization: `Bearer ${bearer}` }),
    ...(body && { "Content-Type": "application/json" }),
  };
  const signal = AbortSignal.timeout(method === "GET" ? TIMEOUT_MS.read : TIMEOUT_MS.write);
  let response, answer;
  try {
    response = await fetch(url, { method, headers, signal, body: body && JSON.stringify(body) });
    answer = JSON.parse((await response.text()) || (response.ok ? "{}" : ""));
  } catch {
    throw new Error(navigator.onLine ? "The site is not answering." : "You are offline.");
  }
  if (response.ok) return { ...answer, since: response.headers.get("Blogwire-Cursor") };
  if (response.status === 401 && bearer) {
    if (token() === bearer) keepToken(null);
    answer.detail = "This device has been signed out.";
  }
  throw Object.assign(new Error(answer.detail), { status: response.status });
}
