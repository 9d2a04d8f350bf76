import { say } from "./catalogue.js";

// Browsers claim to be each other, so the first name that matches is the true one.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR\//,
  "Samsung Internet": /SamsungBrowser/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  Android: /Android/,
  iPhone: /iPhone/,
  iPad: /iPad/,
  Windows: /Windows/,
  Mac: /Macintosh/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

/** Returns a name by which a reader can tell this device from their others, such as "Firefox on Android". */
export function browserName() {
  const browser = firstMatch(BROWSERS) ?? say("A browser");
  const system = firstMatch(SYSTEMS);
  return system ? say("{browser} on {system}", { browser, system }) : browser;
}

function firstMatch(patterns) {
  return Object.keys(patterns).find((name) => patterns[name].test(navigator.userAgent));
}
