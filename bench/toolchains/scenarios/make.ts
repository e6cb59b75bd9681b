import type { Scenario } from "../scenario.ts";
import { COMMITTED } from "./shop.ts";

const MAKEFILE = `shop: main.o total.o
\t$(CC) -o $@ $^
check: shop
\t./shop
clean:
\trm -f shop *.o
`;

const make: Scenario = {
  name: "make",
  needs: ["make", "cc"],
  files: {
    Makefile: MAKEFILE,
    "main.c": '#include <stdio.h>\nint total(void);\nint main(void) { printf("total %d\\n", total()); }\n',
    "total.c": "int total(void) { return 3; }\n",
  },
  setup: COMMITTED,
  steps: [
    { run: "make -j2" },
    { run: "make check", shows: /total 3/ },
    { run: "touch total.c && make -n", shows: /-c -o total\.o/ },
    { run: "ar rcsD libshop.a total.o" },
    { run: "make clean" },
  ],
};

export default [make];
