import type * as Toml from "smol-toml";
import { lazyPackage } from "../process/lazy.ts";

const toml = lazyPackage<typeof Toml>("smol-toml");

export function parseToml(text: string): Record<string, unknown> {
  return toml().parse(text);
}
