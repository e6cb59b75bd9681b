// Each language server on PATH against its language's compiler. SERVERS=gopls,json picks some.
import { delimiter, dirname } from "node:path";
import { DEFAULT_ROUTES } from "../src/devtools/lsp/routes.ts";
import { errorMessage } from "../src/kit/output/text.ts";
import { findProgram } from "../src/kit/process/processes.ts";
import { packagePath } from "../src/kit/storage/paths.ts";
import type { Figure } from "./measure.ts";
import { type Answer, compare } from "./servers/compare.ts";
import { COMPILED_PROJECTS } from "./servers/compiled.ts";
import type { Project } from "./servers/project.ts";
import { SCRIPT_PROJECTS } from "./servers/scripts.ts";

const PATH = [dirname(process.execPath), process.env.PATH, packagePath("node_modules/.bin")].join(delimiter);
const PROJECTS = [...SCRIPT_PROJECTS, ...COMPILED_PROJECTS];

function figureOf(name: string, answers: Answer[]): Figure {
  const stepsThatAre = (wanted: Answer["verdict"]): string[] =>
    answers.filter(({ verdict }) => verdict === wanted).map(({ step }) => step);
  const doubtful = stepsThatAre("doubtful");
  const right = `${stepsThatAre("right").length} of ${answers.length} right`;
  const detail = doubtful.length > 0 ? `${right}; doubtful: ${doubtful.join("; ")}` : right;
  return { name, value: stepsThatAre("wrong").length, unit: "wrong", atMost: 0, detail };
}

async function measure(project: Project): Promise<Figure> {
  const name = project.variant ? `${project.server} (${project.variant})` : project.server;
  try {
    const answers = await compare(project, PATH);
    for (const { step, verdict, text } of answers.filter((answer) => answer.verdict !== "right"))
      console.log(`\n${name}, ${step}: ${verdict}\n${text}`);
    return figureOf(name, answers);
  } catch (error) {
    console.log(`\n${name}: ${errorMessage(error)}`);
    return { name, value: 1, unit: "not run", atMost: 0 };
  }
}

export default async function servers(): Promise<Figure[] | string> {
  const names = DEFAULT_ROUTES.map(({ name }) => name);
  const chosen = process.env.SERVERS?.split(",") ?? names;
  if (chosen.some((name) => !names.includes(name))) return `SERVERS takes some of ${names.join(", ")}.`;
  const figures: Figure[] = [];
  const untried: string[] = [];
  for (const { name, command } of DEFAULT_ROUTES.filter((route) => chosen.includes(route.name))) {
    const projects = PROJECTS.filter(({ server }) => server === name);
    const programs = [command[0], ...projects.map(({ compiler }) => compiler.split(" ")[0])];
    const missing = programs.find((program = "") => !findProgram(program, PATH));
    if (missing || projects.length === 0) untried.push(`${name} (no ${missing ?? "project"})`);
    else for (const project of projects) figures.push(await measure(project));
  }
  return [...figures, { name: "Untried", value: untried.length, unit: "", detail: untried.join(", ") }];
}
