import { get, post } from "./api.js";
import { showBusy } from "./composer.js";
import { byId, element } from "./dom.js";
import { showQuestion } from "./question.js";
import { clearTranscript, cursor, showPending, showTranscript } from "./transcript.js";

const RETRY_MS = 1500;

let source;
let retry;
let status;
let isAsked = false;

function showState() {
  const states = [
    [source?.readyState !== EventSource.OPEN, "Reconnecting", "lost"],
    [isAsked, "Needs you", "asking"],
    [status?.waitsInTerminal, "Waiting in the terminal", "asking"],
    [status?.busy, "Working", "busy"],
    [true, "Ready", "ready"],
  ];
  const [, textContent, className] = states.find(([applies]) => applies);
  Object.assign(byId("state"), { textContent, className });
  document.title = `${isAsked ? "● " : ""}${byId("name").textContent || "Pi"}`;
}

function showJobs(jobs) {
  const count = (kind, several) => {
    const { length } = jobs.filter((job) => job.kind === kind);
    return length > 0 ? `${length} ${length === 1 ? kind : several}` : [];
  };
  byId("jobs").hidden = jobs.length === 0;
  byId("job-count").textContent =
    `${[count("agent", "agents"), count("process", "processes")].flat().join(" and ")} running`;
  byId("job-list").replaceChildren(
    ...jobs.map(({ kind, name, state, detail }) =>
      element("p", {}, element("b", {}, name), element("small", {}, ` ${kind}, ${state}`), element("samp", {}, detail)),
    ),
  );
}

function showStatus(next) {
  status = next;
  const folder = status.cwd.split("/").pop();
  byId("pairing").hidden = true;
  byId("session").hidden = false;
  byId("name").textContent = status.name || folder;
  byId("about").textContent = [status.name && folder, status.model, status.mode].filter(Boolean).join(" · ");
  showJobs(status.jobs);
  showPending(status);
  showBusy(status.busy);
}

function showPairing() {
  clearTranscript();
  showQuestion(null);
  byId("session").hidden = true;
  byId("pairing").hidden = false;
}

function connect() {
  clearTimeout(retry);
  source?.close();
  const opened = new EventSource(`/api/v1/view?${cursor}`);
  source = opened;
  const on = (name, show) =>
    opened.addEventListener(name, ({ data }) => {
      show(JSON.parse(data));
      showState();
    });
  on("status", showStatus);
  on("transcript", showTranscript);
  on("question", (question) => {
    isAsked = question !== null;
    showQuestion(question);
  });
  // The browser's own retry would reuse the old cursor, and it does not tell why it failed.
  opened.addEventListener("error", async () => {
    opened.close();
    showState();
    const failure = await get("/status").catch((error) => error);
    if (source !== opened) return;
    if (failure.status === 401) showPairing();
    else retry = setTimeout(connect, RETRY_MS);
  });
}

async function pair(code) {
  byId("pairing-error").textContent = "";
  await post("/pair", { code }).catch((error) => {
    byId("pairing-error").textContent = error.message;
  });
  byId("code").value = "";
  connect();
}

function start() {
  const code = location.hash.slice(1);
  if (!/^\d{6}$/.test(code)) return connect();
  history.replaceState(null, "", "/");
  pair(code);
}

byId("pairing").addEventListener("submit", (event) => {
  event.preventDefault();
  pair(byId("code").value);
});
// A phone that slept or changed networks can hold a dead connection that still looks open.
document.addEventListener("visibilitychange", () => document.hidden || connect());
addEventListener("online", connect);
addEventListener("hashchange", start);
start();
