// Puts the sections together, the answer first.
"use strict";

{
  const title = data.reports.map((report) => report.name).join(" · ");
  // Joined reports, and runs that added rounds, have no single count.
  const roundsOf = (results) => {
    const counts = [...new Set(results.flatMap(({ time }) => time?.rounds ?? []))].sort((a, b) => a - b);
    return counts.length > 1 ? `${counts[0]} to ${counts.at(-1)} rounds` : counts.length && counted(counts[0], "round");
  };
  const summaries = data.reports.map(({ started, settings, results }) => [
    started.slice(0, 10),
    settings.timing ? `${settings.cache} cache` : "verified only, not timed",
    roundsOf(results),
  ].filter(Boolean).join(" · "));
  const [problem, showProblem] = problemSection();
  const sections = [ceilingSection(), fastestSection(showProblem), soakSection(), sweepSection(), problem, ratioSection(), caseSection(), pictureSection(), machineSection()].filter(Boolean);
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
