const FINDINGS_AT_ONCE = 50;

function side(title, content) {
  const body = content ? element("pre", "", content) : element("pre", "quiet", "nothing");
  return element("div", "side", element("span", "quiet", title), body);
}

function sides({ kind, expected, actual, searched }) {
  if (expected === undefined && actual === undefined && searched === undefined) return null;
  if (kind === "change") {
    const [before, after] = markChanges(expected ?? "", actual ?? "");
    return element("div", "sides", side("Approved", expected && before), side("This run", actual && after));
  }
  const found = (actual || !searched) && side("Found", actual);
  return element("div", "sides", expected && side("Required", expected), found, searched && side("In", searched));
}

// Several findings on one value share one view of it, below the last of them.
function findingView(finding, at, findings) {
  const repeats = ["where", "expected", "actual", "searched"].every((key) => findings[at + 1]?.[key] === finding[key]);
  return element(
    "div",
    "finding",
    element(
      "p",
      "",
      element("span", `severity ${finding.severity}`, finding.severity),
      element("code", "", finding.where),
      element("span", "technique", finding.technique),
      element("span", "message", finding.message),
      finding.figures && element("span", "figures quiet", finding.figures),
    ),
    !repeats && sides(finding),
  );
}

function findingViews(findings) {
  const rest = findings.slice(FINDINGS_AT_ONCE);
  const more = rest.length && element("button", "", `Show more findings (${rest.length} left)`);
  if (more) more.addEventListener("click", () => more.replaceWith(...findingViews(rest)));
  return [...findings.slice(0, FINDINGS_AT_ONCE).map(findingView), more].filter(Boolean);
}

function findingSections(findings, titles) {
  return Object.entries(titles).map(([kind, title]) => {
    const ofKind = findings.filter((finding) => finding.kind === kind);
    return ofKind.length && element("section", kind, element("h3", "", title), findingViews(ofKind));
  });
}
