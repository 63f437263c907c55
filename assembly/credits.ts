import type { ModuleContext } from "../peer/module.ts";

const ID = "builders";

/** The names of those who have done some of the work. They are kept in the room, so that it outlasts their visit. */
export class Credits {
  isOwnGiven = false;

  constructor(private readonly context: Pick<ModuleContext, "room" | "session">) {}

  get names(): string[] {
    return (this.context.room.entity(ID)?.keys() ?? []).sort();
  }

  /** Past the limit for an entity's properties it is refused, and the team is then large enough to be counted. */
  giveOwn(): void {
    if (this.isOwnGiven) return;
    this.isOwnGiven = true;
    const { room, session } = this.context;
    const { name } = session.peers.presence;
    if (!this.names.includes(name)) room.declare(ID).set(name, true);
  }
}
