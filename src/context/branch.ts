import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

export type Session = ExtensionContext["sessionManager"];

export interface Fold {
  add(entry: SessionEntry): void;
}

/** State that is folded from the branch. Each entry is read once, until `/tree` moves to another branch. */
export class BranchFollower<State extends Fold> {
  readonly #create: () => State;
  #state: State;
  #leafId: string | null = null;

  constructor(create: () => State) {
    this.#create = create;
    this.#state = create();
  }

  read(session: Session): State {
    const unread: SessionEntry[] = [];
    let id = session.getLeafId();
    while (id !== null && id !== this.#leafId) {
      const entry = session.getEntry(id);
      if (entry) unread.push(entry);
      id = entry?.parentId ?? null;
    }
    if (id !== this.#leafId) this.#state = this.#create();
    for (const entry of unread.reverse()) this.#state.add(entry);
    this.#leafId = session.getLeafId();
    return this.#state;
  }
}
