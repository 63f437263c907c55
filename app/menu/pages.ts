import type { OfferedScene } from "../lobby/offered-scenes.ts";
import type { Stay } from "../room/stay.ts";
import { delaySections } from "./delay-page.ts";
import { mendSections } from "./mend-page.ts";
import { NetworkPage, SAMPLE_MS } from "./network-page.ts";
import { roomSections } from "./room-page.ts";

/** Adds the pages that are the same on every device. */
export function addPages(stay: Stay, offered: OfferedScene[]): NetworkPage {
  const { menu, peer, chat, worsen, signal } = stay;
  const network = new NetworkPage(peer, worsen);
  const timer = setInterval(() => network.sample(), SAMPLE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  menu.add("Room", () => roomSections(stay, offered));
  menu.add("Mend", () => mendSections(stay));
  menu.add("Chat", () => chat.sections());
  menu.add("Network", () => network.sections());
  menu.add("Network", () => delaySections(stay));
  return network;
}
