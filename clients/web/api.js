import { apiUrl } from "./addresses.js";
import { say } from "./catalogue.js";
import { recall } from "./memory.js";

const TOKEN = `token for ${apiUrl("./").origin}`;
const TIMEOUT_MS = { read: 20_000, write: 90_000 }; // a write may wait on a blog's server

export function token() {
  return recall(TOKEN);
}

export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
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
    throw new Error(navigator.onLine ? say("The site is not answering.") : say("You are offline."));
  }
  if (response.ok) return { ...answer, since: response.headers.get("Blogwire-Cursor") };
  if (response.status === 401 && bearer) {
    if (token() === bearer) keepToken(null);
    answer.detail = say("This device has been signed out.");
  }
  throw Object.assign(new Error(answer.detail), { status: response.status, code: answer.code });
}
