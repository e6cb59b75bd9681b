// Decides on the connections of one sandboxed command.
import { judgeSocket } from "../policy/lending.ts";
import { judgeConnection } from "../policy/network.ts";
import type { Objection, Situation } from "../policy/types.ts";
import type { Asking, Want } from "./asking.ts";
import type { Job } from "./backend.ts";
import { type Attempt, type Permit, Refusal } from "./proxy.ts";
import { judgeLogin, npmLogins, PUBLIC_REGISTRY } from "./registries.ts";

/** What Chromium calls on its own, whatever page it shows. */
const BROWSER_BACKGROUND =
  /^((accounts|www|mtalk|dl|clients\d*|android\.clients|play|safebrowsing)\.google\.com|([\w-]+-pa|update|www|safebrowsing|content-autofill|clientservices|translate)\.googleapis\.com|(www|ssl|connectivitycheck)\.gstatic\.com|[\w.-]+\.gvt[12]\.com|clients\d*\.googleusercontent\.com|(\w+\.)?duckduckgo\.com)$/;

export function permitFor(asking: Asking, withheld: readonly string[]): Permit {
  return async (attempt) => {
    const { host, port, address, signal } = attempt;
    const situation = await asking.situation();
    const judge = (now: Situation): Objection[] => judgeConnection(host, port, address, now);
    if (judge(situation).length === 0) return;
    if (isBrowserBackground(attempt)) {
      const reason = "The browser's calls to its makers' hosts were refused unasked. /net allow HOST opens one.";
      asking.note(reason);
      throw new Refusal(reason);
    }
    const login = npmLogins(situation).find(({ registry }) => [host, `${host}:${port}`].includes(registry));
    const withLogin = (now: Situation): Objection[] => {
      const objections = judge(now);
      return login && objections.length > 0 ? [...objections, ...judgeLogin(login, withheld, now)] : objections;
    };
    const want = { what: `${host} is not an allowed host`, judge: host === PUBLIC_REGISTRY ? judge : withLogin };
    const verdict = await asking.hold(want, signal);
    if (!verdict.allowed) throw new Refusal(verdict.reason);
  };
}

export function admitFor(asking: Asking): Job["admit"] {
  return async (service, gone) => {
    const want = "port" in service ? portWant(service.port) : socketWant(service.socket);
    return (await asking.hold(want, gone)).allowed;
  };
}

function isBrowserBackground({ host, userAgent = "" }: Attempt): boolean {
  return /Chrome\//.test(userAgent) && BROWSER_BACKGROUND.test(host);
}

function portWant(port: number): Want {
  const judge = (situation: Situation): Objection[] => {
    const [byName = [], byAddress = []] = ["localhost", "127.0.0.1"].map((host) =>
      judgeConnection(host, port, undefined, situation),
    );
    const ruled = [...byName, ...byAddress].filter(({ code }) => code === "rule");
    if (ruled.length > 0 || byAddress.length === 0) return ruled;
    const reason = `connects to localhost:${port}, a service of yours outside the sandbox`;
    return byName.map((objection) => (objection.action === "ask" ? { ...objection, reason } : objection));
  };
  return { what: `the service on localhost:${port} is outside it`, judge };
}

function socketWant(path: string): Want {
  return { what: `the socket ${path} is outside it`, judge: (situation) => judgeSocket(path, situation) };
}
