// The data, and what every section needs to show it.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// The only way that anything enters the page. Text becomes text nodes, never markup.
function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const onPhone = () => matchMedia("(max-width: 640px)").matches;
const unique = (items) => [...new Set(items)];
const least = (items, score) => items.reduce((a, b) => (score(b) < score(a) ? b : a));
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), 0);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const digits = (value) =>
  value.toLocaleString("en", value >= 999.5 ? { maximumFractionDigits: 0 } : { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const round = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(share * 100).toFixed(share < 0.0995 ? 1 : 0)}%`;
const gigabytes = (bytesPerSecond) => `${digits(bytesPerSecond / 1e9)} GB/s`;
const errorText = (error) => (Number.isInteger(error) && error < 1e10 ? `${error}` : error.toExponential(1));

function duration(seconds, format = digits) {
  const [scale, unit] = [[1, "s"], [1e3, "ms"], [1e6, "µs"]].find(([by]) => seconds * by >= 0.9995) ?? [1e9, "ns"];
  return `${format(seconds * scale)} ${unit}`;
}

// "fft/n=8,kind=r2c" reads as "fft n=8, kind=r2c", which can also wrap.
const problemText = (problem) => problem.replace("/", " ").replaceAll(",", ", ");

for (const report of data.reports) {
  const twins = data.reports.filter((other) => other.label === report.label);
  const filesDiffer = unique(twins.map((twin) => twin.source)).length === twins.length;
  if (twins.length === 1) report.name = report.label;
  else report.name = filesDiffer ? report.source.replace(/\.json$/, "") : `${report.label} #${twins.indexOf(report) + 1}`;
}

// For rows and legends: of "NVIDIA H100 80GB HBM3" beside "NVIDIA H200", "H100" is enough.
for (const report of data.reports) {
  const others = data.reports.filter((other) => other !== report).map((other) => other.name.split(" "));
  const telling = report.name.split(" ").find((word) => others.every((words) => !words.includes(word)));
  report.tag = data.reports.some(({ name }) => name.length > 14) && telling ? telling : report.name;
}

// A device is an id in a report: the shards of a merged run are one device on several hosts.
const devices = data.reports.flatMap((report) =>
  [...groupBy(report.results, (result) => result.device)].map(([id, results]) => {
    const records = report.devices.filter((record) => record.id === id);
    const device = { name: id, ...records[0], id, report, hosts: unique(records.map((record) => record.host)) };
    device.title = data.reports.length > 1 ? `${report.tag} ${id}` : id;
    for (const result of results) result.on = device;
    return device;
  }).sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })))
  .sort((a, b) => (a.type === "cpu") - (b.type === "cpu") || (a.id === "cpu") - (b.id === "cpu"));

const cases = data.reports.flatMap((report) => report.results);
const problems = groupBy(cases, (result) => result.problem);
const timeOf = (result) => result.time.median_s;
// A time that a flag shows to be impossible has no rank.
const fastestFirst = (results) => results.filter((result) => result.ranked).sort((a, b) => timeOf(a) - timeOf(b));

// A colour means an implementation, everywhere. Those that win most get the clearest colours, and
// red is kept for failures.
const palette = ["#2f7de1", "#ee8a1c", "#1fa774", "#9a62d9", "#e160a8", "#1fb3cf", "#b3a11a", "#a5714f",
                 "#6f7fa0", "#7fbf3f", "#5a56d6", "#e9a48a", "#2b7f86", "#b5409b", "#8fb8ee", "#77803a"];
const colours = new Map();
{
  const merit = new Map(cases.map((result) => [result.impl, 0]));
  for (const results of problems.values()) {
    fastestFirst(results).forEach((result, rank) => merit.set(result.impl, merit.get(result.impl) + 1 / (rank + 1)));
  }
  [...merit].sort((a, b) => b[1] - a[1]).forEach(([impl], i) => colours.set(impl, palette[i] ?? `hsl(${30 + ((i * 97) % 300)}, 50%, 55%)`));
}

const swatch = (colour) => el("span", { class: "swatch", style: `background: ${colour}` });
const implTag = (impl) => el("span", { class: "impl" }, swatch(colours.get(impl)), impl);

function section(id, title, explanation, ...content) {
  return el("section", { id }, el("h2", {}, title), el("p", { class: "faint" }, explanation), content);
}

// `options` are [value, text] pairs.
function picker(label, options, onchange) {
  return el("select", { "aria-label": label, onchange }, options.map(([value, text]) => el("option", { value }, text)));
}

// Fills `parent` a page at a time, and returns the button that adds the next page.
function paged(parent, items, pageSize, render) {
  const button = el("button", { class: "more", onclick: showMore });
  function showMore() {
    const shown = parent.childElementCount;
    parent.append(...items.slice(shown, shown + (shown ? 1000 : pageSize)).map(render));
    button.textContent = `Show more (${items.length - parent.childElementCount} left)`;
    button.hidden = parent.childElementCount >= items.length;
  }
  showMore();
  return button;
}

function pagedList(items, render) {
  const list = el("ul");
  return [list, paged(list, items, 10, (item) => el("li", {}, render(item)))];
}
