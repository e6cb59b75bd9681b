import { Type } from "typebox";
import type { Kit } from "../../../kit/owners/kit.ts";
import { type PatchCall, patchEffects } from "./effects.ts";

export function addPatchTool(kit: Kit): void {
  kit.addTool({
    name: "apply_patch",
    label: "Patch",
    description:
      "Change files, all or none. Between *** Begin Patch and *** End Patch: *** Add File: <path> and + lines; *** Delete File: <path>; *** Update File: <path>, maybe *** Move to: <path>, then hunks of @@ and lines that start with a space, - or +.",
    signature: "{patch}",
    overlaps: "edit",
    parameters: Type.Unsafe<PatchCall>({
      type: "object",
      properties: { patch: { type: "string" }, cwd: { type: "string" } },
      required: ["patch"],
    }),
    effects: patchEffects,
    describeCall: ({ patch }) =>
      String(patch)
        .match(/(?<=^\*\*\* \w+ File: ).*/gm)
        ?.join(" ") ?? "",
    async execute(_id, call, signal, _onUpdate, ctx) {
      const tools = ctx.tools.map(({ name }) => name);
      return (await import("./apply.ts")).applyPatch(call, { cwd: ctx.cwd, tools, signal });
    },
  });
}
