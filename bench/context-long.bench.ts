// The cost benchmark at ten times the length. It takes several minutes.
import { compare, replay, USUAL } from "./context/replay.ts";
import { readTrace } from "./context/trace.ts";
import type { Benchmark } from "./measure.ts";

const benchmark: Benchmark = async (options) => {
  if (!options.trace) return "it needs a recorded session, given with --trace.";
  const once = readTrace(options.trace);
  const trace = Array.from({ length: 10 }, () => once).flat();
  const [rig, bare] = await Promise.all([replay(trace, USUAL), replay(trace)]);
  return [{ name: "Cost at ten times the length", ...compare(rig.requests, bare.requests, USUAL) }];
};

export default benchmark;
