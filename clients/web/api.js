// The page talks to the Blogwire that `?api=` names, or else to port 8000 of its own host.
const origin = new URLSearchParams(location.search).get("api") ?? `${location.protocol}//${location.hostname}:8000`;
const base = new URL("/api/v1/", origin);

const CHANGES = ["post.created", "post.updated", "post.removed"];

/** The answer, with the change cursor that it is current to. `path` may be a whole URL, as `next` is. */
export async function get(path, signal) {
  const response = await fetch(new URL(path, base), { signal });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.detail), { status: response.status });
  return { ...body, since: response.headers.get("Blogwire-Cursor") };
}

/** The browser resumes a broken stream by itself. `lost` means that it has given up, as it does on a 410. */
export function follow(since, signal, { change, connected, lost }) {
  const stream = new EventSource(new URL(`changes/stream/?since=${since}`, base));
  for (const type of CHANGES) stream.addEventListener(type, (event) => change(JSON.parse(event.data)));
  stream.onopen = () => connected(true);
  stream.onerror = () => {
    connected(false);
    if (stream.readyState === EventSource.CLOSED) lost();
  };
  signal.addEventListener("abort", () => stream.close());
}
