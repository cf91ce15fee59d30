// What the charts share: the theme, cards, axes, and marks that Chart.js lacks.
"use strict";

const theme = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function applyTheme() {
  Object.assign(Chart.defaults, { color: theme("faint"), borderColor: theme("line"), animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.display = false;
}

// A shape means a device, as a colour means an implementation.
const shapes = [["circle", "●"], ["triangle", "▲"], ["rect", "■"], ["rectRot", "◆"], ["crossRot", "×"], ["cross", "+"], ["star", "∗"]];
const shapeOf = (device) => shapes[devices.indexOf(device) % shapes.length];

function pointStyle(impl, device, radius) {
  const colour = colourOf(impl);
  return { backgroundColor: colour, borderColor: colour, borderWidth: 1.5, pointStyle: shapeOf(device)[0], pointRadius: radius, pointHoverRadius: radius + 2 };
}

// Where cards share a chart, each has its own kind of line.
const dashOf = (place) => [[], [6, 4], [2, 3], [10, 3, 2, 3]][place % 4];

function lineKey(device, place, title) {
  const stroke = el("span", { class: "stroke", style: `border-top-style: ${["solid", "dashed", "dotted", "double"][place % 4]}` });
  return el("span", { class: "faint" }, stroke, `${shapeOf(device)[1]} ${title}`);
}

function legend(impls, shownDevices = [], ...more) {
  const deviceKeys = devices.filter((device) => shownDevices.includes(device))
    .map((device) => el("span", { class: "faint" }, `${shapeOf(device)[1]} ${device.title}`));
  return el("div", { class: "legend" }, unique(impls).sort().map(implTag), deviceKeys, more);
}

// The ticks within a power of ten, by how many of those the axis spans.
const tickSteps = [[3, [1]], [0.9, [1, 2, 5]], [0.5, [1, 1.5, 2, 3, 5, 7]], [0, [1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9]]];

function logAxis(title, format, range = {}) {
  return {
    type: "logarithmic",
    title: { display: true, text: title },
    ticks: { callback: format, maxRotation: 0, autoSkipPadding: 14 },
    afterBuildTicks(axis) {
      const decades = Math.log10(axis.max / axis.min);
      const [, steps] = tickSteps.find(([from]) => decades >= from);
      axis.ticks = [];
      for (let power = Math.floor(Math.log10(axis.min)); power <= Math.log10(axis.max); power++) {
        axis.ticks.push(...steps.map((step) => ({ value: step * 10 ** power })).filter(({ value }) => value >= axis.min && value <= axis.max));
      }
    },
    ...range,
  };
}

const paddedRange = (values, factor) => ({ min: least(values, (value) => value) / factor, max: largest(values) * factor });
const rowAxis = () => ({ grid: { display: false }, ticks: { autoSkip: false, color: theme("ink") } });
const tooltip = (label, title = () => "") => ({ tooltip: { callbacks: { label, title } } });

// Text that stays legible over grid lines.
function haloText(ctx, text, x, y) {
  Object.assign(ctx, { strokeStyle: theme("card"), lineWidth: 4, lineJoin: "round" });
  ctx.setLineDash([]);
  ctx.strokeText(text, x, y);
  ctx.fillText(text, x, y);
}

// A dashed line across the chart at `value` of the axis "x" or "y".
function ruleAt(axis, value, label, tone = "faint") {
  return {
    id: `rule ${label}`,
    beforeDatasetsDraw({ ctx, chartArea: area, scales }) {
      const at = scales[axis].getPixelForValue(value);
      ctx.save();
      Object.assign(ctx, { strokeStyle: theme(tone), fillStyle: theme(tone), textAlign: axis === "x" ? "center" : "right", textBaseline: "bottom" });
      ctx.setLineDash([5, 4]);
      ctx.beginPath();
      ctx.moveTo(...(axis === "x" ? [at, area.top] : [area.left, at]));
      ctx.lineTo(...(axis === "x" ? [at, area.bottom] : [area.right, at]));
      ctx.stroke();
      haloText(ctx, label, ...(axis === "x" ? [at, area.top - 3] : [area.right - 2, at - 3]));
      ctx.restore();
    },
  };
}

// Writes a text after each horizontal bar, or stack of bars.
function barLabels(texts) {
  return {
    id: "barLabels",
    afterDatasetsDraw(chart) {
      const { ctx } = chart;
      ctx.save();
      Object.assign(ctx, { fillStyle: theme("ink"), textAlign: "left", textBaseline: "middle" });
      chart.getDatasetMeta(chart.data.datasets.length - 1).data.forEach((bar, i) => haloText(ctx, texts[i], bar.x + 6, bar.y));
      ctx.restore();
    },
  };
}

function textCard(title, explanation, ...content) {
  return el("figure", { class: "card" }, el("h3", {}, title), el("div", { class: "faint small" }, explanation), content);
}

// The chart is drawn by `showCards`, since Chart.js measures a canvas that is in the page.
function chartCard(title, explanation, height, config, key) {
  const canvas = el("canvas", { role: "img", "aria-label": `${title}. ${explanation}` });
  canvas.config = config;
  return textCard(title, explanation, el("div", { class: "plot", style: `height: ${height}px` }, canvas), key);
}

function showCards(holder, cards) {
  for (const canvas of holder.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  holder.replaceChildren(...cards.filter(Boolean));
  for (const canvas of holder.querySelectorAll("canvas")) new Chart(canvas, canvas.config);
}

// Each redraws one section: at the start, and when the theme changes.
const painters = [];
