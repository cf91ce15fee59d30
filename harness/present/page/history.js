// The page of `html --history`: each case over the commits, with the changes first.
"use strict";

{
  const cardsAtOnce = 12;
  const toneOf = (change) => (change.ratio > 1 ? "bad" : "good");
  const valueText = (metric, value) => (metric === "time" ? duration(value) : value.toExponential(2));
  const momentText = (place) => `${data.moments[place].name} · ${data.moments[place].date.slice(0, 10)}`;

  function changeText({ metric, kind, ratio, from, to }) {
    const [first, last] = [from, to].map(([place]) => data.moments[place].name);
    const where = { step: `A step at ${last}, after ${first}`, drift: `A drift from ${first} to ${last}`, latest: `Only in the newest report, ${last}` }[kind];
    return `${where}: ${digits(ratio)}× the ${metric}, from ${valueText(metric, from[1])} to ${valueText(metric, to[1])}.`;
  }

  function trackCard({ track, metric, changes }) {
    const points = (readings) => readings.map(([x, y]) => ({ x, y }));
    const line = (readings, colour, style) => ({ data: points(readings), borderColor: colour, backgroundColor: colour, ...style });
    const values = track[metric].map(([, value]) => value);
    const config = {
      type: "line",
      data: {
        datasets: [
          ...changes.map((change) => line([change.from, change.to], theme(toneOf(change)), { borderWidth: 3, pointRadius: 4 })),
          line(track[metric], theme("link"), { borderWidth: 1, pointRadius: values.length > 150 ? 0 : 1.5 }),
        ],
      },
      options: {
        interaction: { mode: "nearest", intersect: false },
        plugins: tooltip(({ raw }) => valueText(metric, raw.y), ([{ raw }]) => [momentText(raw.x), data.moments[raw.x].label]),
        scales: {
          x: {
            type: "linear", min: 0, max: data.moments.length - 1, grid: { display: false },
            ticks: { precision: 0, maxRotation: 0, autoSkipPadding: 14, callback: (place) => data.moments[place]?.name },
          },
          // At least a tenth each way, so that noise looks like noise.
          y: {
            suggestedMin: least(values, (value) => value) / 1.1, suggestedMax: largest(values) * 1.1,
            title: { display: true, text: metric },
            ticks: { maxTicksLimit: 6, callback: (value) => (value ? valueText(metric, value) : 0) },
          },
        },
      },
    };
    const captions = changes.map((change) => el("div", { class: `small ${toneOf(change)}` }, changeText(change)));
    return chartCard(problemText(track.case), track.device, 190, config, captions);
  }

  // A section of charts, a page at a time, since a history can have thousands of cases.
  function chartSection(id, title, explanation, charts) {
    if (!charts.length) return null;
    let shown = cardsAtOnce;
    const holder = el("div", { class: "cards" });
    const search = el("input", { type: "search", placeholder: "Filter by case or device", "aria-label": "Filter", oninput: () => draw(cardsAtOnce) });
    const more = el("button", { class: "more", onclick: () => draw(shown + 2 * cardsAtOnce) });
    function draw(count = shown) {
      shown = count;
      const words = search.value.toLowerCase().split(" ");
      const found = charts.filter(({ track }) => words.every((word) => `${track.case} ${track.device}`.toLowerCase().includes(word)));
      showCards(holder, found.slice(0, shown).map(trackCard));
      more.textContent = `Show more (${found.length - shown} left)`;
      more.hidden = found.length <= shown;
    }
    painters.push(draw);
    return section(id, title, explanation, charts.length > cardsAtOnce && el("div", { class: "controls" }, search), holder, more);
  }

  const changesByChart = groupBy(data.changes, ({ track, metric }) => `${metric} ${track}`);
  const changed = [...changesByChart.values()].map((changes) => ({ track: data.tracks[changes[0].track], metric: changes[0].metric, changes }));
  const steady = (metric) => data.tracks
    .filter((track, place) => track[metric].length && !changesByChart.has(`${metric} ${place}`))
    .map((track) => ({ track, metric, changes: [] }));
  const brokenLine = ({ track, status, since }) => el("p", { class: "bad" }, `${data.tracks[track].case} on ${data.tracks[track].device}: ${status} since ${momentText(since)}`);
  const tone = data.broken.length || data.changes.some((change) => change.ratio > 1) ? "bad" : "good";

  document.title = "History · gpugauge";
  document.querySelector("main").append(...[
    el("header", {},
      el("p", { class: "brand" }, "gpugauge"),
      el("h1", {}, "History"),
      el("p", { class: "faint" }, `From ${momentText(0)} to ${momentText(data.moments.length - 1)}`)),
    el("section", { id: "verdict", class: "card", style: `--tone: var(--${tone})` }, el("h2", {}, data.verdict), ...data.broken.map(brokenLine)),
    chartSection("changes", "Changes", "What got worse comes first. A thick line joins the levels before and after.", changed),
    chartSection("times", "Steady times", "No step and no drift. A lone spike counts as neither.", steady("time")),
    chartSection("errors", "Steady errors", "Each is relative to the reference's output.", steady("error")),
  ].filter(Boolean));

  const paint = () => {
    applyTheme();
    for (const painter of painters) painter();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  paint();
}
