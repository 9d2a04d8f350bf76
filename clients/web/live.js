import { apiUrl } from "./addresses.js";
import { getShared } from "./api.js";

const CHANGES = ["post.created", "post.updated", "post.removed"];
const MIN_PAUSE_MS = 2000;
const MAX_PAUSE_MS = 30_000;

/** Follows changes to posts from `place.since`, which it moves on, until the signal ends. */
export function follow(place, narrowing, signal, { change, connected }, pause = MIN_PAUSE_MS) {
  if (signal.aborted) return;
  const stream = new EventSource(apiUrl("changes/stream/", { ...narrowing, since: place.since, content: false }));
  signal.addEventListener("abort", () => stream.close());
  for (const type of CHANGES) {
    stream.addEventListener(type, (event) => {
      place.since = event.lastEventId;
      change(JSON.parse(event.data));
    });
  }
  stream.onopen = () => {
    pause = MIN_PAUSE_MS;
    connected(true);
  };
  // The browser resumes a broken stream by itself, but gives up on any error status, such as a proxy's 502.
  stream.onerror = () => {
    connected(false);
    if (stream.readyState === EventSource.CLOSED) setTimeout(resume, pause * (1 + Math.random() / 2));
  };

  async function resume() {
    const error = await getShared("changes/", { since: place.since, limit: 1, content: false }).catch(
      (failure) => failure,
    );
    if (error.status === 410) place.since = "";
    follow(place, narrowing, signal, { change, connected }, Math.min(2 * pause, MAX_PAUSE_MS));
  }
}
