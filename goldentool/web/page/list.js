const STATES = {
  accepted: "accepted",
  relaxed: "relaxed",
  partly: "partly relaxed",
  rejected: "rejected",
  undecided: "undecided",
  blocked: "blocked",
};
const DONE = { accept: "accepted", reject: "rejected", relax: "relaxed" };
const ROW_HEIGHT = 32;
const SPARE_ROWS = 8;

// A row is one failure, or a group of them. `members` holds the positions that pass the filters.
const rows = [];
const rowOf = [];
let listed = [];
let selected, revealed;

function stateOf(at) {
  const ruling = agenda.rulings[at];
  if (ruling) return ruling.left.length ? "partly" : DONE[ruling.action];
  return at in agenda.obstacles ? "blocked" : "undecided";
}

const isOpen = (at) => !agenda.rulings[at] || stateOf(at) === "partly";

function newRow(title, all, parent, isGroup) {
  rows.push({ id: `row-${rows.length}`, title, all, members: all, parent, isGroup });
  return rows.at(-1);
}

function offer(id, options) {
  byId(id).append(...options.map(([value, text]) => new Option(visible(text), value)));
  byId(id).hidden = options.length < 2;
}

function buildList() {
  const everything = review.groups.length > 1 && newRow("All listed", review.groups.flatMap((g) => g.members), null, true);
  for (const { title, members } of review.groups) {
    const group = newRow(title, members, everything, true);
    for (const at of members) rowOf[at] = newRow(review.failures[at].name, [at], group, false);
  }
  const distinct = (items, key) => [...new Set(items.map((item) => item[key]))].sort().map((text) => [text, text]);
  const findings = review.failures.flatMap((failure) => failure.findings);
  offer("state", Object.entries(STATES));
  offer("ruleset", distinct(review.failures, "ruleset"));
  for (const key of ["technique", "severity"]) offer(key, distinct(findings, key));
  selected = rows.find((row) => !row.isGroup && isOpen(row.all[0]));
}

function searchText(failure) {
  const { name, input, error, findings } = failure;
  return (failure.searchText ??= [name, input, error, ...findings.flatMap(Object.values)].join("\n").toLowerCase());
}

function filterRows() {
  const [state, ruleset, technique, severity] = ["state", "ruleset", "technique", "severity"].map((id) => byId(id).value);
  const words = byId("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (finding) => (!severity || finding.severity === severity) && (!technique || finding.technique === technique);
  const passes = review.failures.map(
    (failure, at) =>
      (!state || stateOf(at) === state || (state === "undecided" && stateOf(at) === "partly")) &&
      (!ruleset || failure.ruleset === ruleset) &&
      (!(severity || technique) || failure.findings.some(fits)) &&
      words.every((word) => searchText(failure).includes(word)),
  );
  for (const row of rows) row.members = row.all.filter((at) => passes[at]);
  listed = rows.filter((row) => row.members.length);
  if (!selected?.members.length) selected = listed.find((row) => !row.isGroup);
  byId("shown").textContent = `${passes.filter(Boolean).length} of ${passes.length}`;
}

function newNode(row) {
  const node = element("div", "", element("span", row.isGroup ? "" : "name", row.title), element("span"));
  node.addEventListener("click", () => inTurn(() => (selected = row)));
  return Object.assign(node, { id: row.id, role: "option", title: visible(row.title) });
}

function rowView(row, position) {
  const state = row.isGroup ? "group" : stateOf(row.all[0]);
  const open = row.members.filter(isOpen).length;
  const count = open === row.members.length ? `${open}` : `${open} of ${row.members.length} left`;
  row.node ??= newNode(row);
  row.node.lastChild.textContent = row.isGroup ? count : state === "undecided" ? "" : STATES[state];
  const place = { ariaPosInSet: position + 1, ariaSetSize: listed.length, ariaSelected: row === selected };
  return Object.assign(row.node, { className: `row ${state}`, ...place });
}

// Only the rows in sight are in the page, or each key would lay out a thousand of them.
function drawRows() {
  const [{ scrollTop, clientHeight }, holder] = [byId("list"), byId("rows")];
  const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
  const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
  const nodes = listed.slice(first, last).map((row, at) => rowView(row, first + at));
  holder.style.paddingTop = `${first * ROW_HEIGHT}px`;
  const isSame = nodes.length === holder.children.length && nodes.every((node, at) => node === holder.children[at]);
  if (!isSame) holder.replaceChildren(...nodes);
}

function reveal(position) {
  const list = byId("list");
  const [top, bottom] = [(position - 1) * ROW_HEIGHT, (position + 2) * ROW_HEIGHT - list.clientHeight];
  list.scrollTop = Math.min(Math.max(list.scrollTop, bottom), top);
}

function positionsByState() {
  const found = Object.fromEntries(Object.keys(STATES).map((state) => [state, []]));
  review.failures.forEach((_, at) => found[stateOf(at)].push(at));
  return found;
}

function drawTally() {
  const { accepted, relaxed, rejected, undecided, partly, blocked } = positionsByState();
  const shares = [accepted, relaxed, rejected, [...undecided, ...partly, ...blocked]].map((found) => found.length);
  shares.forEach((share, at) => (byId("meter").children[at].style.flexGrow = share));
  byId("tally").textContent = `${review.failures.length - shares[3]} of ${review.failures.length} decided`;
  byId("undo").disabled = !agenda.can_undo;
}

function drawList() {
  filterRows();
  byId("rows").style.height = `${listed.length * ROW_HEIGHT}px`;
  const position = listed.indexOf(selected);
  if (position !== revealed) reveal((revealed = position));
  drawRows();
  byId("list").setAttribute("aria-activedescendant", selected?.id ?? "");
  drawTally();
}

function step(by) {
  selected = listed[listed.indexOf(selected) + by] ?? selected;
}

// It goes past the selected group's members, and round to the start.
function advance() {
  const here = listed.indexOf(selected);
  const isNext = (row) => !row.isGroup && !selected.all.includes(row.all[0]) && isOpen(row.all[0]);
  const next = [...listed.slice(here), ...listed.slice(0, here)].find(isNext);
  selected = (next && selected.isGroup ? next.parent : next) ?? selected;
  return Boolean(next);
}
