import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

// Joinery 0.1 (commit 68c9927) wrote these, from simulated rooms, and they are never made again. Each JSON file has what
// it showed of them. The storage is what its own code wrote to a stand-in for IndexedDB and localStorage.

const read = (name: string) => readFileSync(new URL(`../fixtures/release-0.1/${name}`, import.meta.url));

/** A half-built gazebo with things in hand, a yard with joins, the pump with its models, and a finished cube. */
export const OLD_ROOMS = ["gazebo", "yard", "pump", "cube"].map((name) => ({
  name,
  file: read(`${name}.joinery`),
  recorded: read(`${name}.joinrec`),
  expected: JSON.parse(read(`${name}.json`).toString()),
}));

/** One browser's, with all four rooms. The last seconds of three of them reached only localStorage. */
export const OLD_STORAGE: {
  version: number;
  rooms: { code: string; title: string; done: number; total: number; name: string; storedAtMs: number }[];
  updates: { code: string; update: string }[];
  localStorage: Record<string, string>;
} = JSON.parse(gunzipSync(read("storage.json.gz")).toString());
