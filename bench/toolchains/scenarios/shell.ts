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

const files: Scenario = {
  name: "files",
  needs: ["patch", "perl"],
  files: { ...SHOP, "prices.csv": "pen,150\ncup,300\npen,150\n" },
  setup: COMMITTED,
  steps: [
    { run: "sed -n '1,3p' test/cart.test.js", shows: /import \{ total/ },
    { run: "awk -F, '{ sum += $2 } END { print sum }' prices.csv", shows: /^600$/m },
    { run: "sort -u prices.csv -o prices.csv" },
    { run: "find . -type d -not -path './.git*' | sort", shows: /^[\s\S]*test$/m },
    { run: "grep -rl total src test | xargs perl -pi -e 's/total/sumOf/g'" },
    { run: "git diff > rename.patch && patch -R -p1 < rename.patch" },
    { run: "diff -u README.md package.json", exits: 1 },
    { run: "printf '#!/bin/sh\\necho built\\n' > build.sh && chmod +x build.sh && ./build.sh", shows: /built/ },
    { run: "ln -s src lib && ln README.md READ.md" },
    { run: "gzip -nk prices.csv && sha256sum prices.csv.gz", shows: /^\w{64}/m },
    { run: 'for file in src/*.js; do node --check "$file"; done' },
    { run: "cp README.md /tmp/shop-$$.md && mv /tmp/shop-$$.md NOTES.md" },
    { run: "timeout 0.2 sleep 5", exits: 124 },
    { run: "bash -lc 'git status --short | wc -l'", shows: /^\d+$/m },
  ],
};

export default [shell, files];
