import { Type } from "typebox";
import { defineFeature } from "../../kit/feature.ts";
import { withScheme } from "./url.ts";

const MAX_TIMEOUT_SECONDS = 3600;

function methodOf({ method, body }: { method?: string; body?: string }): string {
  return method?.trim().toUpperCase() || (body ? "POST" : "GET");
}

export const fetchFeature = defineFeature({
  id: "fetch",
  summary: "Reads web pages, APIs and downloads",
  defaults: { timeoutSeconds: 60 },
  schema: () => ({
    timeoutSeconds: Type.Number({
      exclusiveMinimum: 0,
      maximum: MAX_TIMEOUT_SECONDS,
      description: "How long a request may take, unless the call gives its own timeout.",
    }),
  }),
  safeInProject: (key) => key === "timeoutSeconds",
  setup(_pi, kit, settings) {
    kit.addTool({
      name: "fetch",
      label: "Fetch",
      description: "Fetch a URL; HTML, PDF and Office become Markdown.",
      parameters: Type.Object({
        url: Type.String(),
        raw: Type.Optional(Type.Boolean()),
        full: Type.Optional(Type.Boolean({ description: "Whole page" })),
        method: Type.Optional(Type.String()),
        headers: Type.Optional(
          Type.Unsafe<Record<string, string>>({ type: "object", additionalProperties: { type: "string" } }),
        ),
        body: Type.Optional(Type.String()),
        timeout: Type.Optional(Type.Number({ description: "Seconds" })),
      }),
      effects: (args) => [{ kind: "network", url: withScheme(args.url), method: methodOf(args) }],
      describeCall: (args) => `${methodOf(args)} ${args.url ?? ""}`.replace(/^GET /, "").replace(/\/\/[^/]*@/, "//"),
      async execute(callId, args, signal, _onUpdate, ctx) {
        const { fetchUrl } = await import("./fetch.ts");
        const { authorizerFor } = await import("../http/policy.ts");
        const { presentLarge } = await import("../../kit/large-output.ts");
        const { raw, full, headers, timeout = 0 } = args;
        const timeoutSeconds = Math.min(timeout > 0 ? timeout : settings.timeoutSeconds, MAX_TIMEOUT_SECONDS);
        const request = { url: withScheme(args.url), method: methodOf(args), body: args.body || undefined };
        const authorize = authorizerFor(kit, ctx, { tool: "fetch", callId, signal });
        const services = { authorize, documents: kit.ports.documents, signal };
        return presentLarge(await fetchUrl({ ...request, raw, full, headers, timeoutSeconds }, services), signal);
      },
    });
    kit.checks.push({ id: "fetch", run: async (_ctx, signal) => (await import("./check.ts")).checkFetch(signal) });
  },
});
