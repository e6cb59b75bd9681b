import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import type { AnyFeature } from "../feature.ts";
import { isAccepted } from "./consent.ts";
import { type Layer, readSettingsFile, type SettingsProblem } from "./file.ts";
import { featureDefaults } from "./schema.ts";

export type SettingsFileScope = "user" | "project";

/** The user's `rig.json` with the project's on top. */
export class Settings {
  readonly features: readonly AnyFeature[];
  cwd: string;
  problems: SettingsProblem[] = [];
  /** The project's values that need consent, given or not. */
  sensitive: Layer = {};
  /** Whether {@link sensitive} is being ignored because the user has not accepted it. */
  awaitsConsent = false;
  /** The project's values that apply. */
  fromProject: Layer = {};
  /** The features that the user has on and the project switches off. */
  offByProject: string[] = [];
  readonly #values = new Map<string, Record<string, unknown>>();

  constructor(features: readonly AnyFeature[], cwd: string) {
    this.features = features;
    this.cwd = cwd;
    this.load(cwd);
  }

  path(scope: SettingsFileScope): string {
    return scope === "user" ? join(getAgentDir(), "rig.json") : join(this.cwd, CONFIG_DIR_NAME, "rig.json");
  }

  /** A feature's settings. The object stays the same and is updated in place. */
  of(id: string): Record<string, unknown> {
    const values = this.#values.get(id) ?? {};
    this.#values.set(id, values);
    return values;
  }

  isEnabled(id: string): boolean {
    return this.of(id).enabled === true;
  }

  /** What keeps a feature's settings from being what the user wrote. */
  problemsOf(id: string): string[] {
    return this.problems.filter(({ feature }) => feature === id || feature === "*").map(({ message }) => message);
  }

  load(cwd: string = this.cwd): void {
    this.cwd = cwd;
    const user = readSettingsFile(this.path("user"), this.features);
    const project = readSettingsFile(this.path("project"), this.features);
    const userValues = (feature: AnyFeature): Record<string, unknown> => ({
      ...featureDefaults(feature),
      ...user.values[feature.id],
    });
    const safe: Layer = {};
    this.sensitive = {};
    for (const feature of this.features) {
      for (const [key, value] of Object.entries(project.values[feature.id] ?? {})) {
        const layer = needsNoConsent(feature, key, value, userValues(feature)) ? safe : this.sensitive;
        layer[feature.id] = { ...layer[feature.id], [key]: value };
      }
    }
    this.problems = [...user.problems, ...project.problems];
    this.awaitsConsent =
      Object.keys(this.sensitive).length > 0 && !isAccepted(this.path("project"), JSON.stringify(this.sensitive));
    this.fromProject = this.awaitsConsent ? safe : project.values;
    this.offByProject = this.features
      .filter((feature) => userValues(feature).enabled === true && this.fromProject[feature.id]?.enabled === false)
      .map(({ id }) => id);

    for (const feature of this.features) {
      const base = userValues(feature);
      const overrides = this.fromProject[feature.id];
      const merged = overrides && (feature.mergeProject?.(base, overrides) ?? { ...base, ...overrides });
      const live = this.of(feature.id);
      for (const key of Object.keys(live)) delete live[key];
      Object.assign(live, merged ?? base, { enabled: overrides?.enabled ?? base.enabled });
    }
  }

  /** Sets the value at `[feature id, key, …]`, or removes it when undefined. Comments and layout are kept. */
  async save(keyPath: (string | number)[], value: unknown, scope: SettingsFileScope = "user"): Promise<void> {
    const { saveSetting } = await import("./save.ts");
    await saveSetting(this.path(scope), keyPath, value);
    this.load();
  }
}

function needsNoConsent(feature: AnyFeature, key: string, value: unknown, user: Record<string, unknown>): boolean {
  // A project may switch an ordinary feature off and the guard on, but not the reverse.
  if (key === "enabled") return value === user.enabled || value === (feature.failsClosed ?? false);
  const safety = feature.safeInProject?.[key];
  return safety === true || (safety?.(value, user[key]) ?? false);
}
