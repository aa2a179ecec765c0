const PAGE = 60;
const OPEN_AT_FIRST = 10;

const [list, more, form] = ["fixtures", "more", "filters"].map(byId);
const toggles = [...document.querySelectorAll("[data-filter]")];
const findingsOf = (fixture) => (fixture.groups ?? []).flatMap((group) => group.findings);
let matching = [];

function searchText(fixture) {
  fixture.searchText ??= [
    fixture.name,
    fixture.headline,
    ...(fixture.tags ?? []),
    ...(fixture.runs ?? []),
    ...(fixture.groups ?? []).map((group) => group.error),
    ...findingsOf(fixture).flatMap(Object.values),
  ]
    .join("\n")
    .toLowerCase();
  return fixture.searchText;
}

function chosenFilter() {
  const pressed = (name) =>
    toggles.filter((toggle) => toggle.dataset.filter === name && toggle.ariaPressed === "true").map((t) => t.value);
  const [statuses, movements] = [pressed("status"), pressed("movement")];
  const [severity, technique, tag] = ["severity", "technique", "tag"].map((id) => byId(id).value);
  const words = byId("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (finding) =>
    (!severity || finding.severity === severity) && (!technique || finding.technique === technique);
  return (fixture) =>
    (statuses.length === 0 || statuses.includes(fixture.status)) &&
    (movements.length === 0 || movements.includes(fixture.movement)) &&
    (!tag || fixture.tags?.includes(tag)) &&
    (!(severity || technique) || findingsOf(fixture).some(fits)) &&
    words.every((word) => searchText(fixture).includes(word));
}

function showMore() {
  const start = list.children.length;
  const isOpen = (fixture, at) => start + at < OPEN_AT_FIRST && ["failed", "error"].includes(fixture.status);
  list.append(...matching.slice(start, start + PAGE).map((fixture, at) => fixtureView(fixture, isOpen(fixture, at))));
  more.hidden = list.children.length === matching.length;
}

function refresh() {
  matching = data.fixtures.filter(chosenFilter());
  byId("shown").textContent = `${matching.length} of ${data.fixtures.length}`;
  list.replaceChildren();
  showMore();
}

function step(by) {
  const here = document.activeElement.closest(".fixture");
  if (here && by > 0 && !here.nextElementSibling) showMore();
  const next = here ? (by > 0 ? here.nextElementSibling : here.previousElementSibling) : list.firstElementChild;
  next?.firstElementChild.focus();
}

for (const toggle of toggles) {
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(toggle.ariaPressed !== "true");
    refresh();
  });
}
form.addEventListener("input", refresh);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  step(1);
});
form.addEventListener("reset", () => {
  for (const toggle of toggles) toggle.ariaPressed = "false";
  // The fields are cleared only after this event.
  for (const field of form.querySelectorAll("input, select")) field.value = "";
  refresh();
});
more.addEventListener("click", showMore);
new IntersectionObserver((seen) => seen.at(-1).isIntersecting && showMore(), { rootMargin: "400px" }).observe(more);

const KEYS = { "/": () => byId("text").focus(), j: () => step(1), k: () => step(-1), Escape: () => form.reset() };
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select") && event.key !== "Escape";
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});

refresh();
