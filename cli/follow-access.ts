import type { Peer } from "../assembly/api.ts";
import { REMOVED } from "../lab/arrival.ts";

export const KNOCKING = "The room is locked. Waiting for a host to open the door.";

const ROLES = {
  host: "Now a host of this room.",
  member: "Now a member of this room.",
  viewer: "Now a viewer: nothing that is done or kept here reaches the others.",
};

/** Says each change of role. It never resolves, and rejects on a removal. */
export function followAccess(peer: Peer): Promise<never> {
  const { access } = peer;
  let said: typeof access.role = access.role === "host" ? "host" : "member";
  return new Promise((_, reject) => {
    const check = (): void => {
      if (access.isRemoved) reject(new Error(REMOVED));
      else if (access.role !== said) console.log(access.role ? ROLES[access.role] : KNOCKING);
      said = access.role;
    };
    check();
    peer.on("access", check);
  });
}
