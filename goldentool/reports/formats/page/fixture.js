const data = JSON.parse(byId("data").textContent);
const LETTERS = { f: "failed", e: "error", k: "known_failure", x: "erased", p: "passed", "-": "not_run" };

const statusWord = (status) => data.statuses[status] ?? "not run";

function groupView(group, fixture) {
  const kinds = findingSections(group.findings, data.kinds);
  const draws = fixture.rate && element("p", "draws", `Draw ${group.draws.join(", ")}`);
  return [draws, group.error && element("pre", "fault", group.error), kinds, group.transcript && transcriptView(group.transcript)];
}

function bodyView(fixture) {
  const runs = fixture.runs ?? [];
  return element(
    "div",
    "body",
    ["known_failure", "erased"].includes(fixture.status) && element("p", "reason", fixture.headline),
    fixture.rate && element("p", "rate", fixture.rate),
    (fixture.groups ?? []).map((group) => groupView(group, fixture)),
    element(
      "p",
      "source quiet",
      fixture.file && element("code", "", fixture.file),
      runs.length && element("span", "", runs.length > 1 ? "runs " : "run ", element("code", "", runs.join(" "))),
      fixture.move && element("span", "", fixture.move),
    ),
  );
}

function historyView(history = "") {
  const statuses = [...history].map((letter) => LETTERS[letter]);
  if (statuses.length < 2) return null;
  const marks = statuses.map((status, at) => {
    const mark = element("i", status);
    mark.title = `${data.batches[at]}: ${statusWord(status)}`;
    return mark;
  });
  const strip = element("span", "strip", marks);
  const ran = statuses.filter((status) => status !== "not_run");
  strip.role = "img";
  strip.ariaLabel = `passed in ${ran.filter((status) => status === "passed").length} of ${ran.length} batches`;
  return strip;
}

// The body, with its word differences, is made only once the fixture is opened.
function fixtureView(fixture, open) {
  const summary = element(
    "summary",
    "",
    element("span", `status ${fixture.status}`, statusWord(fixture.status)),
    element("span", "name", fixture.name),
    fixture.movement && element("span", `movement ${fixture.movement}`, data.movements[fixture.movement]),
    element("span", "headline quiet", fixture.rate || fixture.headline),
    (fixture.tags ?? []).map((tag) => element("span", "tag", tag)),
    historyView(fixture.history),
  );
  const view = element("details", "fixture", summary);
  const fill = () => view.open && view.children.length === 1 && view.append(bodyView(fixture));
  view.addEventListener("toggle", fill);
  view.open = open;
  fill();
  return view;
}
