const MEMBERS_AT_ONCE = 20;
const FINDINGS_OF_A_MEMBER = 3;

// What the pane holds, so that it is built again only when the selection is another.
let shown = {};

// A group's decision is for those still open, so that the exceptions made before it stand.
function targets(action) {
  const members = selected?.members ?? [];
  if (action === "clear") return members.filter((at) => agenda.rulings[at]);
  const open = selected?.isGroup ? members.filter(isOpen) : members;
  const spared = new Set(action === "accept" && selected?.isGroup ? agenda.decided : []);
  return action === "reject" ? open : open.filter((at) => !(at in agenda.obstacles) && !spared.has(at));
}

const section = (title, ...content) => element("section", "", element("h3", "", title), content);
const banner = (state, title, ...content) => element("p", `banner ${state}`, element("b", "", title), content);

function failureBanners(at) {
  const [ruling, obstacle, state] = [agenda.rulings[at], agenda.obstacles[at], stateOf(at)];
  return [
    ruling &&
      banner(
        state,
        STATES[state],
        ruling.left.length ? `It would still fail at ${ruling.left.join(", ")}.` : "Nothing is written until you finish.",
        ruling.rules.map((rule) => element("code", "", rule)),
        ruling.rationale && element("span", "", `Why: ${ruling.rationale}`),
      ),
    obstacle && banner("blocked", "It cannot be accepted:", obstacle),
    !obstacle &&
      agenda.decided.includes(at) &&
      banner("partly", "A person decided what it expects.", "Accepting replaces that with a recording."),
  ];
}

function groupBanners(members) {
  const blocked = members.filter((at) => stateOf(at) === "blocked").length;
  const open = new Set(members.filter(isOpen));
  const spared = agenda.decided.filter((at) => open.has(at) && !(at in agenda.obstacles)).length;
  return [
    blocked && banner("blocked", `${blocked} cannot be accepted`, "or relaxed. Each says why."),
    spared && banner("partly", `A person decided what ${spared} of these expect.`, "Accept each by itself."),
  ];
}

function wholeView({ run, input, approved, proposed, with_recording, transcript }) {
  const [before, after] = markChanges(approved ?? "", proposed ?? "");
  const title = with_recording ? "This run, with its recording" : "This run";
  return [
    transcript && transcriptView(transcript),
    input && section("Input", element("pre", "given", input)),
    proposed && section("The whole expectation", element("div", "sides", side("Approved", approved && before), side(title, after))),
    element("p", "source quiet", element("span", "", "run ", element("code", "", run))),
  ].filter(Boolean);
}

// The findings are at hand. The rest is asked for once the selection stays, and no key waits for it.
function failureView(at) {
  const { error, findings } = review.failures[at];
  const rest = element("div", "body");
  const load = () =>
    ask("show", { positions: [at] }).then(
      (view) => inTurn(() => view && rest.isConnected && rest.append(...wholeView(view))),
      (error) => say(error.message, true),
    );
  setTimeout(() => rest.isConnected && isRunning() && load(), 40);
  return [error && element("pre", "fault", error), ...findingSections(findings, review.kinds), rest];
}

function memberView(at) {
  const { name, error, findings } = review.failures[at];
  const link = element("button", "name", name);
  link.addEventListener("click", () => inTurn(() => ((selected = rowOf[at]), byId("list").focus())));
  const badge = element("span");
  shown.badges.push([at, badge]);
  const unseen = findings.length - FINDINGS_OF_A_MEMBER;
  return element(
    "section",
    "member",
    element("p", "", link, badge, unseen > 0 && element("span", "quiet", `has ${counted(unseen, "more finding")}`)),
    error && element("pre", "fault", error),
    findingViews(findings.slice(0, FINDINGS_OF_A_MEMBER)),
  );
}

function memberViews(members) {
  const rest = members.slice(MEMBERS_AT_ONCE);
  const more = rest.length && element("button", "", `Show more (${rest.length} left)`);
  if (more) {
    more.addEventListener("click", () => {
      const views = memberViews(rest);
      more.replaceWith(...views);
      views[0].querySelector("button").focus();
      drawDetail();
    });
  }
  return [...members.slice(0, MEMBERS_AT_ONCE).map(memberView), more].filter(Boolean);
}

function drawButtons() {
  for (const [action, word] of Object.entries({ accept: "Accept", relax: "Relax", reject: "Reject", clear: "Clear" })) {
    const { length } = targets(action);
    byId(action).firstChild.textContent = selected?.isGroup && length ? `${word} ${length}` : word;
    byId(action).disabled = !length;
  }
}

function drawDetail() {
  const members = selected?.members ?? [];
  if (shown.row !== selected || shown.members !== String(members)) {
    shown = { row: selected, members: String(members), badges: [] };
    const views = !selected ? [] : selected.isGroup ? memberViews(members) : failureView(members[0]);
    byId("title").textContent = visible(selected?.title ?? "No failure matches the filters");
    byId("detail").replaceChildren(...views.filter(Boolean));
    byId("pane").scrollTop = 0;
  }
  const banners = selected?.isGroup ? groupBanners(members) : members.flatMap(failureBanners);
  byId("standing").replaceChildren(...banners.filter(Boolean));
  for (const [at, badge] of shown.badges) {
    const state = stateOf(at);
    Object.assign(badge, { className: `status ${state}`, textContent: STATES[state], hidden: state === "undecided" });
  }
  drawButtons();
}

function draw() {
  drawList();
  drawDetail();
}
