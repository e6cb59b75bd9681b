// Where git's helpers in the sandbox ask Pi for something. Any sandboxed program can, so nothing here is believed.
import type { Duplex } from "node:stream";
import { Type } from "typebox";
import { Value } from "typebox/value";
import { errorMessage } from "../../../kit/output/text.ts";
import { checkOut } from "./checkout.ts";
import { saveConfig } from "./config.ts";
import { hooksWant } from "./hooks.ts";
import { connectBySsh, sign } from "./logins.ts";
import { FRAME, frame, framesOf, type Request } from "./protocol.ts";
import { Refused, type Visit, type Visitor } from "./visit.ts";

const text = Type.String();
const texts = Type.Array(text);
const REQUEST = Type.Union([
  Type.Object({ action: Type.Literal("config"), folder: text, changes: Type.Array(Type.Tuple([text, texts])) }),
  Type.Object({ action: Type.Literal("hooks") }),
  Type.Object({ action: Type.Literal("ssh"), args: texts }),
  Type.Object({ action: Type.Literal("sign"), format: Type.Enum(["ssh", "openpgp"]), key: text }),
  Type.Object({ action: Type.Literal("checkout"), argv: texts, cwd: text, env: Type.Record(text, text), paths: texts }),
]);

export async function serveDesk(client: Duplex, visitor: Visitor): Promise<void> {
  client.write("HTTP/1.1 200 Connected\r\n\r\n");
  const frames = framesOf(client);
  let code = 1;
  try {
    const first = await frames.next();
    const request: unknown = first.done ? undefined : JSON.parse(first.value.payload.toString());
    if (!Value.Check(REQUEST, request)) throw new Error("it is not understood");
    code = await serve(request, { ...visitor, client, frames });
  } catch (error) {
    const reason = error instanceof Refused ? error.message : `A request of git's failed: ${errorMessage(error)}.`;
    if (!(error instanceof Refused)) visitor.asking.note(reason);
    client.write(frame(FRAME.error, `pi-rig sandbox: ${reason}\n`));
  }
  client.end(frame(FRAME.exit, `${code}`));
}

async function serve(request: Request, visit: Visit): Promise<number> {
  switch (request.action) {
    case "config":
      await saveConfig(request.folder, request.changes, visit);
      return 0;
    case "hooks": {
      const { asking } = visit;
      if (!asking.hasRaised("hooks")) asking.unmet.push({ ...hooksWant(`hooks ${asking.command}`), isSilent: true });
      throw new Refused("git's hooks are read-only here, so they were not installed.");
    }
    case "ssh":
      return connectBySsh(request.args, visit);
    case "sign":
      return sign(request.format, request.key, visit);
    case "checkout":
      return checkOut(request, visit);
  }
}
