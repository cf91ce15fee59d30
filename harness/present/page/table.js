// Every case, to filter and to sort.
"use strict";

const statusTag = (status, result) =>
  el("span", { class: result.failed ? "bad" : result.warnings ? "doubt" : status === "pass" ? "good" : "faint" }, result.warnings ? `${status}, flagged` : status);

const configText = (config) => Object.entries(config).map(([name, value]) => `${name}=${value}`).join(", ") || "the default plan";

const foldedList = (title, lines) =>
  lines?.length > 0 && el("details", { class: "small" }, el("summary", {}, title), el("ul", {}, lines.map((line) => el("li", {}, line))));

function candidateList({ config, candidates = [] }) {
  const fastest = [...candidates].sort((a, b) => (a.time_s ?? Infinity) - (b.time_s ?? Infinity) || 0);
  const lines = fastest.map((each) => `${configText(each.config)}: ${each.time_s ? duration(each.time_s) : each.status}`);
  if (!lines.length) return config && el("div", { class: "faint small" }, configText(config));
  return foldedList(`${config ? `${configText(config)} is the best of ` : ""}${counted(lines.length, "candidate")}`, lines);
}

function problemCell(problem, result) {
  const notes = [result.message.slice(0, 400), ...(result.warnings ?? []).map((warning) => warning.message), result.bound];
  return [problemText(problem), el("div", { class: "faint small" }, notes.filter(Boolean).join("; ")),
    candidateList(result), foldedList("Kernels behind a call", result.kernels)];
}

const columns = [
  { title: "Problem", value: (result) => result.problem, show: problemCell },
  { title: "Device", value: (result) => result.on.title, show: String },
  { title: "Implementation", value: (result) => result.impl, show: implTag },
  { title: "Time", number: true, value: (result) => result.time?.median_s, show: (value) => duration(value) },
  { title: "Spread", number: true, value: ({ time }) => (time?.rounds > 1 ? (time.high_s - time.low_s) / 2 / time.median_s : null), show: (value) => `±${percent(value)}` },
  { title: "GB/s", number: true, value: (result) => result.bytes_per_s, show: (value) => digits(value / 1e9) },
  { title: "Ceiling", number: true, value: (result) => result.ceiling_share, show: percent },
  { title: "Loop", number: true, value: (result) => result.time?.loop_s, show: (value) => duration(value) },
  { title: "End to end", number: true, value: (result) => result.time?.end_to_end_s, show: (value) => duration(value) },
  { title: "Energy", number: true, value: (result) => result.metrics?.energy_j, show: joules },
  { title: "Watts", number: true, value: (result) => result.metrics?.power_w, show: (value) => digits(value) },
  { title: "Error", number: true, value: (result) => result.accuracy?.error, show: errorText },
  { title: "Status", value: (result) => result.status, show: statusTag },
].filter((column) => cases.some((result) => column.value(result) != null));

// Cases with no value go last in both directions.
function sortedBy(results, column, direction) {
  const collator = new Intl.Collator("en", { numeric: true });
  return [...results].sort((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    if (a == null || b == null) return (a == null) - (b == null);
    return direction * (column.number ? a - b : collator.compare(a, b));
  });
}

function caseRow(result) {
  return el("tr", {}, columns.map((column) => {
    const value = column.value(result);
    return el("td", { class: column.number ? "number" : "", "data-title": column.title }, value != null && column.show(value, result));
  }));
}

function caseSection() {
  if (!cases.length) return null;
  let ordered = [...problems.values()].flatMap((results) => [...fastestFirst(results), ...results.filter((result) => !result.ranked)]);
  const search = el("input", { type: "search", placeholder: "Filter, such as: fft cuda", "aria-label": "Filter", oninput: fill });
  const status = picker("Status", [["", "Any status"], ...unique(cases.map((result) => result.status)).map((name) => [name, name])], fill);
  const headers = columns.map((column, i) =>
    el("th", { class: column.number ? "number" : "" }, el("button", { onclick: () => sort(i) }, column.title)));
  const body = el("tbody");
  const foot = el("div");

  function sort(i) {
    const descending = headers[i].getAttribute("aria-sort") === "ascending";
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[i].setAttribute("aria-sort", descending ? "descending" : "ascending");
    ordered = sortedBy(ordered, columns[i], descending ? -1 : 1);
    fill();
  }

  function fill() {
    const words = search.value.toLowerCase().split(/[\s,]+/);
    const matching = ordered.filter((result) => {
      const text = `${result.case} ${result.on.title} ${result.status} ${result.message}`.toLowerCase();
      return (!status.value || result.status === status.value) && words.every((word) => text.includes(word));
    });
    body.replaceChildren();
    foot.replaceChildren(paged(body, matching, onPhone() ? 10 : 30, caseRow), matching.length ? "" : el("p", { class: "faint" }, "No case matches."));
  }

  fill();
  return section("cases", "All cases", "Choose a column's title to sort by it.", el("div", { class: "controls" }, search, status),
    el("div", { class: "card scroll" }, el("table", {}, el("thead", {}, el("tr", {}, headers)), body), foot));
}
