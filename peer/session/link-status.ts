import type { AvatarView, LinkView, PeerStatus } from "../../assembly/api.ts";
import type { Vec3 } from "../math.ts";
import type { Attendance } from "./peer-table.ts";
import { HEARING_MS } from "./relay.ts";
import type { Contact, Route } from "./remote-peer.ts";
import type { Sender } from "./sender.ts";

/** A tab's last datagrams may arrive this long after its replacement's first. */
const STRAGGLER_MS = 200;

/**
 * W1: a tab that reloads is a new peer with the old person id. A duplicated tab has that id too, but then both keep
 * talking, and both are shown.
 */
function isReplaced(old: Contact, attendance: Attendance): boolean {
  const person = old.card?.person;
  if (person === undefined) return false;
  for (const other of attendance.contacts.values()) {
    const isNewer = other.card?.person === person && other.firstHeardMs > old.firstHeardMs;
    if (isNewer && old.heardMs < other.firstHeardMs + STRAGGLER_MS) return true;
  }
  return false;
}

export function avatarsOf(attendance: Attendance, nowMs: number): AvatarView[] {
  const avatars: AvatarView[] = [];
  for (const contact of attendance.contacts.values()) {
    const { id, card } = contact;
    if (!card || card.presence === "invisible" || !attendance.isPresent(contact) || isReplaced(contact, attendance))
      continue;
    const body = contact.bodyAt(nowMs);
    if (body) avatars.push({ id, name: card.name, away: card.presence === "away", pointing: card.pointing, ...body });
  }
  return avatars;
}

/** Only our side's mean is known. Theirs is taken to have the same jitter, and whatever queue they report. */
function roundTripOf({ clock, meter, report }: Contact): number {
  const fromJitterMs = Math.min(clock.meanExcessMs, 2 * meter.jitterMs);
  // A report may rest on one datagram, so what its jitter could explain is no queue.
  const queueMs = report && report.queueMs > 2 * report.jitterMs + fromJitterMs ? report.queueMs : 0;
  return clock.quickestRoundTripMs + clock.meanExcessMs + Math.max(fromJitterMs, queueMs);
}

/** One who is silent may still be hearing the room. */
const isInRoom = (contact: Contact, attendance: Attendance): boolean =>
  !contact.hasLeft &&
  !isReplaced(contact, attendance) &&
  (attendance.isPresent(contact) || attendance.isReachable(contact));

export function recordersOf(attendance: Attendance, self: string): PeerStatus["recorders"] {
  const others = [...attendance.contacts.values()].filter(
    (contact) => contact.card?.isRecording && isInRoom(contact, attendance),
  );
  return [{ id: self, card: attendance.card }, ...others].flatMap(({ id, card }) =>
    card?.isRecording ? [{ peer: id, name: card.name }] : [],
  );
}

/** The worse of the two directions, as of when they were last heard: a silence is no change of route. */
function routeOf({ heardMs, heardByMs, isRelayed, card }: Contact, self: string): Route {
  const cameBy = (route: Route): boolean => heardMs - heardByMs[route] < HEARING_MS;
  if (isRelayed || (cameBy("relayed") && !cameBy("direct"))) return "relayed";
  return cameBy("direct") && !card?.hearsForwarded.includes(self) ? "direct" : "forwarded";
}

export function linksOf(attendance: Attendance, sender: Sender, nowMs: number): LinkView[] {
  return [...attendance.contacts.values()].flatMap((contact): LinkView[] => {
    if (!isInRoom(contact, attendance)) return [];
    const route = attendance.isPresent(contact) ? routeOf(contact, attendance.self) : "silent";
    const { id, card, meter, outbox } = contact;

    const poses = sender.trafficTo(contact);
    const link: LinkView = {
      peer: id,
      name: card?.name,
      route,
      invisible: card?.presence === "invisible",
      roundTripMs: roundTripOf(contact),
      jitterMs: meter.jitterMs,
      loss: meter.loss,
      sentBytesPerSecond: outbox.rate.at(nowMs),
      receivedBytesPerSecond: meter.rate.at(nowMs),
      poses,
      isShedding: outbox.pacer.shareOf(poses) < 1,
    };
    return [link];
  });
}

/** Those who are being heard, each with how late: one way, with a margin for jitter. */
export function latenciesOf(
  attendance: Attendance,
): { peer: string; position: Vec3; latencyMs: number; isVisible: boolean }[] {
  return [...attendance.contacts.values()]
    .filter((contact) => attendance.isPresent(contact))
    .map((contact) => ({
      peer: contact.id,
      position: contact.position,
      latencyMs: roundTripOf(contact) / 2 + 2 * contact.meter.jitterMs,
      isVisible: contact.card?.presence !== "invisible",
    }));
}
