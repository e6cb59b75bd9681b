import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { Home, type HomeOptions } from "./home.ts";

/** o200k tokens in the first request: its messages' text and its tool declarations as sent. */
export async function firstRequestTokens(options: HomeOptions = {}): Promise<number> {
  const home = await Home.create(options);
  try {
    const { stderr } = await home.print("Hello");
    const [request] = home.model.requests;
    if (!request) throw new Error(`Pi sent no request. ${stderr}`);
    return countTokens(request.text.replaceAll(home.root, "")) + countTokens(JSON.stringify(request.body.tools));
  } finally {
    await home.dispose();
  }
}
