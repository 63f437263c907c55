import type { OfferedScene } from "../../lobby/offered-scenes.ts";
import type { RoomSession } from "../session.ts";
import { delaySections } from "./delay-page.ts";
import { type MendPageContext, mendSections } from "./mend-page.ts";
import { NetworkPage, SAMPLE_MS } from "./network-page.ts";
import { type RoomPageContext, roomSections } from "./room-page.ts";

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
