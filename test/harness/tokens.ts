import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { Home, type HomeOptions } from "./home.ts";
import type { ModelRequest } from "./model.ts";

/** o200k tokens in a request's messages and in its tool declarations as sent. */
export function requestTokens(request: ModelRequest, home: Home): number {
  return countTokens(request.text.replaceAll(home.root, "")) + countTokens(JSON.stringify(request.body.tools));
}

export async function firstRequestTokens(options: HomeOptions = {}): Promise<number> {
  const home = await Home.create(options);
  try {
    const { stderr } = await home.print("Hello");
    const [request] = home.model.requests;
    if (!request) throw new Error(`Pi sent no request. ${stderr}`);
    return requestTokens(request, home);
  } finally {
    await home.dispose();
  }
}
