import type { OfferedScene } from "../../lobby/offered-scenes.ts";
import type { Visit } from "../../lobby/visit.ts";
import type { Item, Section } from "../../menu/menu.ts";
import { download } from "../../storage/files.ts";
import type { RoomSession } from "../session.ts";
import { siteKeySections } from "../site-key.ts";
import { mayLeadTeam } from "../team.ts";
import { hasEnded, leavingButton } from "./leaving.ts";
import { type MendPageContext, mendSections } from "./mend-page.ts";
import { delaySections, NetworkPage, SAMPLE_MS } from "./network-page.ts";

type RoomPageContext = Pick<
  RoomSession,
  "peer" | "visit" | "invitation" | "helpers" | "recordings" | "settings" | "stage" | "menu" | "startAgain" | "leave"
>;

/** The room's code, helpers, and ways out. */
function roomSections(context: RoomPageContext, offered: OfferedScene[]): Section[] {
  const { peer, visit, invitation, helpers, recordings, settings, stage, startAgain } = context;
  const others = offered.filter(({ name, title }) => name !== peer.scene?.name || title !== peer.scene.title);
  const { host, pathname } = new URL(invitation);
  const ways: Item[] = [
    { type: "button", label: "Leave VR", press: () => void stage.element.exitVR(), closes: true },
    leavingButton(context, "Leave the room", context.leave),
  ];
  const lessons = [
    leavingButton(context, "Practise it", () => startAgain(undefined, "practice")),
    leavingButton(context, "Take it as a test", () => startAgain(undefined, "test")),
  ];
  const next =
    hasEnded(peer) && mayLeadTeam(peer.access) ? "Everyone here comes along." : "Friends will need the new code.";
  return [
    {
      heading: "Room code",
      items: [
        { type: "note", text: visit.code },
        { type: "note", text: `Friends type it at ${host}${pathname.replace(/\/$/, "")}` },
        ...(stage.inHeadset ? ways : []),
      ],
    },
    { heading: "Help", items: [...helpers.items(), settings.toggle("hints", "Show how each step is done")] },
    ...recordings.sections(),
    {
      heading: "A new room",
      items: [
        { type: "note", text: `This one is kept in the lobby. ${next}` },
        ...(peer.scene ? [leavingButton(context, "Start again", () => startAgain())] : []),
        ...(peer.scene?.places.size ? lessons : []),
        ...others.map(({ name, title }) => leavingButton(context, `Start: ${title}`, () => startAgain(name))),
      ],
    },
  ];
}

/** For a room that was started from an assembly. */
function draftSections({ draft }: Visit): Section[] {
  if (!draft) return [];
  const notes = draft.said.map((text): Item => ({ type: "note", text }));
  const saves = Object.entries(draft.files).map(
    ([name, bytes]): Item => ({ type: "button", label: `Save ${name}`, press: () => download(bytes, name) }),
  );
  const advice: Item = {
    type: "note",
    text: "To write its steps, save both files. The flags are for `joinery init --from`.",
  };
  return [{ heading: "Drafted from your model", items: [...notes, advice, ...saves] }];
}

type PagesContext = RoomPageContext &
  MendPageContext &
  Pick<RoomSession, "lesson" | "messages" | "chat" | "transport" | "worsen" | "signal">;

/** Adds the pages that are the same on every device. */
export function addPages(context: PagesContext, offered: OfferedScene[]): NetworkPage {
  const { menu, peer, visit, lesson, helpers, messages, chat, worsen, signal } = context;
  const network = new NetworkPage(peer, worsen);
  const timer = setInterval(() => network.sample(), SAMPLE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  menu.add("Room", () => siteKeySections(context));
  menu.add("Room", () => lesson?.sections(() => helpers.count === 0 && helpers.add()) ?? []);
  menu.add("Room", () => draftSections(visit));
  if (visit.draft)
    messages.say("this lesson was drafted from your model. What was assumed is under Menu, Room", "news");
  menu.add("Room", () => roomSections(context, offered));
  menu.add("Mend", () => mendSections(context));
  menu.add("Chat", () => chat.sections());
  menu.add("Comfort", () => [
    { heading: "Picture", items: [context.settings.toggle("adaptsQuality", "Simplify it when frames are missed")] },
  ]);
  menu.add("Network", () => network.sections());
  menu.add("Network", () => delaySections(context));
  return network;
}
