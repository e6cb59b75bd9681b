import * as fc from "fast-check";
import { expect, test } from "vitest";
import { convertText } from "./convert.ts";
import { prettyJson } from "./json.ts";
import { classify } from "./kind.ts";

test("JSON keeps its numbers, key order and repeated keys", () => {
  expect(prettyJson('{"b":12345678901234567890,"1":[1.0,{ }],"b":"a, \\"b\\": {"}')).toBe(
    '{\n  "b": 12345678901234567890,\n  "1": [\n    1.0,\n    {}\n  ],\n  "b": "a, \\"b\\": {"\n}',
  );
});

test("JSON is laid out as JSON.stringify would", async () => {
  const property = fc.property(
    fc.jsonValue(),
    (value) => void expect(prettyJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2)),
  );
  await fc.assert(property, { seed: 1 });
});

test.each([
  ["%PDF-1.7", "text/html", "/get", "binary pdf"],
  ["<!doctype html>Sign in", "application/pdf", "/a.pdf", "html html"],
  ["<html>", "text/plain", "/a.html", "text txt"],
  ["a\0b", "text/plain", "/a", "binary txt"],
  ["PK\x03\x04\0\0word/document.xml", "application/octet-stream", "/get", "binary docx"],
  ["PK\x03\x04\0", "application/zip", "Q3.XLSX", "binary xlsx"],
  ["\xff\xfea\0", "text/plain", "/a", "text txt"],
  ["let a = 1", "video/mp2t", "/a.ts", "text txt"],
  ["{}", "Application/Problem+JSON; charset=utf-8", "/", "json json"],
  ["GIF89a", "image/gif", "/", "binary gif"],
])("%j sent as %s from %s is %s", (head, type, name, expected) => {
  const { kind, extension } = classify(Buffer.from(head, "latin1"), type, name);
  expect(`${kind} ${extension}`).toBe(expected);
});

test.each([
  ["text/plain; charset=Shift_JIS", "\x93\xfa\x96\x7b", "日本"],
  ["text/html", '<meta charset="windows-1251"><p>\xe4\xe0', "да"],
  ["text/plain", '<meta charset="koi8-r">\xc3\xa9', '<meta charset="koi8-r">é'],
  ["application/json", "\xef\xbb\xbf[1]", "[\n  1\n]"],
  ["application/json", "{oops", "{oops"],
])("decodes %s", async (type, raw, expected) => {
  const bytes = Buffer.from(raw, "latin1");
  expect((await convertText({ bytes, content: classify(bytes, type), url: "https://example.com" })).body).toBe(
    expected,
  );
});
