import type { OfferedScene } from "../../lobby/offered-scenes.ts";
import type { Item, Section } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";
import { type MendPageContext, mendSections } from "./mend-page.ts";
import { delaySections, NetworkPage, SAMPLE_MS } from "./network-page.ts";

type RoomPageContext = Pick<RoomSession, "peer" | "visit" | "helpers" | "recordings" | "settings" | "startAgain">;

/** The room's code, helpers, and ways into a new room. */
function roomSections(
  { peer, visit, helpers, recordings, settings, startAgain }: RoomPageContext,
  offered: OfferedScene[],
): Section[] {
  const others = offered.filter(({ name, title }) => name !== peer.scene?.name || title !== peer.scene.title);
  const start = (label: string, scene?: string): Item => ({
    type: "button",
    label,
    press: () => startAgain(scene),
    closes: true,
  });
  return [
    { heading: "Room code", items: [{ type: "note", text: visit.code }] },
    { heading: "Help", items: [...helpers.items(), settings.toggle("hints", "Show how each step is done")] },
    ...recordings.sections(),
    {
      heading: "A new room",
      items: [
        { type: "note", text: "This one is kept in the lobby. Friends will need the new code." },
        ...(peer.scene ? [start("Start again")] : []),
        ...others.map(({ name, title }) => start(`Start: ${title}`, name)),
      ],
    },
  ];
}

type PagesContext = RoomPageContext & MendPageContext & Pick<RoomSession, "menu" | "chat" | "worsen" | "signal">;

/** Adds the pages that are the same on every device. */
export function addPages(context: PagesContext, offered: OfferedScene[]): NetworkPage {
  const { menu, peer, chat, worsen, signal } = context;
  const network = new NetworkPage(peer, worsen);
  const timer = setInterval(() => network.sample(), SAMPLE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  menu.add("Room", () => roomSections(context, offered));
  menu.add("Mend", () => mendSections(context));
  menu.add("Chat", () => chat.sections());
  menu.add("Network", () => network.sections());
  menu.add("Network", () => delaySections(context));
  return network;
}
