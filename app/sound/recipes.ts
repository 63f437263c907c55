import type { Happening } from "./happenings.ts";

/** One tone or hiss within an effect. Times are in seconds. */
export interface Layer {
  /** `noise` goes through a band-pass filter at `hertz`. */
  wave: "sine" | "triangle" | "sawtooth" | "noise";
  /** It slides evenly through these. */
  hertz: number[];
  gain: number;
  at?: number;
  lasts: number;
  /** It keeps its level, as a motor does. Otherwise it dies away as if struck. */
  holds?: boolean;
}

export type Effect = Happening["type"] | "chat";

/** Wood rings briefly, at pitches that are not harmonics of each other. */
const knock = (hertz: number, gain: number, at = 0): Layer[] => [
  { wave: "sine", hertz: [hertz * 1.3, hertz, hertz], gain, at, lasts: 0.16 },
  { wave: "sine", hertz: [hertz * 2.76], gain: gain * 0.5, at, lasts: 0.09 },
  { wave: "noise", hertz: [hertz * 6], gain: gain * 1.5, at, lasts: 0.05 },
];

const chime = (hertz: number, gain: number, at: number, lasts: number): Layer[] => [
  { wave: "triangle", hertz: [hertz], gain, at, lasts },
  { wave: "sine", hertz: [hertz * 2], gain: gain * 0.3, at, lasts: lasts / 2 },
];

const motor = (hertz: number[], lasts: number): Layer[] => [
  { wave: "sawtooth", hertz, gain: 0.1, lasts, holds: true },
  { wave: "triangle", hertz: hertz.map((each) => each * 4.1), gain: 0.05, lasts, holds: true },
];

const [C5, E5, G5, A5, C6, E6] = [523, 659, 784, 880, 1047, 1319];

export const RECIPES: Record<Effect, Layer[]> = {
  grab: knock(330, 0.2),
  release: [{ wave: "noise", hertz: [1100, 500], gain: 0.5, lasts: 0.14 }],
  land: [...knock(120, 0.4), ...knock(150, 0.12, 0.09)],
  knock: knock(170, 0.3),
  snap: [...knock(260, 0.25), ...knock(400, 0.4, 0.06)],
  drill: [
    ...motor([110, 290, 270, 280, 130], 0.55),
    { wave: "noise", hertz: [1800, 3200, 2400], gain: 0.2, at: 0.1, lasts: 0.38, holds: true },
  ],
  insert: [...chime(2600, 0.12, 0, 0.1), ...knock(620, 0.15, 0.02)],
  drive: [...motor([130, 200, 170, 110], 0.38), ...[0.36, 0.41, 0.46].flatMap((at) => knock(700, 0.2, at))],
  hammer: [0, 0.17].flatMap((at) => [...knock(180, 0.4, at), ...chime(2900 + at * 2000, 0.08, at, 0.14)]),
  takeOut: [...motor([100, 140, 230], 0.3), ...chime(3100, 0.12, 0.3, 0.2)],
  mark: [...chime(A5, 0.25, 0, 0.3), ...chime(E6, 0.25, 0.11, 0.6)],
  chat: [{ wave: "sine", hertz: [E5, A5, A5], gain: 0.25, lasts: 0.25 }],
  spill: [{ wave: "triangle", hertz: [A5, C5 / 2], gain: 0.25, lasts: 0.4 }],
  timeUp: [G5, E5, C5].flatMap((hertz, index) => chime(hertz / 2, 0.25, index * 0.3, 0.5 + index * 0.4)),
  finish: [
    ...[C5, E5, G5].flatMap((hertz, index) => chime(hertz, 0.22, 0.5 + index * 0.15, 0.5)),
    ...[C5, E5, G5, C6].flatMap((hertz) => chime(hertz, 0.14, 1, 2.2)),
  ],
};
