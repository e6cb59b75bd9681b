import { post } from "./api.js";
import { attempt, byId } from "./dom.js";
import { follow } from "./transcript.js";

const STORED = "pi-rig:draft";
const [draft, send, steer, stop] = ["draft", "send", "steer", "stop"].map(byId);

/** The key stays with the text, so that sending it again after a lost reply cannot double it. */
let stored = JSON.parse(localStorage.getItem(STORED));
if (stored?.version !== 1) stored = { version: 1, text: "" };
let isSending = false;

function store(change) {
  stored = { ...stored, ...change };
  localStorage.setItem(STORED, JSON.stringify(stored));
}

function fit() {
  send.disabled = steer.disabled = isSending || !draft.value.trim();
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight + 2}px`;
}

function edited() {
  store({ text: draft.value, sent: undefined });
  fit();
}

async function submit(mode) {
  if (send.disabled) return;
  const text = draft.value;
  store({ text, sent: stored.sent ?? { key: crypto.randomUUID(), mode } });
  isSending = true;
  fit();
  await attempt(async () => {
    await post("/prompts", { text, mode: stored.sent.mode }, stored.sent.key);
    if (draft.value.startsWith(text)) draft.value = draft.value.slice(text.length);
    edited();
    follow();
  });
  isSending = false;
  fit();
}

export function showBusy(isBusy) {
  byId("composer").classList.toggle("busy", isBusy);
  stop.hidden = steer.hidden = !isBusy;
  send.textContent = isBusy ? "Queue" : "Send";
  fit();
}

draft.value = stored.text;
draft.addEventListener("input", edited);
draft.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit("followUp");
});
byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  submit("followUp");
});
steer.addEventListener("click", () => submit("steer"));
stop.addEventListener("click", () => attempt(() => post("/abort", {})));
