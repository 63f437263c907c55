import type { Peer, PeerStatus } from "../../assembly/api.ts";
import { limits } from "../../peer/limits.ts";
import {
  EMPTY_ROOM_MS,
  isUp,
  type LinkState,
  type LinkStatus,
  type Problem,
  type TransportStatus,
} from "../../peer/transport/status.ts";
import type { Access, LinkView, Role } from "../../peer/types.ts";
import { adviceOn } from "./network-advice.ts";
import { restrictionOn, shownName } from "./situation.ts";

export type Reach =
  | "direct"
  | "out of voice range"
  | "relayed by TURN"
  | "relayed by a peer"
  | "through the server"
  | "connecting"
  | "silent"
  | "failed";

export interface Person {
  id: string;
  name: string;
  role: "you" | "here" | "away" | "keeper" | "unseen";
  reach?: Reach;
  /** In a room with hosts. */
  rights?: Role;
  /** Of someone who is drawn. */
  colour?: number;
}

export interface Warning {
  text: string;
  /** Shown inside a headset too. */
  urgent: boolean;
  /** Shown there although it is not urgent. */
  inHeadset?: boolean;
}

/** Who is in the room, how each is reached, and what is wrong. */
export interface Company {
  /** You come first. */
  people: Person[];
  warnings: Warning[];
  /** Who is recording, in words, while anyone is. */
  recording: string | undefined;
  /** Why there is no scene yet, while there is none. */
  waiting: string | undefined;
}

const PROBLEMS: Record<Problem, string> = {
  "room is full": `This room is full: it takes ${limits.peers}. You will be let in when someone leaves.`,
  "server is full": "The server is full. You will be let in when it has space.",
  "site key needed":
    "This site needs its key to start a room. Give it under Menu, Room, or wait for someone who has it to come.",
  "too many from this address":
    "The server has too many visitors from your network. You will be let in when some leave.",
  "id is taken": "Someone else on the server is using your id. Reload for a new one.",
  "newer version": "Someone here has a newer Joinery. Reload to update, or ask whoever runs this site to update it.",
};

const OLDER_PEER = "Someone here has an older Joinery, and cannot be seen. They should reload to update it.";

const RIVAL =
  "Someone with this code has another host, or none, and cannot be seen. Everyone should open the host's invitation.";

/** A joiner starts on the server's route, and a direct link usually takes over within this. */
const LINKING_MS = 8_000;

const NOTES: Partial<Record<Person["role"], string>> = { you: "you", away: "away", keeper: "keeps this room" };

export function labelOf({ name, role, rights }: Person): string {
  const notes = [NOTES[role], rights !== "member" && rights].filter(Boolean);
  return notes.length > 0 ? `${name} (${notes.join(", ")})` : name;
}

function reachOf(heard: LinkView | undefined, state: LinkState | undefined): Reach {
  if (heard?.isDistant && heard.route !== "silent") return "out of voice range";
  if (heard?.route === "relayed") return "relayed by a peer";
  if (heard?.route === "forwarded") return "through the server";
  if (heard?.route === "direct") return state === "turn" ? "relayed by TURN" : "direct";
  if (state === "failed") return "failed";
  return heard?.name === undefined ? "connecting" : "silent";
}

/** Puts into words what the peer and its transport know of the others. */
export class ConnectionMonitor {
  /** Kept for as long as there is a link, so that one that fails can still be named. */
  #names = new Map<string, string | undefined>();
  #aloneSinceMs: number | undefined;
  /** For each link, when it last carried voice or was not meant to, or else when it was first seen. */
  #voicedMs = new Map<string, number>();

  constructor(
    private readonly peer: Pick<Peer, "id" | "access" | "colour" | "scene" | "status" | "view">,
    private readonly myName: string,
  ) {}

  survey(network: TransportStatus, nowMs: number): Company {
    const { links, dropped, recorders } = this.peer.status();
    const recording = recordingNotice(recorders, this.peer.id);
    const others = this.#others(links, network);
    const problem = network.problem ?? (dropped["newer version"] ? "newer version" : undefined);
    const { access } = this.peer;
    const warnings = [
      ...doorWarnings(access),
      ...(problem ? [{ text: PROBLEMS[problem], urgent: true }] : []),
      ...(network.hasOlderPeer ? [{ text: OLDER_PEER, urgent: false }] : []),
      ...(network.hasRival ? [{ text: RIVAL, urgent: false }] : []),
      ...linkWarnings(others, this.#lastingTroubles(network, nowMs), network),
      ...serverWarnings(network, others),
    ];
    const people: Person[] = [
      { id: this.peer.id, name: this.myName, role: "you", colour: this.peer.colour, rights: access.role },
      ...others,
    ];
    if (this.peer.scene) return { people, warnings, recording, waiting: undefined };
    const isAlone = network.server === "reachable" && network.links.length === 0;
    this.#aloneSinceMs = isAlone ? (this.#aloneSinceMs ?? nowMs) : undefined;
    const obstacle = warnings.find(({ urgent }) => urgent);
    const waiting = obstacle?.text ?? this.#whyWaiting(nowMs);
    return { people, warnings: warnings.filter((warning) => warning !== obstacle), recording, waiting };
  }

  /** The links that have failed to use WebRTC, or have been too long about it. */
  #lastingTroubles({ links }: TransportStatus, nowMs: number): LinkStatus[] {
    const voicedMs = ({ peer, state, isDistant }: LinkStatus): number =>
      isDistant || state === "direct" || state === "turn" ? nowMs : (this.#voicedMs.get(peer) ?? nowMs);
    this.#voicedMs = new Map(links.map((link) => [link.peer, voicedMs(link)]));
    return links.filter((link) => link.obstacle || link.state === "failed" || nowMs - voicedMs(link) >= LINKING_MS);
  }

  #whyWaiting(nowMs: number): string {
    return nowMs - (this.#aloneSinceMs ?? nowMs) < EMPTY_ROOM_MS
      ? "Waiting for someone who has this room…"
      : "Nobody is here. Check the code for a slip, or wait: the room opens when someone who has it comes.";
  }

  #others(links: LinkView[], network: TransportStatus): Person[] {
    const heard = new Map(links.map((link) => [link.peer, link]));
    const states = new Map(network.links.map(({ peer, state }) => [peer, state]));
    // A link that is up, to a peer that ours does not list, is what is left of someone who has gone.
    const troubled = network.links.filter(({ state }) => !isUp(state)).map(({ peer }) => peer);
    const known = [...heard.keys(), ...states.keys()];
    this.#names = new Map(known.map((id) => [id, heard.get(id)?.name ?? this.#names.get(id)]));
    const { avatars } = this.peer.view();
    const people = [...new Set([...heard.keys(), ...troubled])].map((id): Person => {
      const avatar = avatars.find((candidate) => candidate.id === id);
      const role = avatar ? (avatar.away ? "away" : "here") : heard.get(id)?.invisible ? "keeper" : "unseen";
      const reach = reachOf(heard.get(id), states.get(id));
      const name = avatar ? shownName(avatar) : (this.#names.get(id) ?? "Someone");
      return { id, name, role, reach, colour: avatar?.colour, rights: this.peer.access.roleOf(id) };
    });
    // Someone whose browser crashed can be back before their old link has timed out.
    const present = links.filter(({ route }) => route !== "silent");
    const isGhost = ({ id, name }: Person): boolean =>
      !present.some((link) => link.peer === id) && present.some((link) => link.name === name);
    return people.filter((person) => !isGhost(person));
  }
}

function doorWarnings(access: Access): Warning[] {
  if (!access.role) return [{ text: restrictionOn(access) ?? "", urgent: true }];
  const names = access.waiting.map(({ name }) => name);
  if (names.length === 0) return [];
  const who = names.length > 3 ? `${names.length} people` : new Intl.ListFormat("en").format(names);
  const text = `${who} ${names.length === 1 ? "is" : "are"} knocking. Answer under Menu, People.`;
  return [{ text, urgent: false, inHeadset: true }];
}

/** One warning for each way of being reached and each cause. No link is tried to a helper in someone else's page. */
function linkWarnings(others: Person[], troubles: LinkStatus[], network: TransportStatus): Warning[] {
  const groups = new Map<string, { reach: Reach; obstacle: LinkStatus["obstacle"]; names: string[] }>();
  for (const { peer, obstacle } of troubles) {
    const { name, reach, role } = others.find(({ id }) => id === peer) ?? {};
    // A keeper has no voice to lose.
    if (!name || !reach || (role === "keeper" && reach !== "failed")) continue;
    const group = groups.get(reach + obstacle) ?? { reach, obstacle, names: [] };
    groups.set(reach + obstacle, group);
    group.names.push(name);
  }
  return [...groups.values()].flatMap(({ reach, obstacle, names: each }) => {
    const names = new Intl.ListFormat("en").format(each);
    const effect = EFFECTS[reach]?.(names);
    const advice = adviceOn(obstacle, names, reach === "failed" && !network.forwards);
    return effect ? [{ text: `${effect} ${advice}`.trim(), urgent: reach === "failed", inHeadset: true }] : [];
  });
}

const EFFECTS: Partial<Record<Reach, (names: string) => string>> = {
  failed: (names) => `${names} cannot be reached.`,
  "through the server": (names) => `No voice with ${names}: you are linked through the server. Building and chat work.`,
  "relayed by a peer": (names) =>
    `No voice with ${names}: you are linked through another participant. Building and chat work.`,
};

function serverWarnings({ server }: TransportStatus, others: Person[]): Warning[] {
  if (server !== "unreachable") return [];
  const text = others.some(({ reach }) => reach === "direct" || reach === "relayed by TURN")
    ? "The server cannot be reached, so nobody new can join. Those who are linked directly can carry on."
    : "The server cannot be reached, so nobody can be found. Check your connection; Joinery keeps trying.";
  return [{ text, urgent: true }];
}

function recordingNotice(recorders: PeerStatus["recorders"], me: string): string | undefined {
  if (recorders.length === 0) return undefined;
  const names = recorders.map(({ peer, name }) => (peer === me ? "You" : name));
  const verb = recorders.length === 1 && recorders[0]?.peer !== me ? "is" : "are";
  return `${new Intl.ListFormat("en-GB").format(names)} ${verb} recording this room`;
}
