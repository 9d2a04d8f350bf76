import { element } from "./elements.js";
import { count, languageName } from "./words.js";

const COLOURS = ["#2a7f8e", "#e9a23b", "#c8553d", "#7768ae", "#6a994e"];
const days = new Intl.DateTimeFormat(document.documentElement.lang, {
  day: "numeric",
  month: "short",
  timeZone: "UTC",
});

/** Draws stacked bars for the largest series of `stats/timeseries/?by=language`. */
export function graph(allSeries) {
  const series = allSeries.slice(0, COLOURS.length);
  if (!series.length) return ["No posts in these weeks."];
  const dates = series[0].points.map((point) => days.format(new Date(point.at)));
  const totals = dates.map((_, day) => series.reduce((sum, { points }) => sum + points[day].value, 0));
  const most = Math.max(...totals, 1);

  const bars = dates.map((date, day) => {
    const parts = series.map(({ points }, index) =>
      element("i", { style: `height: ${(100 * points[day].value) / most}%; background: ${COLOURS[index]}` }),
    );
    return element("div", { title: `${date}: ${count(totals[day], "post")}` }, ...parts);
  });
  const keys = series.map(({ key }, index) =>
    element("span", {}, element("i", { style: `background: ${COLOURS[index]}` }), languageName(key)),
  );
  return [
    element("div", { className: "bars", role: "img", ariaLabel: `Up to ${count(most, "post")} a day` }, ...bars),
    element("p", { className: "axis" }, element("bdi", {}, dates[0]), element("bdi", {}, dates.at(-1))),
    element("figcaption", {}, ...keys),
  ];
}
