import { type TProperties, Type } from "typebox";

export interface AgentSettings {
  maxRunning: number;
  maxDepth: number;
  models: Record<string, string>;
  restricted: string[];
  dependencies: boolean;
  setup: string;
}

export const defaults: AgentSettings = {
  maxRunning: 32,
  maxDepth: 2,
  models: {},
  restricted: ["*-strong", "*-explicit"],
  dependencies: true,
  setup: "",
};

export function schema() {
  return {
    maxRunning: Type.Integer({ minimum: 1, maximum: 32, description: "Turns that run at once; the rest queue." }),
    maxDepth: Type.Integer({ minimum: 1, maximum: 4, description: "Levels of children; 1 forbids nesting." }),
    models: Type.Record(Type.String(), Type.String(), { description: 'A "provider/model:effort" for each role name.' }),
    restricted: Type.Array(Type.String(), { description: "Patterns of role names that ask before they start." }),
    dependencies: Type.Boolean({ description: "Copy node_modules and virtual environments to an isolated child." }),
    setup: Type.String({ description: "A command to run in an isolated child's new folder before it starts." }),
  } satisfies TProperties;
}
