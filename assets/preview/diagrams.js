// Runs in the page, after Mermaid. `diagramsDrawn` resolves with a sentence for each diagram that failed.
window.diagramsDrawn = (async () => {
  const root = getComputedStyle(document.documentElement);
  const colour = (name) => root.getPropertyValue(`--${name}`);
  const [page, panel, rule, text, muted, accent] = ["page", "panel", "rule", "text", "muted", "accent"].map(colour);
  const series = ["mdLink", "success", "warning", "accent", "error", "muted"].map(colour);
  const numbered = (name, from, values) => values.map((value, index) => [`${name}${index + from}`, value]);
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    theme: "base",
    look: "classic",
    themeVariables: {
      darkMode: root.colorScheme === "dark",
      fontFamily: getComputedStyle(document.body).fontFamily,
      background: page,
      textColor: text,
      lineColor: muted,
      primaryColor: panel,
      primaryTextColor: text,
      primaryBorderColor: accent,
      secondaryColor: rule,
      tertiaryColor: page,
      clusterBorder: rule,
      edgeLabelBackground: page,
      noteBkgColor: panel,
      noteTextColor: text,
      noteBorderColor: rule,
      rowOdd: page,
      rowEven: panel,
      doneTaskBkgColor: rule,
      activeTaskBorderColor: colour("warning"),
      gridColor: rule,
      pieSectionTextColor: page,
      pieStrokeColor: page,
      pieOuterStrokeColor: page,
      pieOpacity: 1,
      xyChart: { backgroundColor: page, plotColorPalette: series.join() },
      ...Object.fromEntries([...numbered("pie", 1, [...series, ...series]), ...numbered("git", 0, series)]),
    },
  });
  const problems = [];
  for (const [index, source] of [...document.querySelectorAll("pre.diagram")].entries()) {
    const figure = document.createElement("figure");
    try {
      figure.innerHTML = (await mermaid.render(`Diagram${index}`, source.textContent)).svg;
      source.replaceWith(figure);
    } catch (error) {
      const reason = String(error?.message ?? error)
        .split(/\n| for text:/)[0]
        .replace(/:$/, "");
      const why = reason.startsWith("No diagram type") ? "Its kind is not supported" : reason.slice(0, 200);
      figure.className = "problem";
      figure.textContent = `Diagram ${index + 1} is shown as text. ${why}.`;
      source.after(figure);
      problems.push(figure.textContent);
    }
  }
  return problems;
})();
