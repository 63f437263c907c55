import { labelOf, type Person } from "../guide/company.ts";
import type { Item, Section } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import type { Voices } from "./voices.ts";

const note = (text: string): Item => ({ type: "note", text });

/** The menu's controls for this participant's microphone, and for how they hear each of the others. */
export function peoplePage(
  people: Person[],
  voices: Voices,
  settings: Settings,
  moreFor: (person: Person) => Item[],
): Section[] {
  const own: Item[] = [
    { type: "toggle", label: "Microphone", on: voices.microphone === "on", set: () => voices.toggleMicrophone() },
    settings.toggle("pushToTalk", "Push to talk"),
    note(microphoneInWords(voices, settings, people.find(({ role }) => role === "you")?.id ?? "")),
    ...(voices.ears.isAwake ? [] : [note("This browser is playing no sound yet. Press anything to start it.")]),
  ];
  const others = people
    .filter(({ role }) => role !== "you")
    .map((person) => {
      const isHeard = person.role === "here" || person.role === "away";
      return { heading: labelOf(person), items: [...(isHeard ? itemsFor(person, voices) : []), ...moreFor(person)] };
    })
    .filter(({ items }) => items.length > 0);
  const nobody = { heading: "Others", items: [note("Nobody else is here.")] };
  return [{ heading: "Your voice", items: own }, ...(others.length > 0 ? others : [nobody])];
}

function microphoneInWords(voices: Voices, settings: Settings, me: string): string {
  const { microphone, problem, speaking, isPushing } = voices;
  if (voices.isMutedByHost) return "A host has muted you. Nobody hears you, but you can use chat.";
  if (microphone === "off") return "Your microphone is off. Nobody hears you.";
  if (microphone === "asking") return "Answer the browser's question about the microphone.";
  if (microphone === "denied") return problem;
  if (microphone === "muted") return "You are muted. Nobody hears you.";
  if (settings.values.pushToTalk && !isPushing) return "You are heard only while you push to talk.";
  return speaking.has(me) ? "You are speaking." : "Your microphone is on.";
}

function itemsFor(person: Person, voices: Voices): Item[] {
  const { id, name, reach } = person;
  const { hearing } = voices;
  const { volume, muted, hidden } = hearing.of(person);
  const hide: Item = {
    type: "toggle",
    label: `Hide ${name}`,
    on: hidden,
    set: (on) => hearing.set(person, { hidden: on }),
  };
  if (hidden) return [note("Hidden: you do not see, hear or read them. They still see and hear you."), hide];
  if (reach === "relayed by a peer")
    return [note("No voice either way, as you reach them only through another person. Chat works."), hide];
  if (reach === "out of voice range")
    return [note("In a room this large, voice reaches only those nearest to you. Walk closer, or use chat."), hide];
  if (reach === "through the server")
    return [note("No voice either way, as you reach them only through the server. Chat works."), hide];
  if (!voices.hasLineTo(id)) return [note("No voice: a bot, or not yet connected."), hide];
  const state = voices.speaking.has(id) ? "Speaking" : "Not speaking";
  return [
    note(muted ? `${state}. Muted for you.` : `${state}.`),
    {
      type: "level",
      label: `Volume of ${name}`,
      value: volume,
      set: (value) => hearing.set(person, { volume: value }),
    },
    { type: "toggle", label: `Mute ${name}`, on: muted, set: (on) => hearing.set(person, { muted: on }) },
    hide,
  ];
}
