// The package indexes of Python, Rust and Go, with one small package each.
import { createHash } from "node:crypto";
import { json, lazyTarball, type Site, zip } from "./site.ts";

const WHEEL_NAME = "shop_money-1.0.0-py3-none-any.whl";
const WHEEL = zip({
  "shop_money.py": 'def format_cents(cents):\n    return f"{cents / 100:.2f}"\n',
  "shop_money-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: shop-money\nVersion: 1.0.0\n",
  "shop_money-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  "shop_money-1.0.0.dist-info/RECORD": "",
});

export const pythonIndex: Site = ({ url }) => {
  if (url.pathname === `/packages/${WHEEL_NAME}`) return { body: WHEEL };
  if (url.pathname !== "/simple/shop-money/") return undefined;
  const link = `<a href="https://files.pythonhosted.org/packages/${WHEEL_NAME}">${WHEEL_NAME}</a>`;
  return { headers: { "content-type": "text/html" }, body: `<!DOCTYPE html>${link}` };
};

const crate = lazyTarball("shop-money-1.0.0", {
  "Cargo.toml": '[package]\nname = "shop-money"\nversion = "1.0.0"\nedition = "2021"\n',
  "src/lib.rs": 'pub fn format(cents: u32) -> String { format!("{}.{:02}", cents / 100, cents % 100) }\n',
});

export const crates: Site = ({ url }) => {
  if (url.pathname === "/config.json") return json({ dl: "https://static.crates.io/crates" });
  if (url.pathname === "/crates/shop-money/1.0.0/download") return { body: crate() };
  if (url.pathname !== "/sh/op/shop-money") return undefined;
  const cksum = createHash("sha256").update(crate()).digest("hex");
  return json({ name: "shop-money", vers: "1.0.0", deps: [], features: {}, cksum, yanked: false });
};

const GO_MODULE = "example.com/money";
const GO_MOD = `module ${GO_MODULE}\n\ngo 1.19\n`;
const GO_FILES: Record<string, string | Uint8Array> = {
  list: "v1.0.0\n",
  "v1.0.0.info": JSON.stringify({ Version: "v1.0.0" }),
  "v1.0.0.mod": GO_MOD,
  "v1.0.0.zip": zip({
    [`${GO_MODULE}@v1.0.0/go.mod`]: GO_MOD,
    [`${GO_MODULE}@v1.0.0/money.go`]: "package money\n\nfunc Whole(cents int) int { return cents / 100 }\n",
  }),
};

export const goModules: Site = ({ url }) => {
  const body = GO_FILES[url.pathname.replace(`/${GO_MODULE}/@v/`, "")];
  return body ? { body } : undefined;
};
