// A throwaway home, project and scripted model for real Pi. Tests, benchmarks and the demo share it.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { packagePath } from "../../src/kit/storage/paths.ts";
import { type ScriptedModel, startModel } from "./model.ts";
import { until } from "./server.ts";

/** `./rig test-with` names a folder with another version of Pi. */
const PI_PREFIX = process.env.PI_RIG_TEST_PREFIX ?? packagePath();
export const PI_CLI = join(PI_PREFIX, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export interface HomeOptions {
  /** The user's rig.json. */
  settings?: object | string;
  /** Added to Pi's settings.json. */
  piSettings?: object;
  /** Added to the scripted model's entry in models.json. */
  model?: object;
  /** Project files by relative path. */
  files?: Record<string, string | Uint8Array>;
  env?: NodeJS.ProcessEnv;
  /** Pi without the rig. */
  bare?: boolean;
  /** How the name of the folder that holds everything starts. */
  prefix?: string;
  /** Where that folder is made, if not in temp, which the sandbox lets commands write. */
  parent?: string;
  /** Where Pi starts, from that folder. */
  project?: string;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export class Home {
  /** Holds `home`, `project` and `tmp`. */
  readonly root: string;
  readonly home: string;
  readonly project: string;
  readonly agentDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly model: ScriptedModel;
  /** What loads the rig on Pi's command line. */
  readonly rigArgs: string[];
  readonly #cleanups: (() => unknown)[] = [];

  static async create(options: HomeOptions = {}): Promise<Home> {
    return new Home(await startModel(), options);
  }

  private constructor(model: ScriptedModel, options: HomeOptions) {
    this.root = realpathSync(mkdtempSync(join(options.parent ?? tmpdir(), options.prefix ?? "rig-")));
    this.home = join(this.root, "home");
    this.project = join(this.root, options.project ?? "project");
    this.agentDir = join(this.home, ".pi", "agent");
    this.model = model;
    this.rigArgs = options.bare ? [] : ["-e", packagePath()];
    // Nothing else is inherited, so no real key or proxy reaches Pi.
    this.env = {
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: this.home,
      TMPDIR: join(this.root, "tmp"),
      LANG: "C.UTF-8",
      PI_OFFLINE: "1",
      NODE_COMPILE_CACHE: packagePath("node_modules/.cache/node"),
      ...options.env,
    };
    for (const folder of [this.project, join(this.root, "tmp")]) mkdirSync(folder, { recursive: true });
    const entry = {
      id: "scripted",
      contextWindow: 200_000,
      cost: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 },
      ...options.model,
    };
    const provider = { baseUrl: model.url, api: "openai-completions", apiKey: "none", models: [entry] };
    this.write(join(this.agentDir, "models.json"), { providers: { scripted: provider } });
    this.write(join(this.agentDir, "settings.json"), {
      defaultProvider: "scripted",
      defaultModel: entry.id,
      ...options.piSettings,
    });
    this.write(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    );
    if (options.settings !== undefined) this.write(join(this.agentDir, "rig.json"), options.settings);
    for (const [path, content] of Object.entries(options.files ?? {})) this.write(path, content);
  }

  /** A path in the project, unless it is absolute. */
  path(path: string): string {
    return resolve(this.project, path);
  }

  /** Writes a file, an object as JSON, and returns its full path. */
  write(path: string, content: string | Uint8Array | object): string {
    const full = this.path(path);
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(
      full,
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return full;
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  /** Runs a program to its end, in the project and with this home. */
  exec(file: string, args: string[], input = ""): Promise<Finished> {
    return new Promise((finish) => {
      const options = { cwd: this.project, env: this.env, maxBuffer: 2 ** 28 };
      const child = execFile(file, args, options, (_error, stdout, stderr) =>
        finish({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin?.on("error", () => {}).end(input);
      this.onDispose(() => child.kill("SIGKILL"));
    });
  }

  /** `pi -p …` */
  print(...args: string[]): Promise<Finished> {
    return this.exec(process.execPath, [PI_CLI, ...this.rigArgs, "-p", ...args]);
  }

  /** `pi-rig …` */
  cli(args: string[], input?: string): Promise<Finished> {
    return this.exec(process.execPath, [packagePath("bin/pi-rig.js"), ...args], input);
  }

  onDispose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  async dispose(): Promise<void> {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
    this.model.close();
    // A program that was just ended may still be writing.
    const remove = (): Promise<boolean> =>
      rm(this.root, { recursive: true, force: true }).then(
        () => true,
        () => false,
      );
    await until(remove, `the removal of ${this.root}`);
  }
}
