// Finding a model, and an effort, by what a user, a role or a skill calls it.
import type { Api, Model } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

export const EFFORTS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export type Effort = (typeof EFFORTS)[number];

export function modelName({ provider, id }: Pick<Model<Api>, "provider" | "id">): string {
  return `${provider}/${id}`;
}

export function findEffort(typed: string): Effort | undefined {
  return EFFORTS.find((effort) => effort === typed.trim().toLowerCase());
}

/**
 * By `provider/id` or by the id alone, in any letter case. Where several providers have that id, the one in use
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
  return named ?? byId.find(({ provider }) => provider === ctx.model?.provider) ?? byId[0];
}
