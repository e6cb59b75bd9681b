import type { Scenario } from "../scenario.ts";
import { COMMITTED } from "./shop.ts";

const TEST = `import unittest
from shop_money import format_cents

class Prices(unittest.TestCase):
    def test_format(self):
        self.assertEqual(format_cents(150), "1.50")
`;

const python: Scenario = {
  name: "python",
  needs: ["python3"],
  files: { ".gitignore": ".venv\n__pycache__\n", "requirements.txt": "shop-money\n", "test_prices.py": TEST },
  setup: COMMITTED,
  steps: [
    { run: "python3 -m venv .venv" },
    { run: "source .venv/bin/activate && pip install -r requirements.txt" },
    { run: ".venv/bin/python -m unittest", shows: /^OK$/m },
    { run: ".venv/bin/pip freeze > requirements.lock" },
    { run: ".venv/bin/python -m compileall -q test_prices.py" },
    { run: "python3 -c 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))'", shows: /\[1, 2\]/ },
    {
      run: 'python3 -c \'import sqlite3; print(sqlite3.connect("shop.db").execute("pragma journal_mode=wal").fetchone())\'',
      shows: /wal/,
    },
    { run: ".venv/bin/pip uninstall -y shop-money" },
    { run: "python3 - <<'END'\nimport json\njson.dump({'pen': 150}, open('prices.json', 'w'))\nEND" },
  ],
};

export default [python];
