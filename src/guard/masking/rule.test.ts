import * as fc from "fast-check";
import { expect, test } from "vitest";
import { secretsInFile } from "./formats.ts";
import { Replacer } from "./replacer.ts";
import { maskedStream } from "./stream.ts";

const TOKEN = "Zq81mVx0Lp42RtYw77Kd93Hs";
const valuesIn = (name, text) => [...new Set(secretsInFile(name, text).map(({ value }) => value))];

test.for([
  "PORT=3000",
  "NODE_ENV=development",
  "DEBUG=true",
  "API_URL=http://localhost:3000/api/v1",
  "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development",
  "DATABASE_URL=postgres://app:$DB_PASSWORD@db/shop",
  "DB_PASSWORD=password",
  "API_KEY=ANTHROPIC_API_KEY",
  "export API_KEY=$(security find-generic-password -w)",
  "LOGIN=http://localhost:3000?email=ann@example.com",
  "DB_PASSWORD=shop_dev",
  "JWT_SECRET=abc123",
  "API_KEY=<your key goes here>",
  "API_KEY=xxxxxxxxxxxxxxxxxxxx",
  "AUTH_DOMAIN=shop-4711.firebaseapp.com",
  "AUTH_SERVER=https://login.example.com/oauth2",
  "TOKEN_LIFETIME=86400000",
  "TLS_KEY=./certs/server-2024.key",
  "GOOGLE_APPLICATION_CREDENTIALS=/home/ann/keys/shop.json",
  `NEXT_PUBLIC_MAPS_KEY=${TOKEN}`,
  `OAUTH_CLIENT_ID=${TOKEN}`,
  "APP_TITLE=The Shop of 1000 Things",
  "CDN=https://d111111abcdef8d111111abcdef8.cloudfront.net/assets",
])("%s is ordinary", (line) => {
  expect(valuesIn(".env", line)).toEqual([]);
});

test.for([
  [".env", "A_KEY=s3cr3t-one\r\nexport B_KEY='s3cr3t two' # why\r\n", ["s3cr3t-one", "s3cr3t two"]],
  [".env", "# OLD_TOKEN=s3cr3t-old\nA_KEY=s3cr3t-one\nA_KEY=s3cr3t-two", ["s3cr3t-old", "s3cr3t-one", "s3cr3t-two"]],
  [".env", "DB_PASS=abc#Defg1234", ["abc#Defg1234"]],
  [".env", "DATABASE_URL=postgres://app:p%40ss-w0rd@db/shop", ["p%40ss-w0rd", "p@ss-w0rd"]],
  [".env", 'DB="Server=db;User Id=app;Password=s3cr3t-one;"', ["s3cr3t-one"]],
  [".env", `STRIPE=sk_live_${TOKEN}`, [`sk_live_${TOKEN}`]],
  [".env", `HOOK_URL=https://hooks.example.com/services/T01/${TOKEN}`, [TOKEN]],
  [".env", `SIGNER="-----BEGIN PRIVATE KEY-----\n${TOKEN}\n-----END PRIVATE KEY-----"`, [TOKEN]],
  ["a.pem", `-----BEGIN EC PRIVATE KEY-----\r\n${TOKEN}\r\n-----END EC PRIVATE KEY-----`, [TOKEN]],
  ["a.pem", `-----BEGIN CERTIFICATE-----\n${TOKEN}\n-----END CERTIFICATE-----`, []],
  ["master.key", `${TOKEN}\n`, [TOKEN]],
  ["credentials.json", '{"web":{"clientSecret":"s3cr3t-one","project_id":"shop-4711"}}', ["s3cr3t-one"]],
  [".npmrc", "registry=https://r.example/\n//r.example:8080/npm/:_authToken=s3cr3t-one", ["s3cr3t-one"]],
  [".pypirc", "[pypi]\nusername = __token__\npassword = pypi-s3cr3t", ["pypi-s3cr3t"]],
  [".netrc", "machine r.example login ann password s3cr3t-one", ["s3cr3t-one"]],
  [".pgpass", "db:5432:*:app:s3cr3t-one", ["s3cr3t-one"]],
  ["credentials.toml", '[registry]\ntoken = "s3cr3t-one"', ["s3cr3t-one"]],
  ["hosts.yml", "github.com:\n    user: ann\n    oauth_token: gho_s3cr3t", ["gho_s3cr3t"]],
  [".git-credentials", "https://ann:s3cr3t-one@r.example\n", ["s3cr3t-one"]],
])("%s with %j", ([name, text, values]) => {
  expect(valuesIn(name, text).sort()).toEqual(values.toSorted());
});

test("a stream is masked as the whole text is, wherever it is cut", async () => {
  const values = ["abababab", "abababab-longer", "pässwörd€1", "-longer-still"];
  const replacer = new Replacer(values.map((value, index) => ({ name: `N${index}`, value })));
  const whole = new RegExp(values.toSorted((a, b) => b.length - a.length).join("|"), "g");
  const pieces = fc.array(fc.constantFrom(...values, "ab", "a", "\n", "-", "-still", "päss", "€"), { maxLength: 12 });
  const property = fc.property(pieces, fc.integer({ min: 1, max: 20 }), (parts, size) => {
    const text = parts.join("");
    const bytes = Buffer.from(text);
    const stream = maskedStream(() => replacer);
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(stream.write(bytes.subarray(at, at + size)));
    const expected = text.replace(whole, (value) => `[masked: N${values.indexOf(value)}]`);
    expect(Buffer.concat([...chunks, stream.end()]).toString()).toBe(expected);
    expect(replacer.inText(text)).toBe(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
