import { createRequire } from "node:module";
import { packagePath } from "../storage/paths.ts";

/** Makes something on first use and keeps it: how a feature loads its implementation. */
export function lazy<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

/** The same for a package that is needed at once, by a module that loads in sessions which never need it. */
export function lazyPackage<Exports>(name: string): () => Exports {
  let loaded: Exports | undefined;
  return () => {
    loaded ??= createRequire(packagePath("package.json"))(name) as Exports;
    return loaded;
  };
}
