import { say } from "./catalogue.js";
import { element } from "./elements.js";
import { dayAndMonth } from "./words.js";

const COLOURS = ["#2a7f8e", "#e9a23b", "#c8553d", "#7768ae", "#6a994e"];

/**
 * Draws stacked bars for the largest series of `stats/timeseries/`. `describe` puts a bar's total into words, and
 * `label` names a series by its key, where there is to be a legend.
 */
export function graph(allSeries, { label, describe }) {
  const series = allSeries.slice(0, COLOURS.length);
  if (!series.length) return [];
  const dates = series[0].points.map((point) => dayAndMonth(point.at));
  const totals = dates.map((_, day) => series.reduce((sum, { points }) => sum + points[day].value, 0));
  const most = Math.max(...totals);

  const bars = dates.map((date, day) => {
    const parts = series.map(({ points }, index) =>
      element("i", { style: `height: ${(100 * points[day].value) / (most || 1)}%; background: ${COLOURS[index]}` }),
    );
    return element("div", { title: `${date}: ${describe(totals[day])}` }, parts);
  });
  const legend = ({ key }, index) =>
    element("span", {}, element("i", { style: `background: ${COLOURS[index]}` }), label(key));
  const peak = say("Best day: {amount}", { amount: describe(most) });
  return [
    element("div", { className: "bars", role: "img", ariaLabel: peak }, bars),
    element("p", { className: "axis" }, element("bdi", {}, dates[0]), element("bdi", {}, dates.at(-1))),
    label && element("figcaption", {}, series.map(legend)),
  ];
}
