import { markdownTable } from "markdown-table";
import type { Fidelity, Spread } from "./fidelity.ts";

const HEADINGS = ["Hands, cm", "Hands, °", "Head, cm", "Head, °", "Roughness", "Frozen", "Packets/s", "kB/s"];

const both = ({ mean, p95 }: Spread, digits: number): string => `${mean.toFixed(digits)} / ${p95.toFixed(digits)}`;

/** Each error is given as "mean / p95". */
export function fidelityTable(heading: string, rows: [label: string, fidelity: Fidelity][]): string {
  const cells = rows.map(([label, { hands, head, roughness, frozenShare, packetsPerSecond, bytesPerSecond }]) => [
    label,
    ...[hands, head].flatMap(({ positionCm, angleDegrees }) => [both(positionCm, 2), both(angleDegrees, 1)]),
    roughness?.toFixed(2) ?? "-",
    `${(100 * frozenShare).toFixed(1)}%`,
    packetsPerSecond.toFixed(0),
    (bytesPerSecond / 1000).toFixed(2),
  ]);
  return markdownTable([[heading, ...HEADINGS], ...cells]);
}
