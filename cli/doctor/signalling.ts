import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as v from "valibot";
import type { WebSocket } from "ws";
import { openSignallingSocket } from "../../peer/node/signalling-socket.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { deriveRoomKeys } from "../../peer/transport/room-keys.ts";
import { type IceFrame, readFrame } from "../../peer/transport/signalling-frames.ts";
import { causeOf, type Finding, findingsAbout, type Report } from "./finding.ts";

const ANSWER_MS = 5_000;
const signalling = findingsAbout("signalling");
const forwarding = findingsAbout("forwarding");
const frameSchema = v.pipe(v.string(), v.parseJson(), v.looseObject({ type: v.string() }));

/** Has two visitors meet in a room of their own. Resolves to the STUN and TURN servers that they are given. */
export async function checkSignalling(
  url: URL,
  ca: string[] | undefined,
  report: Report,
  siteKey?: string,
): Promise<IceFrame | undefined> {
  const keys = await deriveRoomKeys(newRoomCode());
  const [sender, receiver] = [new Visitor(url, ca), new Visitor(url, ca)];
  try {
    await Promise.all([sender.join(keys.topic, siteKey), receiver.join(keys.topic, siteKey)]);
    sender.send({ type: "publish", topic: keys.topic, data: "doctor" });
    if (await receiver.hears(() => receiver.frames.has("publish"))) {
      report(signalling.ok(`${url} introduces two visitors to each other.`));
      report(await checkForwarding(sender, receiver));
    } else {
      report(signalling.fault(`Two visitors to ${url} do not meet. Give all servers behind it the same --redis.`));
    }
    const ice = await readFrame(sender.frames.get("ice"), keys);
    if (ice.type === "ice") return ice;
    report(signalling.fault(`${url} names no STUN or TURN servers that a page can read. Run \`joinery serve\` there.`));
  } catch (error) {
    report(signalling.fault(`${url} lets nobody in (${causeOf(error)}). ${remedyFor(causeOf(error))}`));
  } finally {
    for (const { socket } of [sender, receiver]) socket.terminate();
  }
  return undefined;
}

function remedyFor(cause: string): string {
  if (cause.endsWith("is full")) return "Add another server, and give both the same --redis.";
  if (cause === "site key needed") return "Give this command the server's --site-key.";
  if (cause.endsWith("this address"))
    return "Raise --sockets-per-address or --rooms-per-address. Behind a proxy, give the server --trust-proxy.";
  if (!cause.startsWith("Unexpected server response"))
    return "Check that `joinery serve` runs there, with its port open.";
  return (
    "A proxy must speak HTTP/1.1 to the server, and pass the Upgrade and Connection headers. A page on a static " +
    "host must be written by `joinery static --server`."
  );
}

async function checkForwarding(sender: Visitor, receiver: Visitor): Promise<Finding> {
  if (!sender.frames.has("forwarding")) {
    return forwarding.note(
      "Off, so people who cannot link directly or through TURN never meet. Use --forwarding yes, on a current Joinery.",
    );
  }
  const payload = randomBytes(64);
  const frameWith = ({ peer }: Visitor) => Buffer.concat([Buffer.of(0), peer, payload]);
  sender.socket.send(frameWith(receiver));
  return (await receiver.hears(() => receiver.forwarded?.equals(frameWith(sender)) ?? false))
    ? forwarding.ok("The server passes data on, for people who have no direct link.")
    : forwarding.fault(
        "Offered, but nothing arrives. Let any proxy pass binary frames, and have every server forward.",
      );
}

class Visitor {
  readonly peer = randomBytes(4);
  readonly socket: WebSocket;
  /** The latest text of each type. */
  readonly frames = new Map<string, string>();
  forwarded: Buffer | undefined;

  constructor(url: URL, ca: string[] | undefined) {
    this.socket = openSignallingSocket(url.href, ca);
    // A failure shows in whatever is being waited for.
    this.socket.on("error", () => {});
    this.socket.on("message", (data: Buffer, isBinary) => {
      if (isBinary) this.forwarded = data;
      const frame = v.safeParse(frameSchema, String(data));
      if (frame.success) this.frames.set(frame.output.type, String(data));
    });
  }

  async join(topic: string, siteKey: string | undefined): Promise<void> {
    await once(this.socket, "open");
    this.send({ type: "subscribe", topics: [topic], peer: this.peer.toString("hex"), siteKey });
    this.send({ type: "ping" });
    if (!(await this.hears(() => this.frames.has("pong") || this.frames.has("refused")))) throw new Error("no answer");
    const refusal = this.frames.get("refused");
    if (refusal) throw new Error(String(v.parse(frameSchema, refusal).reason).replace(/^server/, "the server"));
  }

  send(frame: object): void {
    this.socket.send(JSON.stringify(frame));
  }

  /** False if that has not come to hold in time. */
  hears(holds: () => boolean): Promise<boolean> {
    return new Promise((resolve) => {
      const deadline = setTimeout(resolve, ANSWER_MS, false);
      const settle = (): void => {
        if (!holds() && this.socket.readyState === this.socket.OPEN) return;
        clearTimeout(deadline);
        resolve(holds());
      };
      this.socket.on("message", settle).on("close", settle);
      settle();
    });
  }
}
