// What the server last said. The decisions live there, so a reload loses none.
let review, agenda;
let serial = 0;
let lastTurn = Promise.resolve();

class Refusal extends Error {}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const isRunning = () => document.body.classList.contains("open");

function say(text, isRefusal = false) {
  byId("said").textContent = visible(text);
  byId("said").className = isRefusal ? "refused" : "";
}

// An answer that comes late must not replace the closing words.
function end(title, ...lines) {
  if (byId("ending").firstChild) return;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.body.classList.remove("open");
  byId("ending").replaceChildren(element("h1", "", title), ...lines.map((line) => element("p", "", line)));
}

async function ask(command, body = {}, secret = sessionStorage.getItem("key")) {
  const headers = { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" };
  let response, answer;
  try {
    response = await fetch(`/api/${command}`, { method: "POST", headers, body: JSON.stringify(body) });
    answer = await response.json();
  } catch {
    end("The review does not answer", "Its terminal says what became of it. If it still runs, reload this page.");
    throw new Refusal("");
  }
  if (answer.serial > serial) ({ agenda, serial } = answer);
  if ([401, 403, 410].includes(response.status)) end("The review is not open here", answer.error);
  if (!response.ok) throw new Refusal(answer.error);
  return answer.result;
}

// Keys come faster than answers, and each must act on what the one before it left.
function inTurn(work) {
  lastTurn = lastTurn
    .then(work)
    .catch((error) => {
      say(error.message, true);
      if (!(error instanceof Refusal)) reportError(error);
    })
    .then(() => isRunning() && draw());
}

async function enter() {
  const token = location.hash.slice(1);
  history.replaceState(null, "", "/");
  if (token) sessionStorage.setItem("key", await ask("admit", {}, token));
  review = await ask("open");
}
