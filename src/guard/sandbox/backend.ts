// What a system's way of confining a command has to offer.
import type { Server } from "node:http";
import type { SandboxedRun } from "../../kit/ports/guard.ts";
import type { Environment } from "./environment.ts";
import type { AccessPlan } from "./plan/access-plan.ts";

export interface Backend {
  readonly name: string;
  readonly isAlive: boolean;
  enclose(job: Job): Promise<Enclosure>;
  /** Called a few times a second while commands run. */
  tend?(): Promise<void>;
  /** The ports that sandboxed servers listen on, and whether each is reached from outside. */
  served?(): Map<number, boolean>;
  stop(): void;
}

/** A program of the user's that listens outside. */
export type Service = { port: number } | { socket: string };

export interface Job {
  /** A secret of this command's. */
  id: string;
  argv: string[];
  plan: AccessPlan;
  environment: Environment;
  /** Gets the command's connections to its HTTP proxy. It does not listen itself. */
  proxy: Server;
  /** The connection waits until this has resolved. `gone` aborts if the program stops waiting. */
  admit(service: Service, gone: AbortSignal): Promise<boolean>;
}

export interface Enclosure {
  /** To be started in any folder. */
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** The hidden files that the command has read so far, where the back end can tell. */
  opened?(): string[];
  remains?: SandboxedRun["remains"];
  /** Once the command itself has ended. */
  onEnd?(): void;
  /** Once nothing of the command runs. */
  close(): void;
}

export class MissingProgram extends Error {
  readonly remedy: string;

  constructor(program: string, packages: string) {
    super(`${program} is not installed`);
    this.remedy = `Install ${packages}, then restart Pi.`;
  }
}
