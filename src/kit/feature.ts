import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Static, TObject, TProperties } from "typebox";
import type { Kit } from "./owners/kit.ts";

export type SettingsOf<Properties extends TProperties> = Static<TObject<Properties>>;

/** Any value is safe, or those that pass a test against the user's own. */
export type Safety<Value> = true | ((value: Value, own: Value) => boolean);

/** For a limit, which a project may only lower. */
export function lowers(value: number, own: number): boolean {
  return value <= own;
}

export interface Feature<Properties extends TProperties = TProperties, Settings = SettingsOf<Properties>> {
  /** Its key in `rig.json`. */
  id: string;
  /** One line for the `/rig` screen. */
  summary: string;
  /** Off until the user enables it. */
  optIn?: boolean;
  /** If its setup throws, every tool call is refused; a project cannot switch it off without consent. */
  failsClosed?: boolean;
  defaults: NoInfer<Settings>;
  /** A function, so that a start with no settings builds no schema. `enabled` is added to it. */
  schema(): Properties;
  /** The keys that a project may set without the user's consent. Any other key needs it. */
  safeInProject?: { [Key in keyof NoInfer<Settings>]?: Safety<NoInfer<Settings>[Key]> };
  /** Combines the two files. Without this method, a project's key replaces the user's. */
  mergeProject?(user: NoInfer<Settings>, project: Partial<NoInfer<Settings>>): NoInfer<Settings>;
  /** Only registers. `settings` is updated in place when one is saved, so read it at the time of use. */
  setup(pi: ExtensionAPI, kit: Kit, settings: NoInfer<Settings>): void;
}

export type AnyFeature = Feature<TProperties, Record<string, unknown>>;

/** Infers the settings type from the schema, and erases it for the feature list. */
export function defineFeature<Properties extends TProperties>(feature: Feature<Properties>): AnyFeature {
  return feature as unknown as AnyFeature;
}
