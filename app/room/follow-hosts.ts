import type { Peer } from "../../assembly/api.ts";
import { generationOf } from "../../peer/access/access.ts";
import { addScaled, flat, headingAlong, rotate, subtract, type Vec3, yaw } from "../../peer/math.ts";
import type { Role } from "../../peer/types.ts";
import type { Messages } from "../guide/messages.ts";
import { headingOf, type Stance } from "../input/stance.ts";

/** In metres. Those who are gathered stand in rings, this far apart. */
const FIRST_RING = 1.6;
const SPACING = 0.9;
const RINGS = 12;

const NEW_ROLES: Record<Role, string> = {
  host: "you are now a host of this room",
  member: "you are now a member here, and can build",
  viewer: "you are now a viewer here",
};

interface Context {
  peer: Peer;
  stance: Stance;
  messages: Messages;
}

/** Tells this person what the hosts decide about them, and takes them where they are called. */
export function followHosts(context: Context): void {
  const { peer, messages } = context;
  const { access } = peer;
  const read = () => ({ role: access.role, isMuted: access.isMuted(peer.id), generation: generationOf(access) });
  let before = read();
  let wasIn = Boolean(peer.scene);
  peer.on("access", () => {
    const now = read();
    if (now.generation !== before.generation && wasIn)
      messages.say("a host has taken the room back to an earlier state", "news");
    if (now.isMuted !== before.isMuted) messages.say(`a host has ${now.isMuted ? "muted" : "unmuted"} you`, "news");
    if (now.role && now.role !== before.role) messages.say(NEW_ROLES[now.role], "news");
    before = now;
  });
  peer.on("frame", () => {
    wasIn = Boolean(peer.scene);
  });
  peer.on("gather", (position, host) => {
    standRound(context, flat(position), host);
    const name = peer.view().avatars.find(({ id }) => id === host)?.name ?? "A host";
    messages.say(`${name} has gathered everyone here`, "news");
  });
}

/** Each takes the free place that their turn by id gives them, so nobody need be told where. */
function standRound({ peer, stance }: Context, middle: Vec3, host: string): void {
  const { avatars } = peer.view();
  const ahead = headingOf(avatars.find(({ id }) => id === host)?.head.orientation ?? peer.body.head.orientation);
  const places = Array.from({ length: RINGS }, (_, ring) => FIRST_RING + ring * SPACING).flatMap((radius) =>
    Array.from({ length: Math.floor((2 * Math.PI * radius) / SPACING) }, (_, step) => {
      // From straight ahead of the host, to either side in turn.
      const angle = ahead + (Math.ceil(step / 2) * (step % 2 ? SPACING : -SPACING)) / radius;
      return addScaled(middle, rotate([0, 0, -1], yaw(angle)), radius);
    }),
  );
  const turn = avatars.filter(({ id }) => id !== host && id < peer.id).length;
  const place = places.filter((each) => peer.obstacles.canStand(each))[turn] ?? middle;
  // In a headset the feet need not be at the middle of the floor.
  const { position, orientation } = peer.body.head;
  stance.shift(subtract(place, flat(position)));
  stance.turnAbout(place, headingAlong(subtract(middle, place)) - headingOf(orientation));
  stance.lift = 0;
}
