// The first screen: which card is better, and why. The words and figures are those of `diff`.
"use strict";

const measures = [["time", "Kernel time"], ["end_to_end", "End to end"], ["energy", "Energy"]];

// A bar from the line of equality: to the right where the rival is better. All share one scale.
function changeBar(change, { worst, best }) {
  const span = worst + best;
  const gain = -Math.log(change.ratio);
  const place = (value) => `${(100 * value) / span}%`;
  const tone = ["worse", "even", "better"][change.leaning + 1];
  return el("div", { class: `change ${tone}` },
    el("div", { class: "track" },
      el("i", { class: "zero", style: `left: ${place(worst)}` }),
      el("i", { class: "bar", style: `left: ${place(worst + Math.min(gain, 0))}; width: ${place(Math.abs(gain))}` })),
    el("span", {}, change.text));
}

function answerChart({ cards: [base], rivals }) {
  const all = rivals.flatMap((rival) => rival.rows);
  const shown = measures.filter(([key]) => all.some((row) => row[key]));
  const gains = all.flatMap((row) => shown.map(([key]) => (row[key] ? -Math.log(row[key].ratio) : 0)));
  const scale = { best: Math.max(0.1, largest(gains)), worst: Math.max(0.1, largest(gains.map((gain) => -gain))) };
  const line = (row) => el("tr", { class: row.kind },
    el("th", { scope: "row" }, row.name, " ", el("span", { class: "faint small" }, [counted(row.problems, "problem"), row.fastest].filter(Boolean).join(" · "))),
    shown.map(([key]) => el("td", {}, row[key] && changeBar(row[key], scale))));
  return el("table", { class: "answer", style: `--measures: ${shown.length}` }, rivals.map((rival) => [
    el("thead", {}, el("tr", {}, el("th", {}, `${rival.name} against ${base.name}`), shown.map(([, title]) => el("th", {}, title)))),
    el("tbody", {}, rival.rows.filter((row) => row.kind !== "bound").map(line)),
    el("tbody", { class: "bounds" },
      el("tr", {}, el("th", { colspan: shown.length + 1, class: "faint small" }, `The same problems, by what bounds them on ${base.name}`)),
      rival.rows.filter((row) => row.kind === "bound").map(line))]));
}

function specificationTable(entrants) {
  const described = entrants.filter((card) => card.device);
  const rows = specifications.filter(({ value }) => described.some((card) => value(card.device)));
  const cell = ({ value, show }, { device }, i) => {
    const [own, base] = [value(device), value(described[0].device)];
    return el("td", { class: "number" }, own && show(own), " ", i > 0 && own && base && el("span", { class: "faint small ratio" }, `${digits(own / base)}×`));
  };
  return rows.length > 0 && el("div", { class: "card scroll" }, el("table", {},
    el("thead", {}, el("tr", {}, el("th", {}), described.map((card) => el("th", { class: "number" }, card.name)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, el("th", { scope: "row" }, row.title), described.map((card, i) => cell(row, card, i)))))));
}

function answerSection() {
  const { answer } = data;
  return answer && el("section", { id: "answer", class: "card" },
    el("h2", {}, answer.headline),
    el("div", { class: "reasons" }, answer.reasons.map((text) => el("p", {}, text))),
    answer.doubts.map((text) => el("p", { class: "doubt" }, text)),
    answerChart(answer),
    el("p", { class: "faint small notes" }, ["Kernel time is for data that is on the device already; end to end adds its upload and download.", ...answer.notes].join(" ")));
}
