import { errorMessage, plural } from "../../kit/output/text.ts";
import type { Finding } from "../../kit/owners/checks.ts";
import type { Loader } from "./loader.ts";
import { openSkill } from "./skill.ts";

export function checkSkills({ catalogue, others }: Loader): Finding {
  // Those of other agents' files are in the check of the set-up.
  const own = others?.found.problems.filter(({ isForeign }) => !isForeign) ?? [];
  const problems = own.map(({ path, problem }) => `${path}: ${problem}`);
  const listings = catalogue.all();
  for (const listing of listings) {
    try {
      openSkill(listing);
    } catch (error) {
      problems.push(errorMessage(error));
    }
  }
  if (problems.length === 0) return { status: "PASS", evidence: `read ${plural(listings.length, "skill")}` };
  return { status: "WARN", evidence: problems.join(" "), remedy: "Correct or remove the file." };
}
