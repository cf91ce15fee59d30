// Each further report against the first: a row a problem, a mark and its interval a case.
"use strict";

const mostRatioRows = 60;

// Leaves out the parameters that all the problems share, so that the labels fit a phone.
function shortLabels(names) {
  const parts = names.map((name) => name.split(/[/,]/));
  const shared = parts[0].filter((part) => parts.every((others) => others.includes(part)));
  if (names.length === 1) return [[""], shared];
  return [parts.map((own) => own.filter((part) => !shared.includes(part)).join(" ")), shared];
}

function intervalMarks(threshold) {
  return {
    id: "intervals",
    beforeDatasetsDraw({ ctx, chartArea: area, scales: { x, y }, data: { datasets } }) {
      const pixel = (ratio) => x.getPixelForValue(Math.min(Math.max(ratio, x.min), x.max));
      ctx.save();
      Object.assign(ctx, { fillStyle: theme("faint"), globalAlpha: 0.06 });
      const rowHeight = area.height / y.ticks.length;
      for (let row = 0; row < y.ticks.length; row += 2) ctx.fillRect(area.left, area.top + row * rowHeight, area.width, rowHeight);
      ctx.globalAlpha = 0.13;
      ctx.fillRect(pixel(1 / (1 + threshold)), area.top, pixel(1 + threshold) - pixel(1 / (1 + threshold)), area.height);
      ctx.globalAlpha = 0.8;
      for (const dataset of datasets) {
        ctx.fillStyle = dataset.backgroundColor;
        for (const point of dataset.data) {
          const [from, to] = [pixel(point.row.low), pixel(point.row.high ?? x.max)];
          ctx.fillRect(from, y.getPixelForValue(point.y) - 1, to - from, 2);
        }
      }
      ctx.restore();
    },
  };
}

function ratioCard(comparison, report, workload) {
  const isShown = (row) => !comparison.gpus_only || devices.some((device) => device.report === report && device.id === row.new_device && device.type === "gpu");
  const all = [...groupBy(comparison.rows.filter((row) => row.ratio && isShown(row) && row.problem.split("/")[0] === workload), (row) => row.problem)];
  if (!all.length) return null;
  const change = ([, rows]) => largest(rows.map((row) => Math.abs(Math.log(row.ratio))));
  const shown = all.length > mostRatioRows ? all.sort((a, b) => change(b) - change(a)).slice(0, mostRatioRows) : all;
  const [labels, shared] = shortLabels(shown.map(([problem]) => problem));
  const points = shown.flatMap(([, rows], i) => rows.map((row, k) => ({
    x: row.ratio, y: i + ((k + 0.5) / rows.length - 0.5) * 0.8, row, on: devices.find((device) => device.report === report && device.id === row.new_device),
  })));
  const datasets = [...groupBy(points, ({ row }) => `${row.new_impl} ${row.new_device}`).values()]
    .map((series) => ({ label: series[0].row.new_impl, data: series, ...pointStyle(series[0].row.new_impl, series[0].on, 3.5) }));
  const y = {
    reverse: true, min: -0.5, max: shown.length - 0.5, grid: { display: false },
    afterBuildTicks: (axis) => { axis.ticks = shown.map((_, value) => ({ value })); },
    ticks: { ...rowAxis().ticks, callback: (value) => (onPhone() ? labels[value].split(" ") : labels[value]) },
  };
  const x = logAxis("← faster   ·   slower →", (value) => `${round(value)}×`, paddedRange([1, ...points.map((point) => point.x)], 1.15));
  const describe = ({ raw: { row, on } }) => `${row.new_impl} · ${on.title}: ${digits(row.ratio)}× (${digits(row.low)} to ${digits(row.high ?? Infinity)}), ${row.verdict}`;
  const rowHeight = Math.max(onPhone() ? 15 * largest(labels.map((label) => label.split(" ").length)) + 8 : 26, 5 * largest(shown.map(([, rows]) => rows.length)));
  return chartCard(shared.join(" ") || workload,
    `Bars are ${percent(comparison.confidence)} intervals, and the band is ±${round(comparison.threshold * 100)}%.` + (shown === all ? "" : ` These are the ${mostRatioRows} problems of ${all.length} that changed most.`),
    90 + Math.max(60, rowHeight * shown.length), {
      type: "scatter",
      data: { datasets },
      options: { layout: { padding: { top: 18 } }, scales: { x, y }, plugins: tooltip(describe, ([{ raw }]) => problemText(raw.row.problem)) },
      plugins: [intervalMarks(comparison.threshold), ruleAt("x", 1, "equal")],
    }, legend(points.map(({ row }) => row.new_impl), points.map((point) => point.on)));
}

function comparisonCard(comparison, report) {
  const base = data.reports[0];
  const paired = comparison.rows.filter((row) => row.base_device != null && row.new_device != null);
  const onHost = (row) => comparison.gpus_only && devices.some((device) => device.report === report && device.id === row.new_device && device.type !== "gpu");
  const tally = (rows) => [...groupBy(rows, (row) => row.verdict)].map(([verdict, same]) => `${same.length} ${verdict}`).join(", ");
  const groups = [[comparison.gpus_only ? "On the GPUs" : "Paired cases", paired.filter((row) => !onHost(row))], ["On the hosts' CPUs", paired.filter(onHost)]];
  const having = (verdict) => comparison.rows.filter((row) => row.verdict === verdict);
  const alone = (verdict, owner) => folded(`${counted(having(verdict).length, "case")} only in ${owner.tag}`, having(verdict), (row) => `${row.case} on ${row.base_device ?? row.new_device}`);
  return textCard(`${report.tag} against ${base.tag}`, paired.length ? "" : "They have no case in common.",
    el("dl", {}, groups.filter(([, rows]) => rows.length).map(([title, rows]) => [el("dt", {}, title), el("dd", {}, tally(rows))]),
      comparison.geomean_ratio && [el("dt", {}, "Geometric mean"), el("dd", {}, `${digits(Math.max(comparison.geomean_ratio, 1 / comparison.geomean_ratio))}× ${comparison.geomean_ratio < 1 ? "faster" : "slower"}, over ${comparison.best ? "each problem's fastest" : "every"} implementation`)]),
    comparison.notes.map((note) => el("div", { class: "doubt small" }, note)),
    folded(`${having("broken").length} broken`, having("broken"), (row) => `${row.case} on ${row.base_device}: ${row.reason}`),
    alone("missing", base), alone("new", report),
    folded(`${counted(comparison.differences.length, "difference")} between the runs`, comparison.differences,
      (entry) => `${entry.what}: ${entry.base || "none"} → ${entry.new || "none"}`));
}

function ratioSection() {
  if (!data.comparisons.length) return null;
  const holder = el("div");
  const workloads = unique(data.comparisons.flatMap(({ rows }) => rows.filter((row) => row.ratio).map((row) => row.problem.split("/")[0])));
  const which = picker("Workload", workloads.map((name) => [name, name]), paint);
  function paint() {
    showCards(holder, data.comparisons.flatMap((comparison, i) =>
      [comparisonCard(comparison, data.reports[i + 1]), ratioCard(comparison, data.reports[i + 1], which.value)]));
  }
  painters.push(paint);
  return section("ratios", "Case by case", `Each implementation's kernel time over its own time in ${data.reports[0].name}.`,
    workloads.length > 1 && el("div", { class: "controls" }, which), holder);
}
