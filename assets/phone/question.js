import { post } from "./api.js";
import { attempt, byId, element } from "./dom.js";

/** A tap that was meant for what stood there before must not approve anything. */
const ARMING_MS = 600;
const DIFF_CLASSES = { "+": "hljs-addition", "-": "hljs-deletion" };

const sheet = byId("question");
let shownId;

function bodyOf({ body, bodyKind = "text" }) {
  const coloured = (line) => element("span", { className: DIFF_CLASSES[line[0]] ?? "" }, `${line}\n`);
  const shown = element("pre", { className: bodyKind, hidden: !body });
  if (bodyKind === "diff") for (const line of body.split("\n")) shown.append(coloured(line));
  else shown.append(body);
  return shown;
}

function choicesOf({ id, choices }) {
  const list = element("fieldset", { disabled: true });
  const answer = (choice, text) => attempt(() => post("/answers", { id, choice, text }));
  const button = (label, onclick, className = "") => element("button", { type: "button", className, onclick }, label);
  const askForText = (choice) => {
    const input = element("textarea", { placeholder: choice.textPrompt, ariaLabel: choice.textPrompt, rows: 2 });
    const send = button("Send answer", () => answer(choice.id, input.value), "primary");
    list.replaceChildren(input, send, button("Back", showChoices, "quiet"));
    input.focus();
  };
  const showChoices = () =>
    list.replaceChildren(
      ...choices.map((choice) =>
        button(choice.label, () => (choice.textPrompt ? askForText(choice) : answer(choice.id))),
      ),
      button("Dismiss", () => answer(), "quiet"),
    );
  showChoices();
  setTimeout(() => list.removeAttribute("disabled"), ARMING_MS);
  return list;
}

export function showQuestion(question) {
  // After a reconnection, a half-typed answer stays.
  if (question?.id === shownId) return;
  shownId = question?.id;
  sheet.hidden = !question;
  byId("composer").hidden = Boolean(question);
  if (!question) return sheet.replaceChildren();
  const [body, more] = [bodyOf(question), element("p", { className: "more" }, "↓ There is more below")];
  sheet.replaceChildren(
    element("small", {}, question.asker),
    element("h2", {}, question.title),
    body,
    more,
    choicesOf(question),
  );
  body.onscroll = () => more.classList.toggle("unseen", body.scrollHeight - body.scrollTop - body.clientHeight > 4);
  // It also runs once at the start, and when the phone is turned.
  new ResizeObserver(body.onscroll).observe(body);
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(80);
}
