// Each stage's gate, and what the model is told once it is passed.

import { errorMessage } from "../../kit/output/text.ts";
import { say } from "../../kit/ui/say.ts";
import { requireChecked } from "./checks.ts";
import type { StageWork, Step } from "./flow.ts";
import { git } from "./git.ts";
import { instructions, refuser, requireGuard } from "./instructions.ts";
import type { Options } from "./options.ts";
import { readPlan, requireAccepted, whyNotAccepted, whyNotReady } from "./plan.ts";
import {
  type Change,
  changeNamed,
  closeChange,
  currentChange,
  existingChange,
  exists,
  isChangeName,
  newChange,
  saveChange,
} from "./project.ts";

export type Prepared = Omit<Step, "title">;

const NO_REQUEST = "(nothing more)";
const MAX_STATUS_LINES = 200;

/** The change given by `--change`, or by a request that is only its name. */
function namedChange(cwd: string, { values, text }: Options): Change | undefined {
  const id = values.get("change");
  if (id !== undefined) return changeNamed(cwd, id);
  return isChangeName(text) && exists(cwd, changeNamed(cwd, text)) ? changeNamed(cwd, text) : undefined;
}

function changeInHand(cwd: string, options: Options): Change | undefined {
  const named = namedChange(cwd, options);
  return named ? existingChange(cwd, named.id) : currentChange(cwd);
}

function acceptedPlan({ flow, ctx, signal }: StageWork, change: Change, command: string): Promise<Change> {
  return requireAccepted({ cwd: ctx.cwd, approvals: flow.host.kit.approvals, signal }, change, refuser(command));
}

export async function ideate(scope: StageWork, options: Options): Promise<Prepared> {
  const { cwd } = scope.ctx;
  if (!options.text) throw new Error("Say what to explore: /ideate <goal and constraints>.");
  requireGuard(scope, "ideate", options.flags.has("force"));
  await saveChange(cwd, { ...(namedChange(cwd, options) ?? newChange(cwd, options.text)), stage: "ideate" });
  const text = await instructions(scope, "ideate", ["refine-idea"], { request: options.text });
  return { stage: "ideate", isPlanning: true, text };
}

export async function define(scope: StageWork, options: Options): Promise<Prepared> {
  const { cwd } = scope.ctx;
  requireGuard(scope, "define", options.flags.has("force"));
  const current = currentChange(cwd);
  const continued = !options.text || current?.stage === "ideate" ? current : undefined;
  const change = namedChange(cwd, options) ?? continued ?? (options.text ? newChange(cwd, options.text) : undefined);
  if (!change) throw new Error("Say what to define: /define <goal>.");
  await saveChange(cwd, { ...change, stage: "define" });
  const skills = ["clarify-requirements", "write-spec", "plan-tasks", "test-plan"];
  return {
    stage: "define",
    isPlanning: true,
    text: await instructions(scope, "define", skills, { folder: change.folder, request: options.text || change.id }),
    finish(_reply, { ctx }) {
      const why = whyNotReady(readPlan(cwd, change), change);
      if (why) say(ctx, `The plan is not ready: ${why}. Go on with /define.`, "warning");
      else if (ctx.hasUI) say(ctx, `Read the plan in ${change.folder}. /build asks you to accept it.`);
      return undefined;
    },
  };
}

export async function build(scope: StageWork, options: Options): Promise<Prepared> {
  const { cwd } = scope.ctx;
  const isForced = options.flags.has("force");
  if (/^plan\+?$/.test(scope.flow.host.kit.ports.guard?.mode() ?? "")) {
    throw new Error("/build did not start: plan mode cannot change code. Choose another with /perm.");
  }
  let change = changeInHand(cwd, options);
  if (!change && !isForced) refuser("build")("there is no plan", "Run /define <goal>, just ask if the task is small");
  if (!change && !options.text) throw new Error("Say what to build: /build --force <goal>.");
  change ??= newChange(cwd, options.text);
  const built: Change = { ...(isForced ? change : await acceptedPlan(scope, change, "build")), stage: "build" };
  await saveChange(cwd, built);
  const gate = isForced
    ? "The user overrode the gate, so the plan may be unaccepted or missing."
    : "The user accepted the plan.";
  const values = { folder: built.folder, request: options.text || NO_REQUEST, gate };
  return {
    stage: "build",
    text: await instructions(scope, "build", ["build-in-steps"], values),
    finish(_reply, { ctx }) {
      const why = !isForced && whyNotAccepted(readPlan(cwd, built), built);
      if (why) say(ctx, `During the build, ${why}. /build and /ship will ask again.`, "warning");
      return undefined;
    },
  };
}

export async function ship(scope: StageWork, options: Options): Promise<Prepared> {
  const { cwd } = scope.ctx;
  const refuse: ReturnType<typeof refuser> = refuser("ship");
  let change = changeInHand(cwd, options);
  // An idea that was only explored has nothing to do with what is in the tree.
  if (change?.stage === "ideate") change = undefined;
  let evidence = "The user overrode the gate. No check was run on this tree; say so wherever you report on it.";
  if (!options.flags.has("force")) {
    if (change && change.stage !== "build" && change.stage !== "ship") {
      refuse(`${change.id} has not been built`, "Run /build, or /workflow done to ship something else");
    }
    if (change?.accepted) change = await acceptedPlan(scope, change, "ship");
    evidence = await requireChecked(scope, change).catch((error: Error) => {
      scope.signal?.throwIfAborted();
      throw new Error(`/ship did not start. ${error.message}\nMend that, or override with /ship --force.`);
    });
  }
  const dirty = (await git(scope, "status", "--short", "--branch").catch(errorMessage)).trimEnd().split("\n");
  const status = [...dirty.slice(0, MAX_STATUS_LINES), ...(dirty.length > MAX_STATUS_LINES ? ["…"] : [])].join("\n");
  scope.signal?.throwIfAborted();
  if (change) await saveChange(cwd, { ...change, stage: "ship" });
  else await closeChange(cwd);
  const closeout = change
    ? `Compare the work with the plan in ${change.folder}, and save the closeout as ${change.folder}/ship-closeout.md.`
    : "There is no plan; give the closeout in your reply.";
  const values = { request: options.text || NO_REQUEST, evidence, status, closeout };
  return {
    stage: "ship",
    isApproved: options.flags.has("yes"),
    isForced: options.flags.has("force"),
    text: await instructions(scope, "ship", ["ship-change"], values),
  };
}
