import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Static, TObject, TProperties } from "typebox";
import type { Kit } from "./kit.ts";

export type SettingsOf<Properties extends TProperties> = Static<TObject<Properties>>;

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
  /** Whether a project may set this key without the user's consent. Without this method, none. */
  safeInProject?(key: string, value: unknown, user: NoInfer<Settings>): boolean;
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
