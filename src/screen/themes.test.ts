import { readdirSync, readFileSync } from "node:fs";
import { Value } from "typebox/value";
import { expect, test } from "vitest";
import { packagePath } from "../kit/storage/paths.ts";

const read = (path) => JSON.parse(readFileSync(packagePath(path), "utf8"));
const schema = read("node_modules/@earendil-works/pi-coding-agent/schemas/theme.schema.json");

function luminance(hex) {
  const linear = (share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = hex.match(/\w\w/g).map((pair) => linear(Number.parseInt(pair, 16) / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test.each(readdirSync(packagePath("themes")))("%s is valid, and its text has a contrast of 4.5 (WCAG AA)", (file) => {
  const theme = read(`themes/${file}`);
  expect([Value.Check(schema, theme), `${theme.name}.json`]).toEqual([true, file]);
  const colours = { ...theme.colors, page: theme.export.pageBg };
  const texts = Object.keys(theme.colors).filter(
    (role) => !/Bg$|^(border|scrollbar|thinking(?!Text))|Border$|Hr$/.test(role),
  );
  const inTools = texts.filter((role) => /^(tool|syntax|text|muted|dim|accent|error|warning|success)/.test(role));
  const readOn = {
    page: texts,
    toolPendingBg: inTools,
    toolSuccessBg: inTools,
    toolErrorBg: ["toolTitle", "toolOutput", "error", "accent", "muted"],
    userMessageBg: ["userMessageText"],
    customMessageBg: ["customMessageText", "customMessageLabel"],
    selectedBg: ["text", "accent"],
    searchMatchBg: ["searchMatchText"],
  };
  const faint = Object.entries(readOn).flatMap(([background, roles]) =>
    roles.flatMap((role) => {
      const [low, high] = [role, background]
        .map((name) => luminance(theme.vars[colours[name]]) + 0.05)
        .sort((a, b) => a - b);
      return high / low >= 4.5 ? [] : `${role} on ${background}: ${(high / low).toFixed(2)}`;
    }),
  );
  expect(faint).toEqual([]);
});
