import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { ModuleContext } from "../peer/module.ts";
import type { RemotePeer } from "../peer/session/remote-peer.ts";
import { StateChannel } from "../peer/wire/state-channel.ts";

/** As many as a page can tell apart. Beyond them the numbers go on, and the colours repeat. */
const COLOURS = 8;
const NUMBERS = 256;
const SETTLE_MS = 200;
/** Two who have been here this nearly as long are told apart by their ids. */
const SAME_AGE_MS = 1_500;

interface Claim {
  colour: number;
  /** When its claimant came, on this peer's clock. */
  sinceMs: number;
}

export function colourSuggestedBy(text: string): number {
  let sum = 0;
  for (const letter of text) sum = (sum * 31 + (letter.codePointAt(0) ?? 0)) % 9973;
  return sum % COLOURS;
}

/**
 * Gives each participant a colour to keep. Their key suggests it, so nothing is sent until two clash. Then each says
 * how long they have been here, and the newcomer changes.
 */
export class ColourClaims {
  own: number;
  readonly #channel: StateChannel<Claim | undefined>;
  readonly #suggested = new WeakMap<RemotePeer, number>();
  #rivals = "";
  #settledAtMs = 0;

  constructor(private readonly context: Pick<ModuleContext, "room" | "session" | "localNow" | "addChannel" | "on">) {
    this.own = this.#suggestedFor(context.room.id);
    this.#channel = new StateChannel<Claim | undefined>({
      initial: undefined,
      intervalMs: 100,
      write: (out) => {
        encoding.writeUint8(out, this.own);
        encoding.writeVarUint(out, Math.round(context.localNow()));
      },
      read: (input) => ({
        colour: decoding.readUint8(input),
        sinceMs: context.localNow() - decoding.readVarUint(input),
      }),
    });
    context.addChannel("colour", this.#channel);
    context.on("tick", () => context.localNow() - this.#settledAtMs >= SETTLE_MS && this.#settle());
  }

  of(peer: RemotePeer): number {
    return this.#channel.of(peer)?.colour ?? this.#suggestedOnce(peer);
  }

  #suggestedOnce(peer: RemotePeer): number {
    const colour = this.#suggested.get(peer) ?? this.#suggestedFor(peer.id);
    this.#suggested.set(peer, colour);
    return colour;
  }

  #suggestedFor(id: string): number {
    return colourSuggestedBy(this.context.room.access.keyOf(id) ?? id);
  }

  #settle(): void {
    const { peers } = this.context.session;
    this.#settledAtMs = this.context.localNow();
    const others = [...peers.known.values()].filter((peer) => peers.isShown(peer));
    const rivals = others.filter((peer) => this.of(peer) === this.own);
    const isSenior = (peer: RemotePeer): boolean => {
      const sinceMs = this.#channel.of(peer)?.sinceMs;
      return sinceMs !== undefined && (Math.abs(sinceMs) < SAME_AGE_MS ? peer.id < peers.self : sinceMs < 0);
    };
    const before = [this.own, this.#rivals].join();
    if (rivals.some(isSenior)) {
      const taken = new Set(others.map((peer) => this.of(peer)));
      // Past the named colours each starts from its own id, or a crowd would all choose the same one again.
      const inTurn = Array.from({ length: NUMBERS }, (_, step) =>
        step < COLOURS
          ? (this.own + step) % COLOURS
          : COLOURS + ((Number.parseInt(peers.self, 16) + step) % (NUMBERS - COLOURS)),
      );
      this.own = inTurn.find((colour) => !taken.has(colour)) ?? this.own;
    }
    this.#rivals = rivals.map(({ id }) => id).join();
    if (rivals.length > 0 && before !== [this.own, this.#rivals].join())
      this.#channel.set({ colour: this.own, sinceMs: 0 });
  }
}
