// Names for the things in a repository, which can stand among paths and be taken for none.

export function isGitName(name: string): boolean {
  return name.includes("\0");
}

/** Whether it is a branch or a tag. */
export function isRefName(name: string): boolean {
  return name.includes("\0ref refs/");
}

/** Where git keeps the thing, unless it is a packed ref. */
export function fileOfGitName(name: string): string {
  return name.replace(/\0(ref )?/, "/");
}

export function gitName(folder: string, thing: string): string {
  return `${folder}\0${thing}`;
}
