// `/skill:name` and `/name` in a prompt.
import type { UserMessage } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorMessage, textOf } from "../../kit/output/text.ts";
import { readPrompt } from "../../kit/storage/paths.ts";
import { say } from "../../kit/ui/say.ts";
import { END, findWhole, markersIn } from "./blocks.ts";
import type { Loader } from "./loader.ts";
import { type Listing, openReadable, openSkill } from "./skill.ts";

const MENTION = /(?<!\S)\/skill:((?:[\w.-]+:)*[\w.-]*\w)/g;

export async function expandMentions(
  loader: Loader,
  message: UserMessage,
  ctx: ExtensionContext,
): Promise<{ message: UserMessage } | undefined> {
  const { typed, opening } = withoutBlocks(loader, textOf(message.content));
  const opened = openReadable(opening.map((name) => loader.catalogue.find(name)));
  const skills = new Map(opened.map((skill) => [skill.name, skill]));
  const text = typed.replace(MENTION, (mention, name: string, at: number) => {
    try {
      const skill = openSkill(loader.catalogue.find(name) ?? unknown(name));
      skills.set(skill.name, skill);
      return at === 0 ? "" : skill.name;
    } catch (error) {
      say(ctx, errorMessage(error), "warning");
      return mention;
    }
  });
  if (skills.size === 0) return undefined;
  const blocks = await loader.deliver([...skills.values()], ctx);
  // Pi has drawn the prompt already, with at most the one skill that it expanded itself.
  if (ctx.hasUI && skills.size > opened.length) say(ctx, `Skills: ${[...skills.keys()].join(", ")}`);
  return withText(message, `${blocks}\n\n${text.trim()}`.trim());
}

/** `/name arguments`, for another agent's command or skill. */
export async function expandCommand(
  loader: Loader,
  message: UserMessage,
  ctx: ExtensionContext,
): Promise<{ message: UserMessage } | undefined> {
  const typed = textOf(message.content);
  const { listing, args } = loader.others?.commands.opening(typed) ?? {};
  if (!listing) return undefined;
  try {
    const text = await loader.deliver([openSkill(listing)], ctx, { args });
    // Pi folds a skill's block, and shows what follows it.
    return withText(message, text.endsWith(END) ? `${text}\n\n${typed}` : text);
  } catch (error) {
    say(ctx, errorMessage(error), "error");
    return withText(message, readPrompt("skills/command-failed", { typed, why: errorMessage(error) }));
  }
}

function withText(message: UserMessage, text: string): { message: UserMessage } {
  const images = typeof message.content === "string" ? [] : message.content.filter(({ type }) => type !== "text");
  return { message: { ...message, content: [{ type: "text", text }, ...images] } };
}

function unknown(name: string): Listing {
  throw new Error(`There is no skill "${name}". /skills lists them.`);
}

/**
 * Pi expands a skill that opens the prompt, with no regard for what is in context, and a prompt taken
 * back from the history carries its blocks. Both become mentions again.
 */
function withoutBlocks({ catalogue }: Loader, prompt: string): { typed: string; opening: string[] } {
  const opening: string[] = [];
  let rest = prompt.trimStart();
  while (rest.startsWith("<skill ")) {
    const [marker] = markersIn([rest]);
    const [skill] = openReadable([marker && catalogue.at(marker.path)]);
    const inner = (skill && findWhole(skill, rest)) ?? "";
    const end = rest.indexOf(END, rest.indexOf(inner) + inner.length);
    if (!skill || end < 0) break;
    if (marker?.wasNamed) opening.push(skill.name);
    rest = rest.slice(end + END.length).trimStart();
  }
  return { typed: rest, opening };
}
