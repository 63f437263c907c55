import * as decoding from "lib0/decoding";
import * as encoding from "lib0/encoding";
import type { Vec3 } from "../math.ts";
import { checkedPosition } from "../pose/validation.ts";
import type { Link } from "../wire/channel.ts";
import { insist, readInteger, readText } from "../wire/fields.ts";
import { StateChannel } from "../wire/state-channel.ts";

interface AccessState {
  generation: string;
  /** A host's last call, with its time on the room clock. */
  gathering?: { position: Vec3; atMs: number };
}

function write(out: encoding.Encoder, { generation, gathering }: AccessState): void {
  encoding.writeVarString(out, generation);
  if (!gathering) return;
  for (const metres of gathering.position) encoding.writeVarInt(out, Math.round(1000 * metres));
  encoding.writeVarUint(out, Math.round(gathering.atMs));
}

function read(input: decoding.Decoder): AccessState {
  const generation = readText(input, 8);
  if (!decoding.hasContent(input)) return { generation };
  const position = insist(checkedPosition(Array.from({ length: 3 }, () => decoding.readVarInt(input) / 1000)));
  return { generation, gathering: { position, atMs: readInteger(input) } };
}

/** The generation that each peer is working in, and where a host has called everyone to. It is silent until there is either. */
export class AccessChannel extends StateChannel<AccessState> {
  constructor(private readonly onNews: (link: Link) => void) {
    super({ initial: { generation: "" }, intervalMs: 100, write, read });
  }

  open(link: Link): void {
    this.onNews(link);
  }

  override read(link: Link, bytes: Uint8Array, isNewest: boolean): boolean {
    const isSound = super.read(link, bytes, isNewest);
    if (isSound && isNewest) this.onNews(link);
    return isSound;
  }
}
