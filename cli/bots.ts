import type { Peer, View } from "../assembly/api.ts";
import { startBotAs } from "../assembly/bots/bot.ts";
import { connect } from "../lab/connect.ts";
import { invitationLink, requireRoomCode } from "../peer/transport/link.ts";
import { interrupted } from "./interrupted.ts";

const REPORT_MS = 500;

/** The bots stay until interrupted, even when the task is done: the room lasts only while someone is in it. */
export async function bots(link: string, options: { count: number; certificate?: string }): Promise<void> {
  const { count, certificate } = options;
  const crew: { peer: Peer; bot: { stop(): void } }[] = [];

  async function enlist(by: string, number: number): Promise<Peer> {
    const peer = await connect(by, { name: `Bot ${number}`, certificate });
    crew.push({ peer, bot: startBotAs(peer, { staysPut: false }) });
    console.log(`Bot ${number} has joined.`);
    return peer;
  }

  try {
    const first = await enlist(link, 1);
    const invitation = invitationLink(link, requireRoomCode(link));
    for (let number = 2; number <= count; number++) await enlist(invitation, number);
    const stopped = interrupted();
    console.log(`Join them at ${invitation}\nPress Ctrl-C to send them home.`);
    const stopReporting = reportProgress(first);
    await stopped;
    stopReporting();
  } finally {
    for (const { peer, bot } of crew) {
      bot.stop();
      peer.leave();
    }
  }
}

function reportProgress(peer: Peer): () => void {
  let reported = -1;
  const timer = setInterval(() => {
    const { progress } = peer.view();
    if (progress.done !== reported) console.log(sayProgress(progress));
    reported = progress.done;
  }, REPORT_MS);
  return () => clearInterval(timer);
}

function sayProgress({ done, total }: View["progress"]): string {
  if (total === 0) return "This scene has no plan, so there is nothing to finish.";
  return `${done} of ${total} places built${done === total ? ": finished." : ""}`;
}
