import type { Peer, View } from "../assembly/api.ts";
import { startBotAs } from "../assembly/bots/bot.ts";
import { type ConnectOptions, connect } from "../lab/connect.ts";
import { newKey } from "../peer/access/key-file.ts";
import { keyAt } from "../peer/node/key-file.ts";
import { invitationLink, requireRoomCode } from "../peer/transport/link.ts";
import { followAccess, KNOCKING } from "./follow-access.ts";
import { interrupted } from "./interrupted.ts";

const REPORT_MS = 500;

interface BotsOptions extends Pick<ConnectOptions, "certificate" | "keyFile" | "host" | "siteKey"> {
  count: number;
}

/** The bots stay until interrupted, even when the task is done: the room lasts only while someone is in it. */
export async function bots(link: string, options: BotsOptions): Promise<void> {
  const { count, certificate, keyFile, host, siteKey } = options;
  if (host && !keyFile) throw new Error("--host needs --key-file, or the host's key would be lost when the bots stop.");
  // They are one person, so a host lets them all in, or removes them all, at once.
  const key = keyFile ? await keyAt(keyFile) : newKey();
  const onKnock = (): void => console.log(KNOCKING);
  const crew: { peer: Peer; bot: { stop(): void } }[] = [];

  async function enlist(by: string, number: number): Promise<Peer> {
    const peer = await connect(by, { name: `Bot ${number}`, certificate, key, host, siteKey, onKnock });
    crew.push({ peer, bot: startBotAs(peer, { staysPut: false }) });
    console.log(`Bot ${number} has joined.`);
    return peer;
  }

  try {
    const first = await enlist(link, 1);
    const invitation = invitationLink(link, requireRoomCode(link), first.access.hostKey);
    for (let number = 2; number <= count; number++) await enlist(invitation, number);
    const stopped = interrupted();
    console.log(`Join them at ${invitation}\nPress Ctrl-C to send them home.`);
    const stopReporting = reportProgress(first);
    await Promise.race([stopped, followAccess(first)]).finally(stopReporting);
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
