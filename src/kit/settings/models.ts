// Finding a model, and an effort, by what a user, a role or a skill calls it.
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export const EFFORTS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

const ALIAS = /^(sonnet|opus|haiku)(?:plan|\[1m\])?$/i;

export type Effort = (typeof EFFORTS)[number];

export function modelName({ provider, id }: Pick<Model<Api>, "provider" | "id">): string {
  return `${provider}/${id}`;
}

export function findEffort(typed: string): Effort | undefined {
  return EFFORTS.find((effort) => effort === typed.trim().toLowerCase());
}

/**
 * By `provider/id`, the id alone or an alias, in any letter case. Where several providers have that id, the one in use
 * wins. Only models with credentials are looked at, unless others are given.
 */
export function lookUpModel(
  name: string,
  ctx: Pick<ExtensionContext, "model" | "modelRegistry">,
  models: Model<Api>[] = ctx.modelRegistry.getAvailable(),
): Model<Api> | undefined {
  const wanted = name.trim().toLowerCase();
  const named = models.find((model) => modelName(model).toLowerCase() === wanted);
  const byId = models.filter(({ id }) => id.toLowerCase() === wanted);
  const found = byId.length > 0 ? byId : familyOf(wanted, ctx.model, models);
  return named ?? found.find(({ provider }) => provider === ctx.model?.provider) ?? found[0];
}

/** Claude Code's word for the newest model of a family. */
export function isModelAlias(name: string): boolean {
  return ALIAS.test(name);
}

/** Newest first, after the one in use. */
function familyOf(alias: string, current: Model<Api> | undefined, models: Model<Api>[]): Model<Api>[] {
  const family = ALIAS.exec(alias)?.[1];
  const members = family ? models.filter(({ id }) => id.toLowerCase().includes(family)) : [];
  // A date in an id is no part of its version.
  const version = ({ id }: Model<Api>): string => (id.match(/(?<!\d)\d{1,2}(?!\d)/g) ?? []).join(".");
  const newestFirst = members.sort((a, b) => version(b).localeCompare(version(a), "en", { numeric: true }));
  return [...newestFirst.filter((model) => current && modelName(model) === modelName(current)), ...newestFirst];
}
