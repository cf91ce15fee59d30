// How each card held up under `run --soak`.
"use strict";

function soakCard(results, key, title, show) {
  const datasets = results.map((result, i) => {
    const colour = nthColour(i);
    const points = result.soak.series.filter((point) => key in point).map((point) => ({ x: point.at_s, y: point[key] }));
    return { label: `${result.on.title} ${result.impl}`, data: points, borderColor: colour, backgroundColor: colour, borderWidth: 1.5, pointRadius: 0 };
  }).filter(({ data: points }) => points.length);
  return datasets.length > 0 && chartCard(title, "", 190, {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      plugins: tooltip(({ raw, dataset }) => `${dataset.label}: ${show(raw.y)}`, ([{ raw }]) => `after ${round(raw.x)} s`),
      scales: {
        x: { type: "linear", min: 0, title: { display: true, text: "seconds" } },
        y: { beginAtZero: true, ticks: { maxTicksLimit: 6, callback: (value) => (value ? show(value) : 0) } },
      },
    },
  }, el("div", { class: "small" }, datasets.map(({ label, borderColor }) => el("span", {}, swatch(borderColor), `${label} `))));
}

function soakSection() {
  const soaked = [...groupBy(cases.filter((result) => result.soak?.series.length), (result) => result.problem)];
  if (!soaked.length) return null;
  const holder = el("div", { class: "cards" });
  const which = picker("Problem", soaked.map(([problem], i) => [i, problemText(problem)]), paint);
  const inUnit = (unit) => (value) => `${Math.round(value)} ${unit}`;
  function paint() {
    const [, results] = soaked[which.value];
    showCards(holder, [
      soakCard(results, "time_s", "Time a call", duration), soakCard(results, "power_w", "Power", inUnit("W")),
      soakCard(results, "sm_clock_mhz", "Clock", inUnit("MHz")), soakCard(results, "temperature_c", "Temperature", inUnit("°C"))]);
  }
  painters.push(paint);
  return section("soak", "Soak", "Calls back to back, each one checked.", soaked.length > 1 && el("div", { class: "controls" }, which), holder);
}
