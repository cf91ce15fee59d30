// Puts the sections together, the answer first.
"use strict";

{
  const title = data.reports.map((report) => report.name).join(" · ");
  const summaries = data.reports.map(({ started, settings }) => [
    started.slice(0, 10),
    settings.timing ? `${settings.cache} cache · ${counted(settings.rounds, "round")}` : "verified only, not timed",
  ].filter(Boolean).join(" · "));
  const [problem, showProblem] = problemSection();
  const sections = [ceilingSection(), fastestSection(showProblem), sweepSection(), problem, ratioSection(), caseSection(), pictureSection(), machineSection()].filter(Boolean);
  // With nothing to compare, the fastest implementations are the answer.
  if (!data.answer && sections[0]?.id === "ceilings") sections.splice(0, 2, sections[1], sections[0]);
  const opening = [answerSection(), verdictSection()];

  document.title = `${title} · gpugauge`;
  document.querySelector("main").append(
    el("header", {},
      el("h1", {}, title),
      el("div", { class: "faint small" }, `gpugauge · ${unique(summaries).join("; ")}`)),
    ...opening.filter(Boolean),
    el("nav", {}, sections.map((node) => el("a", { href: `#${node.id}` }, node.querySelector("h2").textContent))),
    ...sections);

  const paint = () => {
    applyTheme();
    for (const painter of painters) painter();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
  paint();
}
