import { extname } from "node:path";

/** How to run one language server, and for which files. */
export interface Route {
  name: string;
  command: string[];
  /** With the dot, in lower case. */
  extensions: string[];
  /** Files that mark a project's folder. */
  rootMarkers: string[];
  install?: string;
  /** Of the routes in a group, only the first that is installed runs. */
  group?: string;
  /** A linter, which runs only in a project that has one of its markers. */
  needsMarker?: boolean;
  /** For a data format: a check of a folder passes over its files if the server is missing. */
  isOptional?: boolean;
  env?: Record<string, string>;
  initialization?: unknown;
  skipDirectories?: string[];
  /** How long pushed diagnostics must stay unchanged to count as complete. */
  diagnosticsSettleMs?: number;
}

function route(name: string, command: string, extensions: string, markers: string, install: string): Route {
  const list = (words: string): string[] => words.split(" ").filter(Boolean);
  return { name, command: list(command), extensions: list(extensions), rootMarkers: list(markers), install };
}

const npm = (packages: string): string => `npm install -g ${packages}`;
const SCRIPTS = ".ts .tsx .mts .cts .js .jsx .mjs .cjs";
const NODE_ROOTS = "tsconfig.json jsconfig.json package.json";
const PYTHON_ROOTS = "pyproject.toml pyrightconfig.json setup.py setup.cfg requirements.txt Pipfile .venv";
const JVM_ROOTS = "settings.gradle settings.gradle.kts pom.xml build.gradle build.gradle.kts";
const VSCODE_SERVERS = npm("vscode-langservers-extracted");

// biome-ignore format: a table
export const DEFAULT_ROUTES: Route[] = [
  route("typescript", "typescript-language-server --stdio", SCRIPTS, NODE_ROOTS, npm("typescript-language-server typescript@5")),
  { ...route("biome", "biome lsp-proxy", `${SCRIPTS} .json .jsonc .css`, "biome.json biome.jsonc", "npm install -D @biomejs/biome"), needsMarker: true },
  { ...route("pyright", "pyright-langserver --stdio", ".py .pyi", PYTHON_ROOTS, npm("pyright")), group: "python" },
  { ...route("basedpyright", "basedpyright-langserver --stdio", ".py .pyi", PYTHON_ROOTS, "pipx install basedpyright"), group: "python" },
  { ...route("ty", "ty server", ".py .pyi", PYTHON_ROOTS, "uv tool install ty"), group: "python" },
  { ...route("ruff", "ruff server", ".py .pyi", "ruff.toml .ruff.toml pyproject.toml", "uv tool install ruff"), needsMarker: true },
  { ...route("clangd", "clangd", ".c .h .cc .cpp .cxx .hh .hpp .hxx .m .mm", "compile_commands.json compile_flags.txt .clangd", "apt install clangd, or brew install llvm"), diagnosticsSettleMs: 0 },
  route("gopls", "gopls", ".go", "go.work go.mod", "go install golang.org/x/tools/gopls@latest"),
  route("rust-analyzer", "rust-analyzer", ".rs", "Cargo.lock Cargo.toml", "rustup component add rust-analyzer"),
  route("jdtls", "jdtls", ".java", JVM_ROOTS, "brew install jdtls"),
  route("kotlin", "kotlin-lsp --stdio", ".kt .kts", JVM_ROOTS, "brew install JetBrains/utils/kotlin-lsp"),
  route("bash", "bash-language-server start", ".sh .bash", "", npm("bash-language-server")),
  { ...route("yaml", "yaml-language-server --stdio", ".yaml .yml", "", npm("yaml-language-server")), isOptional: true },
  route("terraform", "terraform-ls serve", ".tf .tfvars", ".terraform .terraform.lock.hcl", "brew install hashicorp/tap/terraform-ls"),
  route("css", "vscode-css-language-server --stdio", ".css .scss .less", "package.json", VSCODE_SERVERS),
  route("html", "vscode-html-language-server --stdio", ".html", "package.json", VSCODE_SERVERS),
  { ...route("json", "vscode-json-language-server --stdio", ".json .jsonc", "", VSCODE_SERVERS), isOptional: true },
  route("svelte", "svelteserver --stdio", ".svelte", "package.json", npm("svelte-language-server")),
  route("dart", "dart language-server", ".dart", "pubspec.yaml", "install the Dart or Flutter SDK"),
  route("lua", "lua-language-server", ".lua", ".luarc.json", "brew install lua-language-server"),
  route("ruby", "ruby-lsp", ".rb", "Gemfile", "gem install ruby-lsp"),
  route("php", "intelephense --stdio", ".php", "composer.json", npm("intelephense")),
  route("csharp", "csharp-ls", ".cs", "global.json", "dotnet tool install --global csharp-ls"),
  route("swift", "sourcekit-lsp", ".swift", "Package.swift", "install the Swift toolchain"),
  route("zig", "zls", ".zig", "build.zig", "brew install zls"),
  route("haskell", "haskell-language-server-wrapper --lsp", ".hs", "cabal.project stack.yaml", "ghcup install hls"),
  route("ocaml", "ocamllsp", ".ml .mli", "dune-project", "opam install ocaml-lsp-server"),
  { ...route("toml", "taplo lsp stdio", ".toml", "", "cargo install taplo-cli --features lsp"), isOptional: true },
];

// biome-ignore format: a table
const LANGUAGES: Record<string, string> = {
  typescript: "ts mts cts", typescriptreact: "tsx", javascript: "js mjs cjs", javascriptreact: "jsx", python: "py pyi",
  c: "c h", cpp: "cc cpp cxx hh hpp hxx", "objective-c": "m", "objective-cpp": "mm", rust: "rs", kotlin: "kt kts",
  shellscript: "sh bash", yaml: "yml", terraform: "tf", "terraform-vars": "tfvars", ruby: "rb", csharp: "cs",
  haskell: "hs", ocaml: "ml mli", markdown: "md",
};

const JSON_WITH_COMMENTS = /[\\/](([jt]sconfig[^\\/]*|\.?devcontainer|\.eslintrc|\.babelrc)|\.vscode[\\/].*)\.json$/;

/** The protocol's name for a file's language; for most, the extension itself. */
export function languageId(path: string): string {
  if (JSON_WITH_COMMENTS.test(path)) return "jsonc";
  const bare = extname(path).slice(1).toLowerCase();
  return Object.entries(LANGUAGES).find(([, extensions]) => extensions.split(" ").includes(bare))?.[0] ?? bare;
}
