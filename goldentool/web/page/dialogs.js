// A dialog opens at once and is filled in its turn, or what is typed ahead would be taken for commands.
const MEANINGS = {
  normalized: "Case and spacing may differ.",
  prose: "The wording may differ, but not the facts.",
  shape: "Only the layout is held, and not what it says.",
  within: "The number may be this far off.",
  one_of: "Either value passes.",
  unordered: "The items may come in any order.",
  ignore: "It is no longer compared.",
  free: "The tool may be called or not, with any arguments.",
};
const NAMES_IN_SUMMARY = 3;

let onChoice, onRationale;

function chooseRule(then) {
  const [choices, note] = [byId("choices"), byId("choosing-note")];
  choices.replaceChildren();
  note.textContent = "";
  byId("choosing").showModal();
  onChoice = (choice) => {
    byId("choosing").close();
    then(choice);
  };
  inTurn(async () => {
    const positions = targets("relax");
    byId("choosing-title").textContent = `Relax a rule for ${counted(positions.length, "fixture")}`;
    const found = positions.length ? await ask("choices", { positions }) : [];
    const others = positions.length > 1 ? " Each fixture that it clears gets the rule, with its own values." : "";
    note.textContent = found.length ? `The strictest comes first.${others}` : "No rule can loosen this.";
    choices.replaceChildren(
      ...found.map(({ path, rule, name }, at) => {
        const parts = [element("kbd", "", `${at + 1}`), element("code", "", `${path}: ${rule}`)];
        const button = element("button", "", parts, element("span", "quiet", MEANINGS[name]));
        button.addEventListener("click", () => onChoice(at));
        return button;
      }),
    );
    if (byId("choosing").open) choices.firstChild?.focus();
  });
}

function askWhy(title, verb, then, { isLast = false } = {}) {
  byId("asking-title").textContent = title;
  byId("confirm").firstChild.textContent = verb;
  for (const id of ["summary", "refusal"]) byId(id).replaceChildren();
  Object.assign(byId("discard"), { hidden: !isLast, textContent: "Discard all and quit" });
  needRationale(true);
  byId("rationale").value = isLast ? review.rationale : "";
  byId("rationale").oninput = ({ target }) => isLast && (review.rationale = target.value);
  byId("asking").showModal();
  onRationale = then;
}

function needRationale(isNeeded) {
  byId("rationale-label").hidden = byId("rationale").disabled = !isNeeded;
  if (!isNeeded) byId("confirm").focus();
}

function drawSummary() {
  const lines = Object.entries(positionsByState()).map(([state, found]) => {
    const names = found.slice(0, NAMES_IN_SUMMARY).map((at) => review.failures[at].name);
    const more = found.length > names.length ? ` and ${found.length - names.length} more` : "";
    const badge = element("span", `status ${state}`, `${found.length} ${STATES[state]}`);
    return found.length && element("p", "", badge, element("span", "quiet", names.join(", ") + more));
  });
  byId("summary").replaceChildren(...lines.filter(Boolean));
  needRationale(agenda.unexplained > 0);
}

async function write(rationale) {
  byId("confirm").firstChild.textContent = "Writing…";
  try {
    const { entries, warnings, notes } = await ask("write", { rationale, stamp: agenda.stamp });
    const [title, line] = entries.length
      ? [`${counted(entries.length, "fixture")} written`, "They are staged with their audit entries. Commit when ready."]
      : ["Nothing was changed", "Rejected runs will not be offered again."];
    end(title, line, ...warnings.map((warning) => `Warning: ${warning}`), ...notes, "You can close this tab.");
  } finally {
    byId("confirm").firstChild.textContent = "Write";
    drawSummary();
  }
}

function finish() {
  askWhy("Write these decisions?", "Write", write, { isLast: true });
  inTurn(drawSummary);
}

byId("why").addEventListener("submit", (event) => {
  event.preventDefault();
  const [rationale, then] = [byId("rationale").value, onRationale];
  inTurn(async () => {
    if (!byId("asking").open) return;
    try {
      if (!byId("rationale").disabled && !rationale.trim()) throw new Refusal("Say why, in a few words.");
      await then(rationale);
      byId("asking").close();
    } catch (error) {
      byId("refusal").textContent = visible(error.message);
      throw error;
    }
  });
});
byId("discard").addEventListener("click", ({ target }) =>
  inTurn(async () => {
    const { length } = Object.keys(agenda.rulings);
    const question = `Really discard ${counted(length, "decision")}?`;
    if (length && target.textContent !== question) return (target.textContent = question);
    await ask("discard");
    end("Nothing was changed", "You can close this tab.");
  }),
);
byId("choosing").addEventListener("keydown", (event) => {
  const sibling = { j: "nextSibling", ArrowDown: "nextSibling", k: "previousSibling", ArrowUp: "previousSibling" }[event.key];
  if (/^[1-9]$/.test(event.key)) onChoice(event.key - 1);
  else if (sibling) event.target[sibling]?.focus?.();
  else if (event.key === "b") byId("choosing").close();
  else return;
  event.preventDefault();
});
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
