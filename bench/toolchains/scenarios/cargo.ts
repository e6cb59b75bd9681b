import type { Scenario } from "../scenario.ts";
import { COMMITTED } from "./shop.ts";

const MAIN = `fn main() { println!("total {}", shop_money::format(150)); }

#[test]
fn formats() { assert_eq!(shop_money::format(5), "0.05"); }
`;

const cargo: Scenario = {
  name: "cargo",
  needs: ["cargo", "cc"],
  files: {
    ".gitignore": "target\n",
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/main.rs": MAIN,
  },
  // As rustup leaves it.
  setup: ["mkdir -p ~/.cargo/bin", ...COMMITTED],
  steps: [
    { run: "cargo add shop-money" },
    { run: "cargo build" },
    { run: "cargo test", shows: /test result: ok\. 1 passed/ },
    { run: "cargo run -q", shows: /total 1\.50/ },
    { run: "cargo tree", shows: /shop-money v\S+/ },
    { run: "cargo update" },
    { run: "cargo clean" },
    { run: "cargo new --lib --vcs none crates/tax" },
  ],
};

export default [cargo];
