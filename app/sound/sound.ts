import type { Peer } from "../../assembly/api.ts";
import { reach } from "../../assembly/world/reach.ts";
import { length } from "../../peer/math.ts";
import { effortsIn } from "../guide/challenge.ts";
import type { Person } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import type { Item, Menu } from "../menu/menu.ts";
import type { SessionEvents } from "../session-events.ts";
import { Effects } from "./effects.ts";
import { type Happening, type Memory, witness } from "./happenings.ts";
import { peoplePage } from "./people-page.ts";
import { type Strain, strainsOf } from "./strain.ts";
import { type VibrationContext, vibrate } from "./vibration.ts";
import type { Voices } from "./voices.ts";

const PULSES: Partial<Record<Happening["type"], [strength: number, ms: number]>> = {
  grab: [0.35, 30],
  release: [0.15, 20],
  knock: [0.7, 40],
  snap: [0.8, 70],
  drill: [0.55, 500],
  insert: [0.4, 25],
  drive: [0.7, 400],
  hammer: [1, 90],
  takeOut: [0.5, 300],
  finish: [0.6, 600],
  spill: [0.9, 120],
  timeUp: [0.3, 600],
};

interface SoundContext extends VibrationContext {
  peer: Peer;
  voices: Voices;
  messages: Messages;
  menu: Menu;
  events: SessionEvents;
  signal: AbortSignal;
}

/** Voices, effects and vibration. `moreFor` gives what else the menu offers for a person. */
export function startSound(context: SoundContext, moreFor: (person: Person) => Item[]): void {
  const { peer, voices, settings, messages, events, signal } = context;
  const effects = new Effects(voices.ears);
  let memory: Memory | undefined;
  let strains: Strain[] = [];

  events.on("frame", ({ situation, cues }) => {
    voices.ears.update(cues.eyes);
    const seen = witness(memory, situation);
    memory = seen.memory;
    for (const { type, position, hands, peer: by = "" } of seen.happenings) {
      if (!voices.hidden.has(by)) effects.play(type, position, settings.values.effectsVolume);
      const pulse = PULSES[type];
      if (pulse) for (const hand of hands) vibrate(context, hand, ...pulse);
    }
    strains = strainsOf(situation, strains);
    const felt = situation.view.challenge ? effortsIn(situation).filter((effort) => effort.peer === peer.id) : strains;
    for (const { hand, share } of felt) vibrate(context, hand, share);
    for (const { hand, offset, isBlocked } of situation.view.contacts)
      if (isBlocked) vibrate(context, hand, (0.6 * length(offset)) / reach.yield);
  });
  // What was done while the tab was hidden is old news when it comes back.
  const forget = (): void => {
    memory = undefined;
  };
  document.addEventListener("visibilitychange", forget, { signal });

  peer.on("chat", (line) => {
    if (voices.hidden.has(line.peer)) return;
    const writer = peer.view().avatars.find(({ id }) => id === line.peer);
    effects.play("chat", writer?.head.position, settings.values.effectsVolume);
  });
  voices.events.on("denied", (problem) => messages.say(problem));
  voices.events.on("restored", (news) => messages.say(news, "news"));
  addToMenu(context, effects, moreFor);
}

function addToMenu(
  { menu, voices, settings, events }: Pick<SoundContext, "menu" | "voices" | "settings" | "events">,
  effects: Effects,
  moreFor: (person: Person) => Item[],
): void {
  let people: Person[] = [];
  events.on("company", (company) => {
    people = company.people;
  });
  menu.add("People", () => peoplePage(people, voices, settings, moreFor));

  const set = (effectsVolume: number): void => {
    settings.set({ effectsVolume });
    effects.play("grab", undefined, effectsVolume);
  };
  menu.add("Comfort", () => [
    {
      heading: "Sound and touch",
      items: [
        { type: "level", label: "Effects volume", value: settings.values.effectsVolume, set },
        settings.toggle("vibration", "Controller vibration"),
      ],
    },
  ]);
}
