import type { Scenario } from "../scenario.ts";
import { COMMITTED, SHOP } from "./shop.ts";

/** No other process, nor another run of the benchmark, has it in its command line. */
const ABSENT_NAME = `shop-worker-${process.pid}`;

const shell: Scenario = {
  name: "shell",
  needs: ["pgrep", "rg"],
  files: SHOP,
  setup: COMMITTED,
  steps: [
    { run: "ls -A", shows: /^[\s\S]*test$/m },
    { run: "rg -n total src", shows: /src\/cart\.js:1/ },
    { run: "find . -name '*.js' -not -path './.git/*' | xargs wc -l", shows: /\d+ total/ },
    { run: "mkdir -p docs && cat > docs/cart.md <<'END'\n# The cart\nEND" },
    { run: "cp -r docs site && mv site/cart.md site/index.md && rm -r docs" },
    { run: 'scratch=$(mktemp -d) && tar -czf "$scratch/src.tgz" src && tar -tzf "$scratch/src.tgz"', shows: /cart/ },
    { run: `pgrep -f ${ABSENT_NAME}`, exits: 1 },
    { run: "mkdir -p ~/.config/shop" },
    { run: "echo 'currency = \"EUR\"' > ~/.config/shop/config.toml" },
  ],
};

export default [shell];
