export function sleep(milliseconds) {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}
