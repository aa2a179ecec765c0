async function decide(action, more = {}) {
  const positions = targets(action);
  if (!positions.length) throw new Refusal(`There is nothing here to ${action}.`);
  if (positions.length > 50) say(`Working on ${counted(positions.length, "fixture")}…`);
  const changed = await ask("decide", { action, positions, ...more });
  const subject = selected.isGroup ? counted(changed.length, "fixture") : selected.title;
  const missed = action === "relax" && positions.length - changed.length;
  say(`${subject} ${DONE[action] ?? "cleared"}.${missed ? ` The rule would not clear ${missed}.` : ""}`);
  if (action === "clear" || positions.some(isOpen)) return;
  if (!advance()) byId("said").append(" That was the last in the list: q finishes.");
}

async function undo() {
  const changed = await ask("undo");
  if (!changed.length) return say("There is nothing to undo.");
  selected = rowOf[changed[0]];
  while (!changed.every((at) => selected.all.includes(at))) selected = selected.parent;
  say(`Undone for ${changed.length > 1 ? counted(changed.length, "fixture") : selected.title}.`);
}

function withOwnRationale(action, more) {
  const verb = action === "accept" ? "Accept" : "Relax";
  askWhy(`${verb}, with a rationale of its own`, verb, (rationale) => decide(action, { ...more, rationale }));
}

function clearFilters() {
  byId("filters").reset();
  byId("list").focus();
  inTurn();
}

const later = (work, ...args) => () => inTurn(() => work(...args));
const scrollPane = (by) => byId("pane").scrollBy(0, by * byId("pane").clientHeight * 0.8);

// These may repeat while their key is held. A decision may not.
const MOVES = {
  j: later(step, 1),
  k: later(step, -1),
  s: later(advance),
  ArrowDown: later(step, 1),
  ArrowUp: later(step, -1),
  Home: later(() => (selected = listed[0])),
  End: later(() => (selected = listed.at(-1))),
  " ": (event) => scrollPane(event.shiftKey ? -1 : 1),
};
const COMMANDS = {
  a: later(decide, "accept"),
  r: later(decide, "reject"),
  x: later(decide, "clear"),
  l: () => chooseRule((choice) => inTurn(() => decide("relax", { choice }))),
  A: () => withOwnRationale("accept"),
  L: () => chooseRule((choice) => withOwnRationale("relax", { choice })),
  g: later(() => (selected = selected?.parent || selected)),
  u: later(undo),
  q: finish,
  t: () => byId("theme").click(),
  "/": () => byId("text").select(),
  "?": () => byId("help").showModal(),
  Escape: clearFilters,
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!isRunning() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (target.matches("input, select") && key !== "Escape") {
    if (key === "Enter" || (key === "ArrowDown" && target.matches("input"))) {
      event.preventDefault();
      byId("list").focus();
    }
    return;
  }
  const isNative = key === " " ? target.matches("button") : key.length > 1 && key !== "Escape" && target.closest("#pane");
  if (isNative || !(key in MOVES || key in COMMANDS)) return;
  event.preventDefault();
  if (key in MOVES) MOVES[key](event);
  else if (!event.repeat) COMMANDS[key]();
});
for (const button of document.querySelectorAll("[data-key]")) {
  button.ariaKeyShortcuts = button.dataset.key;
  button.addEventListener("click", () => {
    byId("list").focus();
    COMMANDS[button.dataset.key]();
  });
}
byId("list").addEventListener("scroll", drawRows);
addEventListener("resize", drawRows);
byId("filters").addEventListener("input", () => inTurn());
byId("filters").addEventListener("submit", (event) => event.preventDefault());
// A new link that is pasted into this tab differs only after the #, which loads nothing.
addEventListener("hashchange", () => location.reload());

inTurn(async () => {
  await enter();
  buildList();
  document.body.classList.add("open");
  byId("list").focus();
});
