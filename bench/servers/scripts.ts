// Projects in languages that have no build of their own, or that build to JavaScript.
import { packagePath } from "../../src/kit/storage/paths.ts";
import { workspaceFiles } from "../../test/harness/typescript-project.ts";
import type { Project } from "./project.ts";

function typescript(version: 5 | 7, link: "source" | "built" | "references"): Project {
  const installed = packagePath("node_modules", version === 5 ? "typescript-5" : "typescript");
  const tsc = "node node_modules/typescript/bin/tsc";
  const build = `${tsc} -p packages/core`;
  const links = `mkdir node_modules && ln -s '${installed}' node_modules/typescript && ln -s ../packages/core node_modules`;
  return {
    server: "typescript",
    variant: `${version}, ${link}`,
    files: workspaceFiles(link),
    prepare: `${links} && ${build}`,
    rebuild: link === "built" ? build : undefined,
    compiler: link === "references" ? `${tsc} -b packages/app` : `${tsc} -p packages/app --noEmit`,
    checked: "packages/app/src/main.ts",
    change: { path: "packages/core/src/index.ts", from: "n: number", to: "n: string" },
    symbol: "twice",
  };
}

function python(server: string, compiler: string): Project {
  const paths = '[tool.pyright]\nextraPaths = ["../core"]\n[tool.ty.environment]\nextra-paths = ["../core"]\n';
  return {
    server,
    files: {
      "core/pyproject.toml": '[project]\nname = "core"\nversion = "1"\n',
      "core/tides/__init__.py": "def twice(n: int) -> str:\n    return str(n) * 2\n",
      "app/pyproject.toml": `[project]\nname = "app"\nversion = "1"\n${paths}`,
      "app/main.py": "from tides import twice\n\nprint(twice(2))\n",
    },
    compiler,
    checked: "app/main.py",
    change: { path: "core/tides/__init__.py", from: "n: int", to: "n: str" },
    symbol: "twice",
  };
}

/** For a tool that looks at one file at a time. */
function oneFile(server: string, compiler: string, path: string, text: string, [from, to]: [string, string]): Project {
  return {
    server,
    files: { [path]: text },
    compiler: `${compiler} ${path}`,
    checked: path,
    change: { path, from, to },
  };
}

const withFiles = (project: Project, files: Project["files"]): Project => ({
  ...project,
  files: { ...project.files, ...files },
});
const parsedBy = (reader: string): string => `python3 -c 'import sys, ${reader}(open(sys.argv[1], "rb"))'`;
const BASH = oneFile("bash", "bash -n", "app/run.sh", "#!/bin/bash\nif true; then\n  echo a\nfi\n", ["fi\n", ""]);
const NO_SHELLCHECK = JSON.stringify({
  bash: {
    command: ["bash-language-server", "start"],
    extensions: [".sh"],
    initialization: { bashIde: { shellcheckPath: "missing" } },
  },
});

// biome-ignore format: a table
export const SCRIPT_PROJECTS: Project[] = [
  typescript(5, "source"), typescript(5, "built"), typescript(5, "references"),
  typescript(7, "source"), typescript(7, "built"), typescript(7, "references"),
  python("pyright", "pyright -p app"),
  python("basedpyright", "basedpyright --level error -p app"),
  python("ty", "ty check --project app"),
  withFiles(oneFile("ruff", "ruff check", "app/main.py", "level = 1\nprint(level)\n", ["(level)", "(level"]), { "ruff.toml": "" }),
  withFiles(oneFile("biome", "biome lint", "app/main.js", "export const a = 1;\n", ["= 1", "= ;"]), { "biome.json": "{}" }),
  BASH,
  { ...BASH, variant: "no shellcheck", prepare: `echo '${NO_SHELLCHECK}' > ~/.pi/agent/pi-lsp.json` },
  oneFile("json", parsedBy("json; json.load"), "app/a.json", '{"a": 1 }\n', ["1 ", "1,, "]),
  oneFile("yaml", parsedBy("yaml; yaml.safe_load"), "app/a.yaml", "a: [1, 2]\nb: 3\n", ["2]", "2"]),
  oneFile("toml", parsedBy("tomllib; tomllib.load"), "app/a.toml", "a = 1\n", ["= 1", "= = 1"]),
  oneFile("css", "biome lint", "app/a.css", "a {\n  color: red;\n}\n", ["color:", "color"]),
  oneFile("html", "xmllint --noout", "app/a.html", "<html><body><p>a</p></body></html>\n", ["</p>", "</div>"]),
  oneFile("lua", "luac -p", "app/main.lua", "local a = 1\nprint(a)\n", ["(a)", "(a"]),
  {
    server: "php",
    files: {
      "composer.json": "{}",
      "core/lib.php": "<?php\nfunction twice(int $n): int { return $n * 2; }\n",
      "app/main.php": "<?php\nrequire __DIR__ . '/../core/lib.php';\necho twice(2);\n",
    },
    compiler: "php app/main.php",
    checked: "app/main.php",
    change: { path: "core/lib.php", from: "int $n", to: "int $n, int $m" },
  },
  {
    server: "svelte",
    files: {
      "app/package.json": "{}",
      "app/tsconfig.json": '{"compilerOptions": {"strict": true, "module": "preserve", "skipLibCheck": true, "types": []}}',
      "core/lib.ts": "export function twice(n: number): string {\n  return String(n);\n}\n",
      "app/main.ts": "export {};\n",
      "app/App.svelte": '<script lang="ts">\n  import { twice } from "../core/lib";\n</script>\n\n<p>{twice(2)}</p>\n',
    },
    compiler: "svelte-check --workspace app",
    checked: "app/App.svelte",
    change: { path: "core/lib.ts", from: "n: number", to: "n: string" },
  },
];
