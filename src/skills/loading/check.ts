import { errorMessage, plural } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import { openSkill } from "./catalogue.ts";
import type { Loader } from "./loader.ts";

export function checkSkills({ catalogue }: Loader): Finding {
  try {
    const count = plural(catalogue.all().map(openSkill).length, "skill");
    return { status: "PASS", evidence: `read ${count}` };
  } catch (error) {
    return { status: "WARN", evidence: errorMessage(error), remedy: "Correct or remove the file." };
  }
}
