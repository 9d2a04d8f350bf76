import { element } from "./elements.js";

const LOCALE = document.documentElement.lang;
const MINUTES = { day: 1440, hour: 60, minute: 1 };
const relative = new Intl.RelativeTimeFormat(LOCALE);
const dates = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" });
const days = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeZone: "UTC" });
const months = new Intl.DateTimeFormat(LOCALE, { month: "long", year: "numeric", timeZone: "UTC" });

export function count(number, noun) {
  return `${number.toLocaleString(LOCALE)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Says when a device or a password was last used. The API gives only the day, or null. */
export function lastUsed(day) {
  return day ? `Last used ${days.format(new Date(day))}` : "Not used yet";
}

export function monthName(month) {
  return months.format(new Date(`${month}-01`));
}

/** Returns a language's name for itself. Browsers carry the names in only some languages, and fall back to their own. */
export function languageName(code) {
  const known = { si: "සිංහල", ta: "தமிழ்", dv: "ދިވެހި", und: "Other" };
  try {
    return known[code] ?? new Intl.DisplayNames([code], { type: "language" }).of(code);
  } catch {
    return code; // well formed, but not as this browser would have it
  }
}

/** An undated post of a first import is listed at the start of 1970. */
export function when(moment) {
  if (!Date.parse(moment)) return "Undated";
  return element("time", { dateTime: moment, title: new Date(moment).toLocaleString(LOCALE) }, age(moment));
}

export function updateAges() {
  for (const time of document.querySelectorAll("time:not(.content *)")) time.textContent = age(time.dateTime);
}

function age(moment) {
  const minutes = (Date.now() - Date.parse(moment)) / 60_000;
  if (minutes > 7 * MINUTES.day) return dates.format(new Date(moment));
  const unit = Object.keys(MINUTES).find((name) => minutes >= MINUTES[name]);
  return unit ? relative.format(-Math.floor(minutes / MINUTES[unit]), unit) : "just now";
}
