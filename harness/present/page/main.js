// Puts the sections together, the answer first.
"use strict";

{
  const title = data.reports.map((report) => report.name).join(" · ");
  const summaries = data.reports.map(({ started, settings }) => [
    started.slice(0, 10),
    settings.timing ? `${settings.cache} cache · ${counted(settings.rounds, "round")}` : "verified only, not timed",
  ].filter(Boolean).join(" · "));
  const [problem, showProblem] = problemSection();
  const sections = [fastestSection(showProblem), sweepSection(), problem, ratioSection(), caseSection(), pictureSection(), machineSection()].filter(Boolean);

  document.title = `${title} · gpugauge`;
  document.querySelector("main").append(
    el("header", {},
      el("p", { class: "brand" }, "gpugauge"),
      el("h1", {}, title),
      el("div", { class: "faint" }, unique(summaries).join("; ")),
      el("nav", {}, sections.map((node) => el("a", { href: `#${node.id}` }, node.querySelector("h2").textContent)))),
    verdictSection(), ...sections);

  const paint = () => {
    applyTheme();
    for (const painter of painters) painter();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  paint();
}
