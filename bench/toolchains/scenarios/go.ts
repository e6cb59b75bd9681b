import type { Scenario } from "../scenario.ts";
import { COMMITTED } from "./shop.ts";

const MAIN = 'package main\nimport "example.com/money"\nfunc main() { println("total", money.Whole(300)) }\n';
const TEST = 'package main\n\nimport "testing"\n\nfunc TestMainRuns(t *testing.T) { main() }\n';

const go: Scenario = {
  name: "go",
  needs: ["go", "gofmt"],
  // No checksum database knows the made-up module, and a read-only module cache could not be removed.
  env: { GOSUMDB: "off", GOFLAGS: "-modcacherw" },
  files: { ".gitignore": "shop\n", "go.mod": "module shop\n\ngo 1.19\n", "main.go": MAIN, "main_test.go": TEST },
  setup: COMMITTED,
  steps: [
    { run: "go mod tidy" },
    { run: "gofmt -w ." },
    { run: "go build -o shop . && ./shop", shows: /total 3/ },
    { run: "go test ./...", shows: /^ok\s+shop/m },
    { run: "go vet ./..." },
    { run: "go run .", shows: /total 3/ },
    { run: "go list -m all", shows: /example\.com\/money \S+/ },
    { run: "go mod vendor" },
    { run: "go test -cover ./...", shows: /coverage: \S+/ },
  ],
};

export default [go];
