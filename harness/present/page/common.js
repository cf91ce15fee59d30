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
const teraflops = (flopsPerSecond) => `${digits(flopsPerSecond / 1e12)} TFLOP/s`;
const errorText = (error) => (Number.isInteger(error) && error < 1e10 ? `${error}` : error.toExponential(1));

function duration(seconds, format = digits) {
  const [scale, unit] = [[1, "s"], [1e3, "ms"], [1e6, "µs"]].find(([by]) => seconds * by >= 0.9995) ?? [1e9, "ns"];
  return `${format(seconds * scale)} ${unit}`;
}

const joules = (energy) => duration(energy).replace(/s$/, "J");

// What there is to know of a device, in the order in which it is shown.
const specifications = [
  ["Memory", "memory_bytes", (bytes) => `${digits(bytes / 2 ** 30)} GiB`], ["Copy rate", "copy_bytes_per_s", gigabytes],
  ["float64", "f64_flops_per_s", teraflops], ["float32", "f32_flops_per_s", teraflops], ["float16", "f16_flops_per_s", teraflops],
  ["float8", "f8_flops_per_s", teraflops], ["int8", "i8_flops_per_s", teraflops],
  ["Upload", "upload_bytes_per_s", gigabytes], ["Download", "download_bytes_per_s", gigabytes],
  ["Launch", "empty_kernel_s", (seconds) => duration(seconds)], ["Power limit", "power_limit_w", (watts) => `${round(watts)} W`],
].map(([title, key, show]) => ({ title, show, value: (device) => device[key] ?? device.state?.[key] }));

// "fft/n=8,kind=r2c" reads as "fft n=8, kind=r2c", which can also wrap.
const titles = new Map(data.reports.flatMap((report) => report.results).filter(({ title }) => title).map(({ problem, title }) => [problem, `${title}: `]));
const problemText = (problem) => (titles.get(problem) ?? "") + problem.replace("/", " ").replaceAll(",", ", ");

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

// A card is one model in one report, through whichever backend. A report's CPUs are its host.
const cards = data.reports.flatMap((report) => {
  const models = [...groupBy(devices.filter((device) => device.report === report), (device) => (device.type === "cpu" ? "" : device.name)).values()];
  const chips = models.filter(([first]) => first.type !== "cpu").length;
  return models.map((own) => {
    const { type, name } = own.at(-1);
    const title = type === "cpu" ? `${report.tag}${chips ? " host CPU" : ""}` : chips > 1 ? own[0].title : report.tag;
    return { title, type, name, devices: own };
  });
}).sort((a, b) => (a.type === "cpu") - (b.type === "cpu"));

const cases = data.reports.flatMap((report) => report.results);
const problems = groupBy(cases, (result) => result.problem);
const timeOf = (result) => result.time.median_s;
// A time that a flag shows to be impossible has no rank.
const fastestFirst = (results) => results.filter((result) => result.ranked).sort((a, b) => timeOf(a) - timeOf(b));

// A colour means one implementation, on every page, so it follows from the name alone. Red and green
// are kept for worse and better.
const knownColours = new Map(Object.entries({
  stockham: "#2f7de1", cufft: "#ee8a1c", vkfft: "#9a62d9", clfft: "#1fb3cf", fftw: "#a5714f", "cufft-fused": "#b3a11a",
  tuned: "#2446a8", thrust: "#e160a8", cub: "#c9640f", "cub-prefix": "#e9a48a", naive: "#6f7fa0",
  butterfly: "#8fb8ee", matrix: "#77803a", "matrix-tensor": "#b5409b", cublas: "#2b7f86",
}));

function colourOf(impl) {
  const hash = [...impl].reduce((sum, letter) => Math.imul(sum ^ letter.codePointAt(0), 16777619) >>> 0, 2166136261);
  const hue = 175 + (hash % 190);
  return knownColours.get(impl) ?? `hsl(${hue < 330 ? hue : hue - 305}, 65%, ${42 + 9 * ((hash >>> 12) % 3)}%)`;
}

// For a chart whose series are cards.
const nthColour = (i) => `hsl(${(215 + 175 * i) % 360}, 70%, 52%)`;

const swatch = (colour) => el("span", { class: "swatch", style: `background: ${colour}` });
const implTag = (impl) => el("span", { class: "impl" }, swatch(colourOf(impl)), impl);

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
