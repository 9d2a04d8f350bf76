// Has the worker turn TeX into MathML, for one post at a time, and stops it when a formula takes too long.

const MAX_FORMULA_MS = 2000;
const MAX_POST_MS = 10_000;
const MAX_POST_MATHML_LENGTH = 500_000;

let worker = null;
let queue = Promise.resolve();

/** Returns the MathML of each of a post's formulas, or nothing for one that is wrong or too costly. */
export function toMathml(formulas) {
  const converted = queue.then(() => convertAll(formulas));
  queue = converted.catch(() => {});
  return converted;
}

async function convertAll(formulas) {
  const results = [];
  let spentMs = 0;
  let length = 0;
  for (const { tex, isDisplay } of formulas) {
    if (spentMs > MAX_POST_MS || length > MAX_POST_MATHML_LENGTH) break;
    worker ??= await startWorker();
    const startedAt = performance.now();
    const mathml = await convert({ tex, isDisplay, isFirst: !results.length });
    spentMs += performance.now() - startedAt;
    length += mathml?.length ?? 0;
    results.push(mathml);
  }
  return results;
}

function startWorker() {
  return new Promise((resolve, reject) => {
    const started = new Worker(new URL("worker.js", import.meta.url));
    started.onmessage = () => resolve(started);
    started.onerror = (event) => {
      event.preventDefault();
      started.terminate();
      reject(new Error("Temml could not be loaded."));
    };
  });
}

function convert(formula) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      worker.onmessage = null;
      worker.terminate();
      worker = null;
      resolve(null);
    }, MAX_FORMULA_MS);
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve(data);
    };
    worker.postMessage(formula);
  });
}
