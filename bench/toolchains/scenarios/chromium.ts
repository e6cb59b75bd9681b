import { IS_ROOT } from "../programs.ts";
import type { Scenario } from "../scenario.ts";

/** As root, Chromium starts only without its own sandbox. */
const HEADLESS = IS_ROOT ? "chromium --headless --no-sandbox" : "chromium --headless";

const chromium: Scenario = {
  name: "chromium",
  needs: ["chromium"],
  files: { "index.html": '<p id="total"></p><script>total.textContent = "sum " + (1 + 2)</script>\n' },
  steps: [
    { run: `${HEADLESS} --dump-dom index.html 2>/dev/null`, shows: /sum 3/ },
    { run: `${HEADLESS} --screenshot=shot.png index.html 2>/dev/null; head -c 4 shot.png; rm shot.png`, shows: /PNG/ },
    {
      run: `${HEADLESS} --print-to-pdf=page.pdf index.html 2>/dev/null; head -c 4 page.pdf; rm page.pdf`,
      shows: /%PDF/,
    },
  ],
};

export default [chromium];
