// In each of these, `app` calls `core`, and the change is to a signature in `core`.
import type { Project } from "./project.ts";

const crate = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const RUST: Project = {
  server: "rust-analyzer",
  files: {
    "Cargo.toml": '[workspace]\nmembers = ["base", "app"]\nresolver = "2"\n',
    "base/Cargo.toml": crate("base"),
    "base/src/lib.rs": "pub fn twice(text: &String) -> usize {\n    text.len() * 2\n}\n",
    "app/Cargo.toml": `${crate("app")}[dependencies]\nbase = { path = "../base" }\n`,
    "app/src/main.rs": 'fn main() {\n    let a = String::new();\n    base::twice(&a);\n    println!("{a}");\n}\n',
  },
  compiler: "cargo check --offline --target-dir target/compared",
  checked: "app/src/main.rs",
  change: { path: "base/src/lib.rs", from: "&String", to: "&Vec<u8>" },
  symbol: "twice",
};

export const COMPILED_PROJECTS: Project[] = [
  RUST,
  // Only the compiler finds a use after a move.
  {
    ...RUST,
    variant: "borrow",
    change: { path: RUST.checked, from: "base::twice(&a)", to: "drop(a)" },
    symbol: undefined,
  },
  {
    server: "gopls",
    files: {
      "go.work": "go 1.19\n\nuse (\n\t./app\n\t./core\n)\n",
      "core/go.mod": "module example.com/core\n\ngo 1.19\n",
      "core/core.go": "package core\n\nfunc Twice(n int) {}\n",
      "app/go.mod": "module example.com/app\n\ngo 1.19\n",
      "app/main.go": 'package main\n\nimport "example.com/core"\n\nfunc main() { core.Twice(2) }\n',
    },
    compiler: "go vet ./app",
    checked: "app/main.go",
    change: { path: "core/core.go", from: "n int", to: "n string" },
    symbol: "Twice",
  },
  {
    server: "clangd",
    files: {
      "core/compile_flags.txt": "-xc\n",
      "core/core.h": "int twice(int n);\n",
      "app/compile_flags.txt": "-I../core\n",
      "app/main.c": '#include "core.h"\nint main(void) { return twice(2); }\n',
    },
    compiler: "cc -fsyntax-only -Icore app/main.c",
    checked: "app/main.c",
    change: { path: "core/core.h", from: "int n", to: "int n, int m" },
    symbol: "twice",
  },
  {
    server: "jdtls",
    files: {
      // An Eclipse project, because Maven and Gradle would download their plugins.
      ".project":
        "<projectDescription><name>app</name><buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>",
      ".classpath":
        '<classpath><classpathentry kind="src" path="src"/><classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/><classpathentry kind="output" path="bin"/></classpath>',
      "src/core/Lib.java": "package core;\n\npublic class Lib {\n  public static void twice(int n) {}\n}\n",
      "src/app/Main.java": "package app;\n\npublic class Main {\n  void run() {\n    core.Lib.twice(2);\n  }\n}\n",
    },
    compiler: 'javac -d "$TMPDIR" src/core/Lib.java src/app/Main.java',
    checked: "src/app/Main.java",
    change: { path: "src/core/Lib.java", from: "int n", to: "String n" },
    symbol: "twice",
  },
  {
    server: "dart",
    files: {
      "core/pubspec.yaml": "name: core\nenvironment:\n  sdk: ^3.0.0\n",
      "core/lib/core.dart": "void twice(int n) {}\n",
      "app/pubspec.yaml":
        "name: app\npublish_to: none\nenvironment:\n  sdk: ^3.0.0\ndependencies:\n  core:\n    path: ../core\n",
      "app/bin/main.dart": "import 'package:core/core.dart';\n\nvoid main() => twice(2);\n",
    },
    prepare: "dart --disable-analytics && dart pub get --offline -C app",
    compiler: 'dart compile kernel -o "$TMPDIR/main.dill" app/bin/main.dart',
    checked: "app/bin/main.dart",
    change: { path: "core/lib/core.dart", from: "int n", to: "String n" },
    symbol: "twice",
  },
];
