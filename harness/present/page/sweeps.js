// Bandwidth or time against size, wherever problems differ only in size.
"use strict";

// A shape's size is its number of points. Anything that is not a size gives NaN.
const sizeOf = (value) => String(value).split("x").reduce((product, extent) => product * Number(extent), 1);

// The sweeps along `axis` among one workload's problems. The keys in `free` may vary with it, as a
// batch does when the amount of data is fixed.
function sweepsAlong(samples, axis, free) {
  const titleOf = ({ workload, problem, params }) => {
    const fixed = problem.slice(workload.length + 1).split(",").filter((pair) => pair && ![axis, ...free].includes(pair.split("=")[0]));
    const dimensions = String(params[axis]).split("x").length;
    return [`${workload} by ${axis}`, dimensions > 1 && `${dimensions}-D`, ...fixed].filter(Boolean).join(", ");
  };
  return [...groupBy(samples.filter(({ params }) => sizeOf(params[axis]) > 0), titleOf)]
    .filter(([, points]) => points.length >= 2 + free.length && unique(points.map(({ params }) => params[axis])).length === points.length)
    .map(([title, points]) => ({ title, axis, points: points.sort((a, b) => sizeOf(a.params[axis]) - sizeOf(b.params[axis])) }));
}

function findSweeps() {
  const samples = [...problems.values()].map((results) => results.find((result) => result.time)).filter(Boolean);
  const sweeps = new Map();
  for (const ofWorkload of groupBy(samples, (result) => result.workload).values()) {
    const { params } = ofWorkload[0];
    const sizes = Object.keys(params).filter((key) => key !== "input" && sizeOf(params[key]) > 0);
    const found = sizes.flatMap((axis) => sweepsAlong(ofWorkload, axis, []));
    if (sizes.length > 1) found.push(...sweepsAlong(ofWorkload, sizes[0], [sizes[1]]));
    for (const sweep of found) {
      const key = JSON.stringify(sweep.points.map((point) => point.problem));
      if (!sweeps.has(key)) sweeps.set(key, sweep);
    }
  }
  return [...sweeps.values()].sort((a, b) => b.points.length - a.points.length);
}

// An FFT of such a size takes another algorithm, so a line through it would only zigzag.
function hasLargePrimeFactor({ workload, params }, axis) {
  if (axis !== "n" || !["fft", "convolve", "spectrogram"].includes(workload)) return false;
  return [2, 3, 5, 7, 11, 13].reduce((rest, prime) => {
    while (rest % prime === 0 && Number.isSafeInteger(rest)) rest /= prime;
    return rest;
  }, sizeOf(params.n)) > 1;
}

// `shown` are devices of one backend and type, which share the chart.
function sweepCard(sweep, shown, results, measure) {
  const lined = shown.filter((device) => results.some((result) => result.on === device));
  if (!lined.length) return null;
  const byBandwidth = measure === "bandwidth";
  const valueOf = (result) => (byBandwidth ? result.bytes_per_s / 1e9 : timeOf(result));
  const primes = sweep.points.filter((point) => hasLargePrimeFactor(point, sweep.axis));
  const smooth = sweep.points.filter((point) => !primes.includes(point));
  const isSplit = smooth.length > 0 && primes.length > 0;
  // The null is a gap between the two groups.
  const slots = isSplit ? [...smooth, null, ...primes] : sweep.points;
  const datasets = lined.flatMap((device, place) => [...groupBy(results.filter((result) => result.on === device), (result) => result.impl)].map(([impl, series]) => {
    const points = slots.map((slot) => series.find((result) => result.problem === slot?.problem));
    return { label: impl, points, data: points.map((result) => (result ? valueOf(result) : null)), ...pointStyle(impl, device, 3.5), borderWidth: 2, borderDash: dashOf(place) };
  }));

  // GPUs share a scale, and so do CPUs, so that neighbouring charts can be compared by eye.
  const peers = results.filter((result) => result.on.type === lined[0].type);
  const y = byBandwidth
    ? { beginAtZero: true, suggestedMax: 1.08 * largest(peers.map((result) => Math.max(valueOf(result), (result.on.copy_bytes_per_s ?? 0) / 1e9))), title: { display: true, text: "GB/s" } }
    : logAxis("time", (value) => duration(value, round), paddedRange(peers.map(valueOf), 1.3));
  const describe = ({ dataset, dataIndex }) => {
    const result = dataset.points[dataIndex];
    return result ? `${rowLabel(result)}: ${duration(timeOf(result))}, ${gigabytes(result.bytes_per_s ?? 0)}` : "";
  };
  const nameOf = (device) => (data.reports.length > 1 && unique(lined.map(({ report }) => report)).length === lined.length ? device.report.tag : device.title);
  // Cards that copy about as fast share a rule, or their labels would overlap.
  const ruled = lined.filter((device, i) => byBandwidth && device.copy_bytes_per_s
    && lined.slice(0, i).every((other) => Math.abs(device.copy_bytes_per_s / other.copy_bytes_per_s - 1) > 0.06));
  const alone = lined.length === 1;
  return chartCard(alone ? lined[0].title : lined[0].backend, unique(lined.map((device) => device.name)).join(" · "), 320, {
    type: "line",
    data: { labels: slots.map((slot) => (slot ? String(slot.params[sweep.axis]) : "")), datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: { y, x: { grid: { display: false }, title: { display: true, text: isSplit ? `${sweep.axis}; at the right, with a large prime factor` : sweep.axis }, ticks: { autoSkip: slots.length > 16 } } },
      plugins: tooltip(describe, ([first]) => problemText(slots[first?.dataIndex]?.problem ?? "")),
    },
    plugins: ruled.map((device) => ruleAt("y", device.copy_bytes_per_s / 1e9, ruled.length > 1 ? `${nameOf(device)} copy rate` : "copy rate")),
  }, legend(datasets.map((dataset) => dataset.label), [], !alone && lined.map((device, place) => lineKey(device, place, nameOf(device)))));
}

function sweepSection() {
  const sweeps = findSweeps();
  if (!sweeps.length) return null;
  const holder = el("div", { class: "cards" });
  const which = picker("Sweep", sweeps.map((sweep, i) => [i, sweep.title]), paint);
  const measure = picker("Measure", [["bandwidth", "Bandwidth: higher is better"], ["time", "Time: lower is better"]], paint);
  function paint() {
    const sweep = sweeps[which.value];
    const results = fastestFirst(sweep.points.flatMap(({ problem }) => problems.get(problem)));
    showCards(holder, [...groupBy(devices, (device) => `${device.backend} ${device.type}`).values()].map((shown) => sweepCard(sweep, shown, results, measure.value)));
  }
  painters.push(paint);
  return section("sweeps", "Across sizes", "Bandwidth is the least traffic that a problem needs, over its time. The sizes are evenly spaced, not to scale.",
    el("div", { class: "controls" }, which, measure), holder);
}
