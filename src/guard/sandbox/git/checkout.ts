// Runs a git command that would stop halfway at a read-only file, in a sandbox with room for it.
import { basename, join, relative } from "node:path";
import { isWithin } from "../../../kit/storage/paths.ts";
import { isCredentialName } from "../../../kit/storage/secrets.ts";
import { judgeLoan } from "../../policy/lending.ts";
import { judgePath, rootOf } from "../../policy/paths.ts";
import { isProtectedRoute } from "../../policy/sensitive.ts";
import type { Objection, Situation } from "../../policy/types.ts";
import { entryFor } from "../plan/access-plan.ts";
import { CHECKED_VARIABLE, type Request } from "./protocol.ts";
import { demand, Refused, relay, type Visit } from "./visit.ts";

const MAX_PROTECTED = 200;
const MAX_NAMED = 3;

export async function checkOut(request: Extract<Request, { action: "checkout" }>, visit: Visit): Promise<number> {
  const { argv, cwd, env, paths } = request;
  const situation = await visit.asking.situation();
  const top = topAround(cwd, situation);
  const routes = paths.map((path) => relative(top, path));
  if (routes.some((route) => /(^|\/)\.\.(\/|$)/.test(route))) throw new Error("it names a file outside the tree");
  refuseImmovable(routes, top, visit);

  const guarded = [...new Set(routes.flatMap((route) => guardedPartOf(route) ?? []))];
  if (guarded.length > MAX_PROTECTED) throw new Error(`it would change over ${MAX_PROTECTED} protected files`);
  const released = guarded.map((route) => situation.files.real(join(top, route)));
  if (!released.every((path) => isWithin(top, path)))
    throw new Error("a protected link in its way leads out of the tree");
  // One ordinary file stands for all, since the answer is about the whole repository.
  const isRuled = (route: string): boolean =>
    situation.rules.restricting("path", "write").some((rule) => rule.matches(join(top, route)));
  const ordinary = routes.filter((route) => !guardedPartOf(route)).slice(0, 1);
  const ruled = routes.filter(isRuled).slice(0, MAX_PROTECTED);

  const judge = (now: Situation): Objection[] => [
    ...[...ordinary, ...ruled].flatMap((route) => judgePath(join(top, route), "write", "sandbox", now)),
    ...guarded.flatMap((route) => judgeGuarded(route, top, now)),
  ];
  await demand(visit, {
    what: "it kept git from changing files that are read-only here, so git changed nothing",
    judge,
  });
  const stay = await visit.reenter(argv, { ...env, NODE_OPTIONS: "", [CHECKED_VARIABLE]: "1" }, released);
  return relay(visit, [stay.file, ...stay.args], { cwd, env: stay.env }).finally(stay.end);
}

/** No sandbox has room for a change to these, so only running outside helps. */
function refuseImmovable(routes: string[], top: string, { plan, asking }: Visit): void {
  const isImmovable = (route: string): boolean =>
    /(^|\/)\.git(\/|$)/i.test(route) || entryFor(plan, join(top, route))?.access === "hide";
  const named = routes.filter(isImmovable).slice(0, MAX_NAMED).join(", ");
  if (!named) return;
  const what = `git would change ${named}, which it hides or keeps in place, so git changed nothing`;
  asking.unmet.push({ what, isSilent: true });
  throw new Refused(`${what}.`);
}

function topAround(cwd: string, situation: Situation): string {
  const { files } = situation;
  let folder = files.real(cwd);
  while (folder !== "/" && !files.kind(join(folder, ".git"))) folder = join(folder, "..");
  if (isWithin(folder, situation.places.home)) throw new Error("its repository holds the home folder");
  return folder;
}

/** The route up to its first protected name. */
function guardedPartOf(route: string): string | undefined {
  if (!isProtectedRoute(route)) return isCredentialName(basename(route)) ? route : undefined;
  const names = route.split("/");
  return names.map((_name, index) => names.slice(0, index + 1).join("/")).find(isProtectedRoute);
}

/** To replace a file, git must write the folder that it lies in. */
function judgeGuarded(route: string, top: string, situation: Situation): Objection[] {
  const path = join(top, route);
  const own = judgePath(path, "write", "sandbox", situation);
  const stays = own.filter(({ action, code }) => code === "rule" || (action === "deny" && code !== "credential"));
  const folder = judgePath(join(path, "..", "file"), "write", "sandbox", situation);
  const shown = isWithin(top, rootOf(situation)) ? route : path;
  const doing = `git may change ${shown}, which can run code or change the policy`;
  return [...stays, ...folder, ...(own.length > 0 ? judgeLoan("git", `checkout ${shown}`, doing, situation) : [])];
}
