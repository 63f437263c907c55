import type { OfferedScene } from "../../lobby/offered-scenes.ts";
import type { Item, Section } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";

export type RoomPageContext = Pick<
  RoomSession,
  "peer" | "visit" | "helpers" | "recordings" | "settings" | "startAgain"
>;

/** The room's code, helpers, and ways into a new room. */
export function roomSections(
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
