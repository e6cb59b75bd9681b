// The macOS back end: Seatbelt, by way of sandbox-runtime. That library also has a Linux side, on which it is tested.
import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { shellQuote } from "../../../kit/process/processes.ts";
import { privateTempDir } from "../../../kit/storage/paths.ts";
import type { Backend, Enclosure, Job } from "../backend.ts";
import { proxyVariables, type Variables } from "../environment.ts";
import { Entrance } from "./entrance.ts";
import { pathLists } from "./paths.ts";

/** On Linux the library gives a command its own network, and brings the proxy to this port there. */
const BRIDGED_PORT = 3128;
/** The library points these at its own proxy and temp folder. */
const ITS_VARIABLES = [
  ...["ALL_PROXY", "GRPC_PROXY", "FTP_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["RSYNC_PROXY", "DOCKER_HTTP_PROXY", "DOCKER_HTTPS_PROXY", "GIT_SSH_COMMAND", "JAVA_TOOL_OPTIONS", "TMPDIR"],
  ...["CLOUDSDK_PROXY_TYPE", "CLOUDSDK_PROXY_ADDRESS", "CLOUDSDK_PROXY_PORT"],
];
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

export class Runtime implements Backend {
  readonly name = "sandbox-runtime";
  readonly isAlive = true;
  readonly #entrance: Entrance;
  readonly #port: number;
  /** Sockets are allowed for all commands at once, so they are set anew for each. */
  #sockets = "";

  static async start(): Promise<Runtime> {
    const entrance = new Entrance();
    const port = await entrance.open();
    const before = new Set(SIGNALS.flatMap((signal) => process.listeners(signal)));
    try {
      await SandboxManager.initialize(configuration(port, []));
    } catch (error) {
      entrance.close();
      throw error;
    } finally {
      // With the library's handlers, these signals would no longer end Pi.
      for (const signal of SIGNALS) {
        for (const listener of process.listeners(signal)) if (!before.has(listener)) process.off(signal, listener);
      }
    }
    return new Runtime(entrance, port);
  }

  private constructor(entrance: Entrance, port: number) {
    this.#entrance = entrance;
    this.#port = port;
  }

  async enclose({ id, argv, plan, environment, proxy }: Job): Promise<Enclosure> {
    const address = `http://pi-rig:${id}@127.0.0.1:${process.platform === "linux" ? BRIDGED_PORT : this.#port}`;
    // A hidden file cannot be replaced here, so npm is sent to its stand-in.
    const npmrc = plan.entries.find(({ path, access }) => access === "hide" && basename(path) === ".npmrc");
    const standIn = npmrc && join(privateTempDir("sandbox"), `${id}.npmrc`);
    const variables = { ...environment.inner, ...proxyVariables(address, address) };
    const script = scriptFor(
      argv,
      standIn ? { ...variables, NPM_CONFIG_USERCONFIG: standIn } : variables,
      environment.outer,
    );

    this.#allowSockets(plan.sockets);
    const lists = pathLists(plan);
    const filesystem = {
      allowWrite: lists.allowWrite.map(literal),
      denyWrite: lists.denyWrite.map(literal),
      denyRead: lists.denyRead.map(literal),
      allowRead: lists.allowRead.map(literal),
    };
    const wrapped = await SandboxManager.wrapWithSandboxArgv(script, "/bin/sh", { filesystem });
    if (standIn) writeFileSync(standIn, npmrc.content ?? "", { mode: 0o600 });
    this.#entrance.proxies.set(id, proxy);
    const [file = "", ...args] = wrapped.argv;
    const close = (): void => {
      this.#entrance.proxies.delete(id);
      if (standIn) rmSync(standIn, { force: true });
    };
    return { file, args, env: environment.outer, onEnd: () => SandboxManager.cleanupAfterCommand(), close };
  }

  stop(): void {
    this.#entrance.close();
    void SandboxManager.reset().catch(() => {});
  }

  #allowSockets(sockets: string[]): void {
    if (sockets.join("\0") === this.#sockets) return;
    this.#sockets = sockets.join("\0");
    SandboxManager.updateConfig(configuration(this.#port, sockets));
  }
}

function configuration(port: number, sockets: string[]): Parameters<typeof SandboxManager.initialize>[0] {
  return {
    network: {
      allowedDomains: [],
      deniedDomains: [],
      httpProxyPort: port,
      socksProxyPort: port,
      // A dev server needs it. It also opens the user's own ports.
      allowLocalBinding: true,
      allowUnixSockets: sockets,
    },
    filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
    allowPty: true,
  };
}

/** A name with brackets is no pattern. */
function literal(path: string): { path: string; literal: true } {
  return { path, literal: true };
}

function scriptFor(argv: string[], variables: Variables, outer: NodeJS.ProcessEnv): string {
  const restored = ITS_VARIABLES.flatMap((name) => (outer[name] === undefined ? [] : [`${name}=${outer[name]}`]));
  const removed = ITS_VARIABLES.flatMap((name) => ["-u", name]);
  const added = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return `exec ${["/usr/bin/env", ...removed, ...restored, ...added, ...argv].map(shellQuote).join(" ")}`;
}
