import type { ApplyWorkspaceEditParams, CodeAction, Command, WorkspaceEdit } from "vscode-languageserver-protocol/node";
import { type TextResult, textResult } from "../../kit/output/output.ts";
import { diagnosticsOf } from "./check.ts";
import type { OpenDocument } from "./documents.ts";
import { deliver, type FileChange, planChanges } from "./edits.ts";
import type { FixCall } from "./parameters.ts";
import type { Use } from "./pool.ts";
import type { Limits, Server } from "./server.ts";
import { targetOf } from "./target.ts";

interface Offer {
  title: string;
  changes: FileChange[];
  others: string[];
}

export async function fix(call: FixCall, use: Use): Promise<TextResult> {
  const { placements, ask } = await targetOf(call, use);
  const kind = call.kind ?? (call.line ? "quickfix" : "source.fixAll");
  const installed = placements.filter(({ argv }) => argv);
  for (const placement of installed.length > 0 ? installed : placements) {
    const offer = await ask(placement, (server, document, limits) =>
      firstOffer(server, document, { ...call, kind }, limits),
    );
    if (!offer) continue;
    const headers = { Server: placement.route.name, Fix: offer.title, "Also offered": offer.others };
    return deliver(offer.changes, call.write ?? false, headers, use);
  }
  const names = installed.map(({ route }) => route.name).join(" or ");
  return textResult(
    `No ${kind} change for ${call.path} from ${names}. Problems may remain; lsp_diagnostics shows them.`,
  );
}

async function firstOffer(
  server: Server,
  document: OpenDocument,
  { kind, line, title = "" }: FixCall & { kind: string },
  limits: Limits,
): Promise<Offer | undefined> {
  if (!server.connection.capabilities.codeActionProvider) return undefined;
  const { signal } = limits;
  const [first, last] = line ? [line - 1, line - 1] : [0, Number.POSITIVE_INFINITY];
  const diagnostics = (await diagnosticsOf(server, document, limits)).filter(
    ({ range }) => range.start.line <= last && range.end.line >= first,
  );
  const lines = document.text.split("\n");
  const endLine = Math.min(last, lines.length - 1);
  const wholeRange = {
    start: { line: first, character: 0 },
    end: { line: endLine, character: lines[endLine]?.length ?? 0 },
  };
  // Some servers look for a quick fix only at the exact place of the problem.
  const range = kind === "quickfix" ? (diagnostics[0]?.range ?? wholeRange) : wholeRange;
  const params = { textDocument: { uri: document.uri }, range, context: { only: [kind], diagnostics } };
  const offered = await server.connection.request<(CodeAction | Command)[] | null>(
    "textDocument/codeAction",
    params,
    signal,
  );
  const actions = (offered ?? [])
    .map((action): CodeAction => (isCommand(action) ? { title: action.title, command: action } : action))
    .filter((action) => !action.disabled && (action.kind ?? kind).startsWith(kind));
  for (const action of actions.filter((candidate) => candidate.title.toLowerCase().includes(title.toLowerCase()))) {
    const changes = await planChanges(await editOf(action, server, signal));
    const others = actions.filter((other) => other !== action).map((other) => other.title);
    if (changes.length > 0) return { title: action.title, changes, others };
  }
  const { busyWith } = server.connection.activity;
  if (busyWith && limits.patience.aborted)
    throw new Error(`${server.placement.route.name} is still busy (${busyWith}). Try again.`);
  return undefined;
}

function isCommand(action: CodeAction | Command): action is Command {
  return typeof action.command === "string";
}

/** An action holds its edit, or gives it when resolved, or sends it back while its command runs. */
async function editOf(offered: CodeAction, { connection }: Server, signal: AbortSignal): Promise<WorkspaceEdit> {
  const needsResolving = !offered.edit && offered.data !== undefined;
  const action = needsResolving ? await connection.request<CodeAction>("codeAction/resolve", offered, signal) : offered;
  if (action.edit || !action.command) return action.edit ?? {};
  let edit: WorkspaceEdit = {};
  const listener = connection.rpc.onRequest("workspace/applyEdit", (params: ApplyWorkspaceEditParams) => {
    edit = params.edit;
    return { applied: true };
  });
  await connection.request("workspace/executeCommand", action.command, signal).finally(() => listener.dispose());
  return edit;
}
