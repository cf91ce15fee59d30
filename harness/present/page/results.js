// What failed, what was fastest on each card, and the machines that ran it.
"use strict";

const caseText = (result) => `${problemText(result.problem)} · ${result.impl} on ${result.on.title}`;

function folded(title, items, render) {
  return items.length > 0 && el("details", {}, el("summary", {}, title), pagedList(items, render));
}

function verdictSection() {
  const having = (status) => cases.filter((result) => result.status === status);
  const failed = cases.filter((result) => result.failed);
  const passed = having("pass").length;
  const flagged = cases.filter((result) => result.warnings);
  const incomplete = data.reports.filter((report) => !report.complete);
  const unavailable = data.reports.flatMap((report) => report.unavailable.map((entry) => ({ report, ...entry })));

  let [tone, headline] = ["good", `All ${counted(passed, "case")} that ran matched the reference`];
  if (failed.length) [tone, headline] = ["bad", `${counted(failed.length, "case")} failed, and ${passed} passed`];
  else if (!passed) [tone, headline] = ["bad", "No case was verified"];
  else if (incomplete.length) tone = "doubt";

  const explained = (result, why) => [caseText(result), el("div", { class: "faint small" }, why)];
  const withMessage = (result) => explained(result, result.message.slice(0, 2000));
  return el("section", { id: "verdict", class: "card", style: `--tone: var(--${tone})` },
    el("h2", {}, headline),
    failed.length > 0 && pagedList(failed, (result) => [el("b", { class: "bad" }, `${result.status} `), withMessage(result)]),
    incomplete.map((report) => el("div", { class: "doubt" }, `${report.name} is incomplete: its run did not finish, or a shard is missing.`)),
    folded(`${counted(flagged.length, "time")} in doubt`, flagged,
      (result) => explained(result, result.warnings.map((warning) => warning.message).join("; "))),
    ["skipped", "unsupported"].map((status) => folded(`${having(status).length} ${status}`, having(status), withMessage)),
    folded(`Not available: ${unique(unavailable.map((entry) => entry.what)).join(", ")}`, unavailable,
      (entry) => [`${entry.what} in ${entry.report.name}: ${entry.why}`, el("div", { class: "faint small" }, entry.cure)]));
}

// The fastest result on a card, whatever its backend.
function fastestCell(card, ranked) {
  const [best, second] = ranked.filter((result) => card.devices.includes(result.on));
  const cell = el("td", { "data-device": card.title, class: best === ranked[0] ? "winner" : "" });
  if (!best) return cell;
  const via = (result) => (card.devices.length > 1 ? ` (${result.backend})` : "");
  cell.append(implTag(best.impl), el("span", { class: "faint" }, via(best)), " ", el("span", { class: best.warnings ? "time doubt" : "time" }, duration(timeOf(best))));
  if (second) cell.append(el("div", { class: "faint small" }, `${second.impl}${via(second)} ${digits(timeOf(second) / timeOf(best))}×`));
  return cell;
}

function fastestSection(showProblem) {
  const rankings = [...problems].map(([problem, results]) => [problem, fastestFirst(results)]).filter(([, ranked]) => ranked.length);
  if (!rankings.length) return null;
  // In a single report, the backends are what there is to compare.
  const shown = data.reports.length > 1 ? cards : devices.map((device) => ({ ...device, devices: [device] }));
  const body = el("tbody");
  const more = paged(body, rankings, onPhone() ? 6 : 16, ([problem, ranked]) => el("tr", {},
    el("th", { scope: "row" }, el("button", { class: "link", onclick: () => showProblem(problem) }, problemText(problem))),
    shown.map((card) => fastestCell(card, ranked))));
  const head = el("tr", {}, el("th", {}, "Problem"),
    shown.map((card) => el("th", {}, card.title, el("div", { style: "font-weight: 400" }, card.name))));
  return section("fastest", "Fastest", "The best verified implementation's kernel time; below it, the runner-up and how many times as long that takes. The fastest of all is bold.",
    el("div", { class: "card scroll" }, el("table", { class: shown.length > 4 ? "dense" : "" }, el("thead", {}, head), body), more));
}

function pictureSection() {
  if (!data.pictures.length) return null;
  const cards = data.pictures.map((picture) => el("figure", { class: "card" },
    el("img", { src: picture.url, alt: `The output of ${problemText(picture.problem)}` }),
    el("h3", {}, problemText(picture.problem)),
    el("div", { class: picture.status === "pass" ? "faint small" : "bad small" }, `${picture.impl} on ${picture.device}: ${picture.status}`)));
  return section("pictures", "Pictures", "The output that was checked.", el("div", { class: "cards" }, cards));
}

function machineSection() {
  const facts = (pairs) => el("dl", {}, pairs.filter(([, value]) => value).map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
  const deviceCards = devices.map((device) => textCard(device.title, device.name,
    facts([...specifications.map(({ title, value, show }) => [title, value(device) && show(value(device))]), ...stateFacts(device.state),
      ["Driver", device.driver], ...Object.entries(device.libraries ?? {}), ["Host", device.hosts.join(", ")]]),
    (device.warnings ?? []).map((warning) => el("div", { class: "doubt small" }, warning.message))));
  const runCards = data.reports.map(({ name, source, tool }) => textCard(name, source, facts([
    ["Command", tool.command.join(" ")], ["gpugauge", `${tool.version} ${tool.commit}`], ["Compiler", tool.compiler]])));
  return section("machines", "Machines", "The ceilings were measured in the same run as the cases.",
    el("div", { class: "cards narrow" }, deviceCards), el("div", { class: "cards" }, runCards));
}

function stateFacts(state) {
  if (!state) return [];
  return [
    ["Clock", state.sm_clock_mhz && `${state.sm_clock_mhz} of ${state.max_sm_clock_mhz ?? "?"} MHz`],
    ["Memory clock", state.memory_clock_mhz && `${state.memory_clock_mhz} MHz`],
    ["Temperature", state.temperature_c && `${state.temperature_c} °C`],
    ["PCIe", state.pcie_generation && `generation ${state.pcie_generation}, ${state.pcie_lanes ?? "?"} lanes`],
    ["Throttled by", state.throttle_reasons.join(", ")]];
}
