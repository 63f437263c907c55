import type { Peer } from "../../../assembly/api.ts";
import { type Network, type NetworkName, networks } from "../../../modules/emulation/networks.ts";
import type { LinkView } from "../../../peer/types.ts";
import type { Item, Section } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";

export const SAMPLE_MS = 500;
const SAMPLES_KEPT = 60;

/** `least` is the lowest that the top of its plot may be, so that a quiet link looks quiet. */
const MEASURES: { label: string; least: number; of(link: LinkView): number; say(value: number): string }[] = [
  { label: "Round trip", least: 100, of: (link) => link.roundTripMs, say: (ms) => `${Math.round(ms)} ms` },
  { label: "Loss", least: 10, of: (link) => 100 * link.loss, say: (percent) => `${percent.toFixed(1)}%` },
  {
    label: "Rate, in and out",
    least: 10,
    of: (link) => (link.sentBytesPerSecond + link.receivedBytesPerSecond) / 1000,
    say: (rate) => `${rate.toFixed(1)} kB/s`,
  },
];

const NAMED = new Map<string, (typeof networks)[NetworkName]>(Object.entries(networks));

/** The last half minute of each link, and the control that makes this participant's own links worse. */
export class NetworkPage {
  #history = new Map<string, LinkView[]>();
  #chosen = "none";

  constructor(
    private readonly peer: Pick<Peer, "status">,
    private readonly worsen: (network: Network | undefined) => void,
  ) {}

  /** The name of the network that is being added to the real one, if any is. */
  get worsenedTo(): string | undefined {
    return NAMED.has(this.#chosen) ? this.#chosen : undefined;
  }

  sample(): void {
    const heard = this.peer.status().links.filter(({ route }) => route !== "silent");
    const before = (peer: string): LinkView[] => this.#history.get(peer)?.slice(1 - SAMPLES_KEPT) ?? [];
    this.#history = new Map(heard.map((link) => [link.peer, [...before(link.peer), link]]));
  }

  sections(): Section[] {
    const links = [...this.#history.values()].map((history) => ({
      heading: history.at(-1)?.name ?? "Someone",
      items: MEASURES.map((measure) => plotOf(measure, history)),
    }));
    const alone: Section = {
      items: [{ type: "note", text: "Nobody else is here. Add a helper to have a link to watch." }],
    };
    return [{ items: this.#control() }, ...(links.length > 0 ? links : [alone])];
  }

  #control(): Item[] {
    const added = NAMED.get(this.#chosen);
    const set = (name: string): void => {
      this.#chosen = name;
      this.worsen(NAMED.get(name));
    };
    const options = ["none", ...NAMED.keys()].map((value) => ({ value, label: value }));
    const text = added
      ? `Adds ${added.delayMs} ± ${added.jitterMs} ms and ${+(100 * added.loss).toFixed(1)}% loss each way, to all but voice.`
      : "Choose a network to feel what it does to a carry.";
    return [
      { type: "choice", label: "Worsen my link", options, value: this.#chosen, set },
      { type: "note", text },
    ];
  }
}

function plotOf({ label, least, of, say }: (typeof MEASURES)[number], history: LinkView[]): Item {
  const values = history.map(of);
  const top = Math.max(least, ...values);
  return { type: "plot", label, values: values.map((value) => value / top), reading: say(values.at(-1) ?? 0) };
}

/** Ways to see, or to hide, what the network's delay does. */
export function delaySections({ peer, settings }: Pick<RoomSession, "peer" | "settings">): Section[] {
  const [challenge, { run }] = [peer.scene?.challenge, peer.status()];
  const display: Section = {
    heading: "Showing delay",
    items: [
      settings.toggle("perceptionFilter", "Perception filter"),
      { type: "note", text: "Shows a moving thing in the present near you, and in another's time near them." },
      ...(challenge ? [settings.toggle("ghost", "Ghost where others see it")] : []),
    ],
  };
  if (!challenge || !run) return [display];
  const { responseMs, steps, rollbacks, corrections } = run;
  const notes = [
    `This room's policy is ${challenge.timing}. Your own push shows after ${Math.round(responseMs)} ms.`,
    `Steps: ${steps.toLocaleString("en-GB")}. Rollbacks: ${rollbacks}. Corrections: ${corrections}.`,
  ];
  return [{ heading: "Timing", items: notes.map((text) => ({ type: "note", text })) }, display];
}
