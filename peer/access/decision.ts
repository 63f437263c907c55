import * as v from "valibot";
import { limits } from "../limits.ts";
import { integerSchema } from "../log/record.ts";
import { PEER_ID } from "../peer-id.ts";
import { ROLES } from "../types.ts";
import { type Curve, HASH, hashOf, isSigned, type KeyPair, publicKeySchema } from "./keys.ts";

const hash = v.pipe(v.string(), v.regex(HASH));
const hashOrNone = v.union([v.literal(""), hash]);
/** A log from before the room had a host has no key, and stands for itself. */
const members = v.array(v.union([hash, v.pipe(v.string(), v.regex(PEER_ID))]));

/** H3: the last record that counts in each of a person's logs, and a copy of what was live in that generation then. */
const cutSchema = v.object({
  logs: v.record(v.pipe(v.string(), v.regex(PEER_ID)), integerSchema),
  generation: v.string(),
  base: hash,
});

const actionSchema = v.variant("type", [
  /** A viewer's has a cut. */
  v.object({ type: v.literal("role"), key: hash, role: v.picklist(ROLES), cut: v.optional(cutSchema) }),
  v.object({ type: v.literal("remove"), key: hash, cut: cutSchema, members }),
  /** `members` are those who had come in without being given a role. */
  v.object({ type: v.literal("lock"), members }),
  v.object({ type: v.literal("unlock") }),
  /** With no key, it is for everyone but the hosts. */
  v.object({ type: v.literal("mute"), key: v.optional(hash), isMuted: v.boolean() }),
  /** H4: starts a generation, whose first records are in `base`. */
  v.object({ type: v.literal("back"), base: hash }),
]);

const bodySchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    by: publicKeySchema,
    /** The decision that made its author a host, or "" for the first host. */
    appointment: hashOrNone,
    /** The latest decisions that its author knew. */
    after: v.array(hash),
    action: actionSchema,
  }),
);

export type Cut = v.InferOutput<typeof cutSchema>;
export type Action = v.InferOutput<typeof actionSchema>;
type Body = v.InferOutput<typeof bodySchema>;

/** Something that a host has decided, and signed. */
export interface Decision extends Body {
  id: string;
  /** The fingerprint of `by`. */
  author: string;
  /** As it is stored and sent: the signature, a space, and the body as JSON. */
  text: string;
}

/** `room` is signed too, so that a decision is of no use in another room. */
const statementOf = (room: string, json: string): string => `joinery decision ${room} ${json}`;

export function signDecision(room: string, host: KeyPair, body: Omit<Body, "by">): string {
  const json = JSON.stringify({ by: host.publicKey, ...body });
  return `${host.sign(statementOf(room, json))} ${json}`;
}

export const idOfDecision = (text: string): string => hashOf(text.slice(text.indexOf(" ") + 1));

/** Undefined unless it is well formed and signed by its author. Whether they were a host is for the policy to say. */
export function readDecision(room: string, text: string, curve: Curve): Decision | undefined {
  if (text.length > limits.decisionBytes) return undefined;
  const at = text.indexOf(" ");
  const json = text.slice(at + 1);
  const { success, output } = v.safeParse(bodySchema, json);
  if (!success || !isSigned(curve, statementOf(room, json), text.slice(0, at), output.by)) return undefined;
  return { ...output, id: idOfDecision(text), author: hashOf(output.by), text };
}
