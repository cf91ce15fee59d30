// What each card can do at best, and how near its fastest implementations come.
"use strict";

const flopsCeiling = (device, type) => (type === "tf32" ? device.f16_flops_per_s / 2 || 0 : device[`${type === "bf16" ? "f16" : type}_flops_per_s`]);

// A card's backends measure the same hardware, so its roof is the best that any of them did.
function roofOf(card, type) {
  const [bytes, flops] = [(device) => device.copy_bytes_per_s, (device) => flopsCeiling(device, type)]
    .map((ceiling) => largest(card.devices.map((device) => ceiling(device) ?? 0)));
  return bytes && flops ? { card, bytes, flops } : null;
}

function rooflinePoints(card) {
  return [...problems.values()].map((results) => fastestFirst(results).find((result) => card.devices.includes(result.on)))
    .filter((result) => result?.work?.flops && result.work.bytes && roofOf(card, result.work_type))
    .map((result) => ({ x: result.work.flops / result.work.bytes, y: result.work.flops / timeOf(result), result, card }));
}

function rooflineCard(points, type) {
  const roofs = unique(points.map((point) => point.card)).map((card) => roofOf(card, type));
  const across = paddedRange([...points.map((point) => point.x), ...roofs.map((roof) => roof.flops / roof.bytes)], 2.5);
  const lines = roofs.map(({ card, bytes, flops }, i) => ({
    label: card.title, showLine: true, pointRadius: 0, pointHitRadius: 0, borderColor: nthColour(i), borderWidth: 1.5,
    data: [across.min, flops / bytes, across.max].map((x) => ({ x, y: Math.min(flops, x * bytes) })),
  }));
  const place = (card) => roofs.findIndex((roof) => roof.card === card);
  const marks = [...groupBy(points, ({ card }) => card)]
    .map(([card, series]) => ({ label: card.title, data: series, pointRadius: 4.5, backgroundColor: nthColour(place(card)), borderWidth: 0 }));
  const describe = ({ raw: { result, card, y } }) => result && `${result.impl} on ${card.title}: ${teraflops(y)}, ${percent(result.ceiling_share)} of the ceiling`;
  const heights = [...points, ...lines.flatMap((line) => line.data)].map((point) => point.y);
  return chartCard(`Roofline, ${type}`, "Under the slope a problem is bound by memory, and under the flat by arithmetic. A mark is one problem's fastest implementation.", 320, {
    type: "scatter",
    data: { datasets: [...marks, ...lines] },
    options: {
      scales: { x: logAxis("operations a byte", round, across), y: logAxis("TFLOP/s", (value) => round(value / 1e12), paddedRange(heights, 1.4)) },
      plugins: tooltip(describe, ([{ raw }]) => (raw.result ? problemText(raw.result.problem) : "")),
    },
  }, legend([], [], roofs.map(({ card }, i) => el("span", {}, swatch(nthColour(i)), card.title))));
}

function ceilingSection() {
  const gpus = cards.filter((card) => card.type === "gpu");
  const byType = groupBy((gpus.length ? gpus : cards).flatMap(rooflinePoints), ({ result }) => result.work_type);
  const table = data.answer && specificationTable(data.answer.cards);
  if (!byType.size && !table) return null;
  const holder = el("div", { class: "cards" });
  const which = picker("Type", [...byType.keys()].map((type) => [type, type]), paint);
  function paint() {
    showCards(holder, [table, byType.size > 0 && rooflineCard(byType.get(which.value), which.value)]);
  }
  painters.push(paint);
  return section("ceilings", "Ceilings", "The most that each card did in short probes, measured in the same run as the cases.",
    byType.size > 1 && el("div", { class: "controls" }, which), holder);
}
