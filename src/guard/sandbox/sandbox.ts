// The sandbox of this Pi process. It starts on first use and outlives `/new`.
import { rmdirSync } from "node:fs";
import type { AddressInfo } from "node:net";
import type { CallRequest } from "../../kit/caller.ts";
import { errorMessage } from "../../kit/output/text.ts";
import type { ShellLaunch, ShellRequest } from "../../kit/ports/guard.ts";
import { attempt } from "../../kit/process/disk.ts";
import { judgeConnection } from "../policy/network.ts";
import type { Situation } from "../policy/types.ts";
import { session } from "../session.ts";
import { Connections } from "./connections.ts";
import { sandboxEnvironment } from "./environment.ts";
import { type Mounts, planMounts } from "./mounts.ts";
import { MissingProgram, Namespaces } from "./namespaces.ts";
import { PortForwarder } from "./ports.ts";
import { createProxy } from "./proxy.ts";

const WATCH_MS = 400;

export interface Unavailable {
  why: string;
  remedy: string;
}

export interface Confinement {
  situation: Situation;
  request: ShellRequest;
  revealed: string[];
  keepEnv: string[];
}

export interface Confined extends ShellLaunch {
  mounts: Mounts;
  connections: Connections;
  /** To be called once the command has started or ended. Until then its placeholders stay. */
  release(): Promise<void>;
}

let current: Promise<Sandbox | Unavailable> | undefined;

/** The result of one real trial. A sandbox that has died is started again. */
export async function openSandbox(project: string): Promise<Sandbox | Unavailable> {
  current ??= start(project);
  const known = current;
  const sandbox = await known;
  if ("why" in sandbox || sandbox.isAlive) return sandbox;
  if (current === known) current = start(project);
  return current;
}

async function start(project: string): Promise<Sandbox | Unavailable> {
  if (process.platform !== "linux") {
    return { why: "it needs Linux", remedy: 'Set "guard": { "sandbox": false } in rig.json to drop this notice.' };
  }
  try {
    return new Sandbox(await Namespaces.start(project));
  } catch (error) {
    const why = errorMessage(error);
    const remedy =
      error instanceof MissingProgram
        ? "Install bubblewrap and util-linux, then restart Pi."
        : "Allow unprivileged user namespaces (on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0; in a container: its security profile), then restart Pi.";
    return { why, remedy };
  }
}

export class Sandbox {
  readonly ports: PortForwarder;
  readonly #namespaces: Namespaces;
  /** A proxy for each agent, so that a question about a host names who asks. */
  readonly #proxies = new Map<string, Promise<{ port: number; connections: Connections }>>();
  readonly #placeholders = new Set<string>();
  #held = 0;
  #watch: NodeJS.Timeout | undefined;

  constructor(namespaces: Namespaces) {
    this.#namespaces = namespaces;
    this.ports = new PortForwarder(namespaces);
    process.once("exit", () => this.#removePlaceholders());
  }

  get isAlive(): boolean {
    return this.#namespaces.isAlive;
  }

  async confine(command: string[], { situation, request, revealed, keepEnv }: Confinement): Promise<Confined> {
    const { port, connections } = await this.#proxyFor(request);
    connections.begin(request);
    await this.#admitServices(situation, request);
    const mounts = await planMounts(situation, revealed);
    const { outer, args: variables } = sandboxEnvironment(request.env ?? {}, keepEnv, port);
    const [file = "", ...args] = this.#namespaces.wrap([...mounts.args, ...variables], command);
    for (const path of mounts.placeholders) this.#placeholders.add(path);
    this.#held++;
    this.#watch ??= setInterval(() => void this.#look(), WATCH_MS).unref();
    const release = (): Promise<void> => {
      this.#held--;
      return this.#look();
    };
    return { file, args, env: outer, sandboxed: true, mounts, connections, release };
  }

  async #look(): Promise<void> {
    const isIdle = this.#held === 0 && !this.#namespaces.isBusy();
    if (isIdle) {
      clearInterval(this.#watch);
      this.#watch = undefined;
      this.#removePlaceholders();
    }
    if (!isIdle || this.ports.outward.size > 0) await this.ports.publish();
  }

  /** One that has gained content is the user's now, and stays. */
  #removePlaceholders(): void {
    for (const path of this.#placeholders) attempt(() => rmdirSync(path));
    this.#placeholders.clear();
  }

  #proxyFor(request: CallRequest): Promise<{ port: number; connections: Connections }> {
    const name = request.caller.child?.name ?? "";
    const opening =
      this.#proxies.get(name) ??
      this.#namespaces.listen(0).then((server) => {
        const connections = new Connections(request);
        const proxy = createProxy(connections.permit);
        server.on("connection", (socket) => proxy.emit("connection", socket.unref()));
        const { port } = server.address() as AddressInfo;
        this.ports.own.add(port);
        return { port, connections };
      });
    this.#proxies.set(name, opening);
    return opening;
  }

  async #admitServices(situation: Situation, request: CallRequest): Promise<void> {
    const allows = (port: number, now: Situation): boolean =>
      ["localhost", "127.0.0.1"].some((host) => judgeConnection(host, port, undefined, now).length === 0);
    const services = situation.rules.of("allow", "host").length > 0 ? await this.ports.services() : [];
    await this.ports.admit(new Map([...services].filter(([port]) => allows(port, situation))), async (port) =>
      allows(port, (await session.gate()).situation(request)),
    );
  }
}
