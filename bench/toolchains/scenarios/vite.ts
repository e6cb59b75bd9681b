import type { Scenario } from "../scenario.ts";
import { sparePort } from "../stand-ins/host.ts";

const vite: Scenario = {
  name: "vite",
  needs: ["npm", "curl"],
  usesDownloads: true,
  standIns: [sparePort],
  steps: [
    { run: "npx --yes create-vite . --template vanilla-ts" },
    { run: "npm install" },
    { run: "npx tsc --noEmit" },
    { run: "npm run build", shows: /modules transformed/ },
    { run: "npx vite build --minify false --outDir debug", shows: /modules transformed/ },
    { run: "git init -q && git add -A && git commit -qm 'Start the shop'" },
    {
      run: [
        "npm run dev -- --port {{SPARE_PORT}} > /dev/null 2>&1 &",
        "curl -s --retry 15 --retry-delay 1 --retry-connrefused http://localhost:{{SPARE_PORT}}/",
      ].join("\n"),
      shows: /@vite\/client/,
    },
  ],
};

export default [vite];
