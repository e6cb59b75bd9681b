// Masks what a tool returns, before the model or the session file gets it.
import type { Call, Result } from "../../kit/owners/calls.ts";
import type { Mask } from "../../kit/ports/masking.ts";
import type { GuardSession } from "../proposal.ts";
import { type KnownSecrets, knownSecrets } from "./known.ts";
import { openedFiles } from "./opened.ts";
import { maskSavedOutput } from "./saved-output.ts";

export class ResultMasker {
  readonly #host: GuardSession;
  /** By the id of a running call: the files that the calls inside it opened, whose text it hands on. */
  readonly #openedWithin = new Map<string, string[]>();

  constructor(host: GuardSession) {
    this.#host = host;
  }

  async result(call: Call, result: Result): Promise<Partial<Result> | undefined> {
    const known = knownSecrets(this.#host.kit.settings.cwd);
    if (known.isEmpty) return undefined;
    const mask = known.mask(await this.#opened(call, known));
    await maskSavedOutput(result, mask);
    const masked = maskValue(result, mask);
    return masked === result ? undefined : masked;
  }

  /** Pi takes no replacement for a partial result, but shows this very object afterwards. */
  update(partial: object): void {
    const known = knownSecrets(this.#host.kit.settings.cwd);
    if (!known.isEmpty) Object.assign(partial, maskValue(partial, known.mask()));
  }

  async #opened({ callId = "", parentId, effects, caller }: Call, known: KnownSecrets): Promise<string[]> {
    const own = await openedFiles(this.#host, known, effects, caller.cwd);
    const opened = [...own, ...(this.#openedWithin.get(callId) ?? [])];
    this.#openedWithin.delete(callId);
    if (parentId && opened.length > 0) {
      this.#openedWithin.set(parentId, [...(this.#openedWithin.get(parentId) ?? []), ...opened]);
    }
    return opened;
  }
}

/** Returns the same object where nothing in it is masked. */
function maskValue<Value>(value: Value, mask: Mask): Value {
  const seen = new Map<object, unknown>();
  const visit = (item: unknown): unknown => {
    if (typeof item === "string") return mask.text(item);
    if (!holdsText(item)) return item;
    if (seen.has(item)) return seen.get(item);
    seen.set(item, item);
    const before = Object.entries(item);
    const after = before.map(([key, inner]) => [key, visit(inner)] as const);
    if (after.every(([, inner], index) => Object.is(inner, before[index]?.[1]))) return item;
    const masked = Array.isArray(item) ? after.map(([, inner]) => inner) : Object.fromEntries(after);
    seen.set(item, masked);
    return masked;
  };
  return visit(value) as Value;
}

function holdsText(item: unknown): item is object {
  if (typeof item !== "object" || item === null || ArrayBuffer.isView(item)) return false;
  return !("type" in item && item.type === "image");
}
