import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import { limits } from "../peer/limits.ts";
import type { Vec3 } from "../peer/math.ts";
import type { ModuleContext } from "../peer/module.ts";
import { checkedPosition, requireHand } from "../peer/pose/validation.ts";
import { HANDS, type Hand, OK, refuse, type Verdict } from "../peer/types.ts";
import type { Link } from "../peer/wire/channel.ts";
import { insist, readInteger, readText, tryDecode } from "../peer/wire/fields.ts";
import { OrderedChannel } from "../peer/wire/ordered-channel.ts";
import { StateChannel } from "../peer/wire/state-channel.ts";

/** A message that could not be delivered in this time would only confuse. */
const KEEP_MS = 60_000;
export const MARK_MS = 20_000;
export const POINTINGS = [undefined, ...HANDS];

/** A spot that someone has marked as "here". Each participant has one at most, for twenty seconds. */
export interface MarkView {
  peer: string;
  position: Vec3;
  ageMs: number;
}

export interface ChatLine {
  peer: string;
  name: string;
  text: string;
}

type ChatMessage = { text: string } | { mark: Vec3 };

function writeMessage(out: encoding.Encoder, message: ChatMessage): void {
  encoding.writeUint8(out, Number("mark" in message));
  if ("text" in message) encoding.writeVarString(out, message.text);
  else for (const metres of message.mark) encoding.writeVarInt(out, Math.round(1000 * metres));
}

function readMessage(input: decoding.Decoder): ChatMessage {
  if (readInteger(input, 1) === 0) return { text: readText(input, limits.chatLength) };
  return { mark: insist(checkedPosition(Array.from({ length: 3 }, () => decoding.readVarInt(input) / 1000))) };
}

/** Names one of a participant's hands, or neither. */
export const handChannel = (): StateChannel<Hand | undefined> =>
  new StateChannel<Hand | undefined>({
    initial: undefined,
    intervalMs: 100,
    write: (out, hand) => encoding.writeUint8(out, POINTINGS.indexOf(hand)),
    read: (input) => POINTINGS[readInteger(input, HANDS.length)],
  });

/** Words, marks and pointing. They are fleeting, and are never stored. */
export class Chat {
  readonly pointing = handChannel();
  private readonly channel: OrderedChannel;
  private readonly marks = new Map<string, { position: Vec3; atMs: number }>();
  private sentAtMs: number[] = [];

  constructor(
    private readonly context: Pick<ModuleContext, "session" | "localNow" | "addChannel" | "dropped">,
    private readonly onLine: (line: ChatLine) => void,
  ) {
    this.channel = new OrderedChannel({
      now: context.localNow,
      keepMs: KEEP_MS,
      onMessage: (from, bytes) => {
        const message = tryDecode(bytes, readMessage);
        if (message) this.hear(from, message);
        else context.dropped("malformed datagram");
      },
    });
    context.addChannel("chat", this.channel);
    context.addChannel("pointing", this.pointing);
  }

  say(text: string): Verdict {
    if (typeof text !== "string") return refuse("a line of chat is a string");
    const { length } = [...text.trim()];
    if (length === 0) return refuse("there is nothing to say");
    if (length > limits.chatLength)
      return refuse(`that has ${length} characters, and the limit is ${limits.chatLength}`);
    return this.send({ text: text.trim() });
  }

  mark(position: Vec3): Verdict {
    const mark = checkedPosition(position);
    if (!mark) return refuse(`a mark is three numbers, within ${limits.coordinateMetres} m of the origin`);
    return this.send({ mark });
  }

  point(hand: Hand | undefined): void {
    if (hand !== undefined) requireHand(hand);
    if (hand !== this.pointing.own) this.pointing.set(hand);
  }

  viewMarks(): MarkView[] {
    const views: MarkView[] = [];
    for (const [peer, { position, atMs }] of this.marks) {
      const ageMs = this.context.localNow() - atMs;
      if (ageMs < MARK_MS) views.push({ peer, position, ageMs });
      else this.marks.delete(peer);
    }
    return views;
  }

  private hear({ id, name = "Someone" }: Pick<Link, "id" | "name">, message: ChatMessage): void {
    if ("text" in message) this.onLine({ peer: id, name, text: message.text });
    else this.marks.set(id, { position: message.mark, atMs: this.context.localNow() });
  }

  private send(message: ChatMessage): Verdict {
    const { localNow, session } = this.context;
    this.sentAtMs = this.sentAtMs.filter((atMs) => localNow() - atMs < KEEP_MS);
    if (this.sentAtMs.length >= limits.remarksPerMinute)
      return refuse(`the limit is ${limits.remarksPerMinute} messages and marks a minute`);
    this.sentAtMs.push(localNow());
    const bytes = encoding.encode((out) => writeMessage(out, message));
    // Those who are asleep or cut off get it too, if they are back in time.
    for (const peer of this.channel.peers) this.channel.send(peer, bytes);
    this.hear({ id: session.peers.self, name: session.peers.presence.name }, message);
    return OK;
  }
}
