import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as Plot from "@observablehq/plot";
import { svgOf } from "../lab/report/svg.ts";

const OURS = "#1b6ca8";
const THEIRS = "#b5651d";

export interface Contender {
  name: string;
  isOurs: boolean;
  errorCm: number;
  roughness: number;
  kilobytesPerSecond: number;
}

export interface RoomCost {
  peers: number;
  /** Mean upload, in kbit/s. */
  byDistance: number;
  atOneRate: number;
}

async function save(folder: string, name: string, options: Plot.PlotOptions): Promise<void> {
  const svg = svgOf({ width: 760, marginTop: 36, marginBottom: 48, ...options });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, name), `${svg}\n`);
}

export function plotContenders(folder: string, contenders: Contender[]): Promise<void> {
  const caption = ({ errorCm, kilobytesPerSecond, roughness }: Contender): string =>
    `${errorCm.toFixed(2)} cm, ${kilobytesPerSecond.toFixed(1)} kB/s, roughness ${roughness.toFixed(1)}`;
  return save(folder, "hand-error.svg", {
    height: 84 + 40 * contenders.length,
    marginLeft: 230,
    marginRight: 255,
    x: { label: "Mean hand error on transatlantic (cm)", labelAnchor: "center", labelOffset: 40, labelArrow: false },
    y: { label: null, domain: contenders.map(({ name }) => name), tickSize: 0, padding: 0.3 },
    marks: [
      Plot.barX(contenders, { x: "errorCm", y: "name", fill: ({ isOurs }: Contender) => (isOurs ? OURS : THEIRS) }),
      Plot.text(contenders, { x: "errorCm", y: "name", text: caption, textAnchor: "start", dx: 6 }),
    ],
  });
}

export function plotRoomSizes(folder: string, costs: RoomCost[]): Promise<void> {
  const series = (y: keyof RoomCost, name: string, colour: string) => [
    Plot.line(costs, { x: "peers", y, stroke: colour, marker: "circle" }),
    Plot.text(costs.slice(-1), { x: "peers", y, text: () => name, fill: colour, textAnchor: "start", dx: 10 }),
  ];
  return save(folder, "room-size.svg", {
    height: 360,
    marginLeft: 60,
    marginRight: 150,
    x: {
      label: "Peers in the plaza",
      labelAnchor: "center",
      labelArrow: false,
      ticks: costs.map(({ peers }) => peers),
    },
    y: { label: "Mean upload of a peer (kbit/s)", labelArrow: false, grid: true, zero: true, nice: true },
    marks: [series("atOneRate", "full mesh, one rate", THEIRS), series("byDistance", "Joinery", OURS)],
  });
}
