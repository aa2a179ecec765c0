function stepView({ kind, mark, approved, actual, shared }) {
  const [before, after] = shared === undefined ? markChanges(approved, actual) : [];
  const body =
    shared === undefined
      ? element("div", "sides", side("Approved", before), side("This run", after))
      : element("pre", "", shared);
  return element("div", `step ${mark}`, element("span", "quiet", kind, element("b", "", mark !== "same" && mark)), body);
}

function transcriptView({ title, rows }) {
  return element("section", "transcript", element("h3", "", title), rows.map(stepView));
}
