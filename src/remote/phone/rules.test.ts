import { expect, test } from "vitest";
import { configuredAddress } from "./address.ts";
import { originsFor } from "./hosts.ts";
import { Device, Pairing } from "./pairing.ts";

test.each([
  ["127.0.0.1:55555", undefined, ["http://127.0.0.1:55555"]],
  ["LocalHost:80", undefined, ["http://localhost:80"]],
  ["[::1]:9", "https://pi.example.com", ["http://[::1]:9", "https://pi.example.com"]],
  ["box.tail1.ts.net", undefined, ["https://box.tail1.ts.net"]],
  ["box.tail1.ts.net:8443", undefined, ["https://box.tail1.ts.net:8443"]],
  ["pi.example.com:443", "https://pi.example.com", ["https://pi.example.com"]],
  ["pi.example.com", undefined, []],
  ["box.ts.net.example.com", undefined, []],
  ["carts.net", undefined, []],
  ["localhost.example.com", undefined, []],
  [undefined, undefined, []],
])("the host %s with the proxy %s belongs to %j", (host, proxy, origins) => {
  expect(originsFor(host, proxy)).toEqual(origins);
});

test("the variables come before the settings, and a bad one is named", () => {
  const settings = { port: 1, origin: "https://a.example.com/" };
  expect(configuredAddress(settings, {})).toEqual({ port: 1, origin: "https://a.example.com" });
  expect(configuredAddress(settings, { PI_TUNNEL_PORT: " 2 ", PI_TUNNEL_ORIGIN: "HTTPS://B.example.com" })).toEqual({
    port: 2,
    origin: "https://b.example.com",
  });
  expect(() => configuredAddress(settings, { PI_TUNNEL_PORT: "70000" })).toThrow("PI_TUNNEL_PORT");
  expect(() => configuredAddress(settings, { PI_TUNNEL_ORIGIN: "http://b.example.com" })).toThrow("PI_TUNNEL_ORIGIN");
  expect(() => configuredAddress({ port: 1, origin: "https://a.example.com/pi" }, {})).toThrow("tunnel.origin");
});

test("a code works once, for five minutes, and until it is replaced", () => {
  const pairing = new Pairing();
  const code = pairing.newCode(0);
  expect(pairing.deviceFor(pairing.redeem(`${code.slice(0, 3)} ${code.slice(3)}`, 299_999))).toBeDefined();
  expect(() => pairing.redeem(code, 299_999)).toThrow("wrong or has expired");
  expect(() => pairing.redeem(pairing.newCode(0), 300_000)).toThrow("wrong or has expired");
  expect(pairing.deviceFor("another token")).toBeUndefined();
});

test("five misses void a code, and ten tries fill a minute", () => {
  const pairing = new Pairing();
  const miss = (times) => {
    for (let count = 0; count < times; count++) expect(() => pairing.redeem("x", 0)).toThrow("wrong");
  };
  const voided = pairing.newCode(0);
  miss(5);
  expect(() => pairing.redeem(voided, 0)).toThrow("wrong");
  const code = pairing.newCode(0);
  miss(4);
  expect(() => pairing.redeem(code, 59_999)).toThrow("Too many tries");
  expect(pairing.redeem(code, 60_000)).toHaveLength(43);
});

test("the number of devices is bounded", () => {
  const pairing = new Pairing();
  const pairAt = (minute) => pairing.redeem(pairing.newCode(minute * 60_000), minute * 60_000);
  for (let minute = 0; minute < 32; minute++) pairAt(minute);
  expect(() => pairAt(32)).toThrow("32 devices");
});

test("a device remembers its last 256 keys", () => {
  const device = new Device();
  const done = [];
  const send = (number) => device.once(`key-0000${number}`, "same", () => done.push(number));
  for (let number = 0; number <= 256; number++) send(number);
  send(1);
  send(0);
  expect(done.slice(256)).toEqual([256, 0]);
});
