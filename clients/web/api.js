import { apiUrl } from "./addresses.js";
import { recall, remember } from "./memory.js";
import { noAnswer, problemInWords } from "./problems.js";

const TOKEN = `token for ${apiUrl("./").origin}`;
const SIGNED_OUT = `signed out of ${apiUrl("./").origin}`;
const TIMEOUT_MS = { read: 20_000, write: 90_000 }; // a write may wait on a blog's server

export function token() {
  return recall(TOKEN);
}

/** Unlike `remember`, this fails in a browser that allows no storage, since the reader would be lost. */
export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
  remember(SIGNED_OUT, null);
}

/** Says whether this browser lost its token because another device signed it out. */
export function wasSignedOut() {
  return Boolean(recall(SIGNED_OUT));
}

/** Returns the API's answer for this reader. Its `since` is the change cursor up to which the answer is current. */
export async function get(path, query) {
  const bearer = token();
  try {
    return await request("GET", apiUrl(path, query), bearer);
  } catch (error) {
    // A device that has been signed out can still read what anyone can.
    if (error.status === 401 && bearer) return request("GET", apiUrl(path, query), token());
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

/** A refusal is thrown as an error that has the API's `status`, `code`, `parameter` and English `detail`. */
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
    throw new Error(noAnswer());
  }
  if (response.ok) return { ...answer, since: response.headers.get("Blogwire-Cursor") };
  if (response.status === 401 && bearer && token() === bearer) {
    keepToken(null);
    remember(SIGNED_OUT, "yes");
  }
  const problem = { status: response.status, code: answer.code, parameter: answer.parameter, detail: answer.detail };
  throw Object.assign(new Error(problemInWords(problem, response.headers.get("Retry-After"))), problem);
}
