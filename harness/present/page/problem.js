// One problem from all sides: speed against error, share of the ceiling, transfers and energy.
"use strict";

const rowLabel = (result) => `${result.impl} · ${result.on.title}`;
const barsHeight = (rows) => 70 + (onPhone() ? 34 : 24) * rows;

function barChart(results, datasets, x, plugins, describe) {
  const labels = results.map((result) => (onPhone() ? [result.impl, result.on.title] : rowLabel(result)));
  return {
    type: "bar",
    data: { labels, datasets: datasets.map((dataset) => ({ maxBarThickness: 20, ...dataset })) },
    options: { indexAxis: "y", layout: { padding: { top: 18, right: 56 } }, scales: { x, y: { ...rowAxis(), stacked: true } }, plugins: tooltip(describe) },
    plugins,
  };
}

const implColours = (results) => results.map((result) => colourOf(result.impl));

// With no times there is no second axis.
function errorCard(results, limit) {
  const errors = results.map((result) => result.accuracy.error);
  const x = { suggestedMax: limit * 1.05, ticks: { callback: errorText, maxTicksLimit: 5 } };
  return chartCard("Error", "Against the reference. Shorter is better.", barsHeight(results.length),
    barChart(results, [{ data: errors, backgroundColor: implColours(results) }], x,
      [ruleAt("x", limit, "limit", "bad"), barLabels(errors.map(errorText))], ({ raw }) => errorText(raw)));
}

function accuracyCard(results) {
  const checked = results.filter((result) => Number.isFinite(result.accuracy?.error));
  const limit = largest(checked.map((result) => result.accuracy.limit));
  if (!limit) return null;
  const timed = fastestFirst(checked);
  if (!timed.length) return errorCard(checked, limit);
  const datasets = timed.map((result) => ({ label: result.impl, data: [{ x: timeOf(result), y: result.accuracy.error }], clip: false, ...pointStyle(result.impl, result.on, 6) }));
  const describe = ({ datasetIndex, raw }) => `${rowLabel(timed[datasetIndex])}: ${duration(raw.x)}, error ${errorText(raw.y)}`;
  const errors = timed.map((result) => result.accuracy.error);
  const y = logAxis(`error (${timed[0].accuracy.metric})`, errorText, paddedRange([limit, ...errors], 1.6));
  if (errors.includes(0)) Object.assign(y, { type: "linear", min: 0, afterBuildTicks: undefined });
  return chartCard("Speed against error", "Left is faster, and lower is more accurate.", Math.min(Math.max(280, barsHeight(timed.length) - 50), 440), {
    type: "scatter",
    data: { datasets },
    options: {
      scales: {
        x: logAxis("time", (value) => duration(value, round), paddedRange(timed.map(timeOf), 1.5)),
        y,
      },
      plugins: tooltip(describe),
    },
    plugins: [ruleAt("y", limit, `limit ${errorText(limit)}`, "bad")],
  }, legend(timed.map((result) => result.impl), timed.map((result) => result.on)));
}

function ceilingCard(results) {
  const rated = devices.flatMap((device) => fastestFirst(results).filter((result) => result.on === device && result.ceiling_share));
  if (!rated.length) return null;
  const shares = rated.map((result) => result.ceiling_share);
  const x = { min: 0, max: Math.max(1, ...shares), ticks: { callback: (share) => `${Math.round(share * 100)}%`, maxTicksLimit: 6, includeBounds: false } };
  return chartCard("Share of the device's ceiling", "Of its copy rate or its arithmetic rate, whichever bounds the problem.", barsHeight(rated.length),
    barChart(rated, [{ data: shares, backgroundColor: implColours(rated) }], x, [ruleAt("x", 1, "ceiling"), barLabels(shares.map(percent))],
      ({ dataIndex }) => `${duration(timeOf(rated[dataIndex]))}, ${gigabytes(rated[dataIndex].bytes_per_s ?? 0)}`));
}

function transferCard(results) {
  const best = devices.map((device) => fastestFirst(results).find((result) => result.on === device)).filter(Boolean);
  if (!best.length) return null;
  const part = (label, key, backgroundColor) => ({ label, backgroundColor, data: best.map(({ time }) => time[key] ?? 0) });
  const datasets = [part("upload", "upload_s", theme("upload")), { ...part("kernel", "median_s", implColours(best)), minBarLength: 2 }, part("download", "download_s", theme("download"))];
  const totals = best.map((_, i) => datasets.reduce((sum, dataset) => sum + dataset.data[i], 0));
  const x = { stacked: true, max: largest(totals), ticks: { callback: (value) => (value ? duration(value, round) : "0"), maxTicksLimit: 6, maxRotation: 0, includeBounds: false } };
  const describe = ({ dataset, raw, dataIndex }) => {
    const whole = best[dataIndex].time.end_to_end_s;
    return `${dataset.label}: ${duration(raw)}${whole ? `; end to end on the host's clock: ${duration(whole)}` : ""}`;
  };
  const keys = ["upload", "download"].map((name) => el("span", {}, swatch(`var(--${name})`), name));
  return chartCard("Kernel beside transfers", "Is the device worth the transfers? Each device's fastest kernel, with its upload and download.", barsHeight(best.length) + 6 * best.length,
    barChart(best, datasets, x, [barLabels(totals.map((total) => duration(total)))], describe), legend(best.map((result) => result.impl), [], keys));
}

function energyCard(results) {
  const metered = devices.flatMap((device) => fastestFirst(results).filter((result) => result.on === device && result.metrics?.energy_j));
  if (!metered.length) return null;
  const energies = metered.map((result) => result.metrics.energy_j);
  const x = { min: 0, max: largest(energies), ticks: { callback: (value) => (value ? joules(value) : "0"), maxTicksLimit: 5, maxRotation: 0, includeBounds: false } };
  const describe = ({ dataIndex }) => `${digits(metered[dataIndex].metrics.power_w ?? 0)} W for ${duration(metered[dataIndex].metrics.sustained_s ?? 0)}`;
  return chartCard("Energy a call", "Of the whole card, under back-to-back calls. Shorter is better.", barsHeight(metered.length),
    barChart(metered, [{ data: energies, backgroundColor: implColours(metered) }], x, [barLabels(energies.map(joules))], describe));
}

// Returns the section, and a function that turns it to a problem.
function problemSection() {
  const names = [...problems.keys()];
  if (!names.length) return [null, null];
  const holder = el("div", { class: "cards" });
  const which = picker("Problem", names.map((name, i) => [i, problemText(name)]), paint);
  const interest = (name) => problems.get(name).reduce((sum, result) => sum + (result.time ? 1 : 0) + (result.accuracy?.limit ? 1 : 0), 0);
  which.value = names.indexOf(least(names, (name) => -interest(name)));
  function paint() {
    const results = problems.get(names[which.value]);
    const charts = [accuracyCard(results), ceilingCard(results), transferCard(results), energyCard(results)];
    showCards(holder, charts.some(Boolean) ? charts : [textCard("Nothing to chart", "This problem has no time, and no error short of a mismatch.")]);
  }
  painters.push(paint);
  const node = section("problem", "One problem", "Every implementation, on the same input and against the same limit.", el("div", { class: "controls" }, which), holder);
  return [node, (name) => {
    which.value = names.indexOf(name);
    paint();
    node.scrollIntoView();
  }];
}
