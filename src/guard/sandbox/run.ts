// One command's time in the sandbox: what it is asked for, what it is given, and what it was stopped from.
import { randomUUID } from "node:crypto";
import { errorMessage } from "../../kit/output/text.ts";
import type { CommandEnd, Review, ShellLaunch, ShellRequest } from "../../kit/ports/guard.ts";
import { judgeVariable } from "../policy/lending.ts";
import type { Outline, Situation } from "../policy/types.ts";
import { Asking } from "./asking.ts";
import { admitFor, permitFor } from "./connections.ts";
import { isSecretName, sandboxEnvironment } from "./environment.ts";
import { expandedIn, loginsFor, variablesWant } from "./foresee.ts";
import { serveDesk } from "./git/desk.ts";
import { hookFoldersFor } from "./git/hooks.ts";
import { PLACEHOLDER_VARIABLE } from "./git/protocol.ts";
import { gitVariables } from "./git/shim.ts";
import { makeDestinations } from "./make-folders.ts";
import { type AccessPlan, placeholderIn } from "./plan/access-plan.ts";
import { type Exceptions, planAccess } from "./plan/plan-access.ts";
import { pnpmVariables } from "./pnpm.ts";
import { createProxy } from "./proxy.ts";
import { findCauses, secretsWant } from "./review/causes.ts";
import { offerRemedy } from "./review/offer.ts";
import type { Sandbox, Stay, Tenant } from "./sandbox.ts";
import { checkUnguarded } from "./set-aside.ts";

export interface Confinement {
  /** As it was judged. */
  command: string;
  /** Starts the shell with it, and with the user's own prefix. */
  plain: ShellLaunch;
  request: ShellRequest;
  outline: Outline;
  revealed: string[];
  /** Rules that hold for this command alone. */
  once: string[];
}

interface Entered {
  plan: AccessPlan;
  stay: Stay;
}

const PLACEHOLDER_STAYS = "An empty .pi folder stays in the project for as long as this runs.";

/** Notes on what ended commands left running, by agent. Its next command brings them. */
const strayNotes = new Map<string | undefined, string[]>();

export async function confine(sandbox: Sandbox, confinement: Confinement): Promise<ShellLaunch> {
  return new Run(sandbox, confinement).start();
}

class Run {
  readonly #sandbox: Sandbox;
  readonly #confinement: Confinement;
  readonly #asking: Asking;
  #withheld: string[] = [];
  /** The hidden files that have been raised already. */
  readonly #raised = new Set<string>();
  #entered: Entered | undefined;
  #hasEnded = false;

  constructor(sandbox: Sandbox, confinement: Confinement) {
    this.#sandbox = sandbox;
    this.#confinement = confinement;
    this.#asking = new Asking(confinement.command, confinement.request, [...confinement.once]);
  }

  async start(): Promise<ShellLaunch> {
    const { plain, request, outline, revealed } = this.#confinement;
    await this.#askAhead();
    const hooks = await hookFoldersFor(outline, this.#asking, this.#sandbox);
    request.signal?.throwIfAborted();
    const situation = await this.#asking.situation();
    this.#withheld = withheldIn(situation);
    const undo = makeDestinations(outline.destinations, situation);
    const env = { ...request.env, ...pnpmVariables(outline, situation), ...gitVariables(request.env, situation) };
    const tenant = { look: () => this.#look(), leave: () => this.#asking.withdraw() };
    const entered = await this.#enter([plain.file, ...plain.args], env, { revealed, hooks, outline }, tenant);
    this.#entered = entered;

    const finish = async (end: CommandEnd): Promise<Review> => {
      if (end.exitCode !== 0) undo();
      const failed = (error: unknown): Review => ({ notes: [`What it stopped is not known: ${errorMessage(error)}`] });
      const { notes, again } = await this.#finish(entered, end).catch(failed);
      return { notes: [...this.#takeNotes(), ...notes], again };
    };
    const { file, args, remains } = entered.stay;
    const run = { onNote: (listener: (note: string) => void) => this.#asking.follow(listener), finish, remains };
    return { file, args, env: entered.stay.env, sandboxed: true, run };
  }

  async #askAhead(): Promise<void> {
    const { command, outline, request } = this.#confinement;
    const situation = await this.#asking.situation();
    const withheld = withheldIn(situation);
    const expanded = expandedIn(command, withheld);
    const wants = loginsFor(outline, withheld, situation);
    if (expanded.length > 0 && outline.onlyReads) this.#asking.note(`It withholds ${expanded.join(", ")}.`);
    // A line that only writes a script, or prints, has no need of the value.
    if (expanded.length > 0 && outline.runsPrograms) wants.push(variablesWant(expanded));
    for (const want of wants) await this.#asking.offer(want, request.signal);
  }

  async #enter(argv: string[], env: NodeJS.ProcessEnv, exceptions: Exceptions, tenant?: Tenant): Promise<Entered> {
    const id = randomUUID();
    const asking = this.#asking;
    const plan = await planAccess(await asking.situation(), exceptions);
    const reenter = async (inner: string[], innerEnv: NodeJS.ProcessEnv, released: string[]): Promise<Stay> =>
      (await this.#enter(inner, innerEnv, { ...exceptions, released })).stay;
    const proxy = createProxy(permitFor(asking, this.#withheld), {
      token: id,
      serve: (client) => void serveDesk(client, { asking, plan, reenter }),
    });
    const environment = sandboxEnvironment({ ...env, [PLACEHOLDER_VARIABLE]: placeholderIn(plan) }, this.#withheld);
    const stay = await this.#sandbox.enter({ id, argv, plan, environment, proxy, admit: admitFor(asking) }, tenant);
    return { plan, stay };
  }

  /** A server may never end, so what it lacks is raised while it runs. */
  #look(): void {
    if (!this.#entered) return;
    if (this.#hasEnded) this.#keepStrayNotes();
    if (this.#asking.isFollowed) void this.#raiseSecrets(this.#entered).catch(() => {});
    if (this.#asking.isFollowed || this.#hasEnded)
      void checkUnguarded(this.#entered.plan, this.#asking).catch(() => {});
  }

  async #raiseSecrets({ stay }: Entered): Promise<void> {
    const fresh = this.#unraised(stay.opened?.() ?? []);
    for (const path of fresh) this.#raised.add(path);
    const want = fresh.length > 0 ? secretsWant(fresh, await this.#asking.situation()) : undefined;
    if (!want || !(await this.#asking.offer(want))) return;
    this.#asking.note(`This started while ${want.what}. The user has allowed its use; start it again.`);
  }

  #unraised(opened: string[]): string[] {
    return opened.filter((path) => !this.#raised.has(path));
  }

  async #finish({ plan, stay }: Entered, end: CommandEnd): Promise<Review> {
    const { outline, plain } = this.#confinement;
    const asking = this.#asking;
    const opened = this.#unraised(stay.opened?.() ?? []);
    for (const path of opened) this.#raised.add(path);
    await stay.end();
    // Lets the questions that the end has closed hand in their wants.
    await new Promise(setImmediate);
    await checkUnguarded(plan, asking);
    this.#hasEnded = true;
    if (end.exitCode !== null && placeholderIn(plan) && stay.remains?.exist()) asking.note(PLACEHOLDER_STAYS);

    const situation = await asking.situation();
    const evidence = { ...end, outline, plan, opened, withheld: this.#withheld, asking };
    const causes = findCauses(evidence, situation);
    if (causes.length === 0) return { notes: [] };
    const { note, again } = await offerRemedy(causes, end, asking);
    if (again === "outside") return { notes: [note], again: plain };
    if (!again) return { notes: [note] };
    return { notes: [note], again: await confine(this.#sandbox, { ...this.#confinement, once: asking.once }) };
  }

  #keepStrayNotes(): void {
    const agent = this.#confinement.request.caller.child?.name;
    const notes = this.#asking.takeNotes().map((note) => `For what an earlier command left running: ${note}`);
    if (notes.length > 0) strayNotes.set(agent, [...(strayNotes.get(agent) ?? []), ...notes]);
  }

  #takeNotes(): string[] {
    const agent = this.#confinement.request.caller.child?.name;
    const stray = strayNotes.get(agent) ?? [];
    strayNotes.delete(agent);
    return [...stray, ...this.#asking.takeNotes()];
  }
}

function withheldIn(situation: Situation): string[] {
  return Object.keys(situation.env).filter((name) => isSecretName(name) && judgeVariable(name, situation).length > 0);
}
