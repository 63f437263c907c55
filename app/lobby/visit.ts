import type { PeerOptions } from "../../assembly/peer.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import type { ImposedNetwork } from "../../modules/emulation/imposed-network.ts";
import { limits } from "../../peer/limits.ts";
import { ownKeys, useKey } from "../../peer/storage/keyring.ts";

/** A lesson is practised, with each step shown, or is a test, with none. */
const MODES = ["practice", "test"] as const;
export type Mode = (typeof MODES)[number];

export const modeNamed = (name: unknown): Mode | undefined => MODES.find((mode) => mode === name);

/** All that is needed to enter a room. */
export interface Visit {
  code: string;
  name: string;
  /** From the invitation. */
  hostKey?: string;
  /** Set by whoever starts the room in the lobby. */
  isHost?: boolean;
  /** Set by whoever starts the room from a scene. */
  scene?: string;
  timing?: string;
  /** Set by whoever starts the room from a file. */
  file?: Uint8Array;
  /** Set by whoever brings a scene file, or starts again with the scene of the room that they left. */
  describedScene?: Scene;
  /** That scene first came from the server. */
  isServed?: boolean;
  /** Set by whoever brings an assembly: the files that were drafted from it, by name, and what was assumed. */
  draft?: { files: Record<string, Uint8Array>; said: string[] };
  mode?: Mode;
  /** In an experiment. `say` gives words to show in place of the next step. */
  study?: Pick<PeerOptions, "modules" | "tuning"> & {
    key: string;
    say(): string | undefined;
    network?: ImposedNetwork;
  };
  /** A first visit, with a helper who lets the person lead. */
  guided?: boolean;
  /** How many helpers come along from the last room. */
  helpers?: number;
}

/** Why a session was ended, when another follows at once. A headset then stays on. */
export const MOVING_ROOM = "moving room";

const [KINDS, BIRDS] = [
  ["Bold", "Brisk", "Calm", "Deft", "Handy", "Keen", "Merry", "Nimble", "Steady", "Sunny"],
  ["Finch", "Heron", "Lark", "Magpie", "Owl", "Plover", "Puffin", "Robin", "Swift", "Wren"],
];

/** For someone who gives no name. */
export const suggestName = (): string =>
  [KINDS, BIRDS].map((words) => words[Math.floor(Math.random() * words.length)]).join(" ");

export function faultInName(name: string): string | undefined {
  const { length } = [...name];
  if (length <= limits.nameLength) return undefined;
  return `That name is too long: it has ${length} characters, and the limit is ${limits.nameLength}.`;
}

/** Stands in for sessionStorage when that is forbidden or full, until a reload. */
const unstored = new Map<string, string>();

export const willReloadForget = (): boolean => unstored.size > 0;

export function recall(key: string): string | undefined {
  try {
    return unstored.get(key) ?? sessionStorage.getItem(`joinery.${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function keep(key: string, value: string): void {
  try {
    sessionStorage.setItem(`joinery.${key}`, value);
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

/** Outlives a reload, so that the new peer replaces the old avatar. */
export function personId(): string {
  const [high = 0] = crypto.getRandomValues(new Uint32Array(1));
  const id = recall("person") ?? high.toString(16).padStart(8, "0");
  keep("person", id);
  return id;
}

export function rememberVisit({ code, name, scene, timing, mode, guided, isHost }: Visit): void {
  useKey({ ...ownKeys()[0], name });
  keep("host", isHost ? "yes" : "");
  keep("code", code);
  keep("name", name);
  keep("scene", scene ?? "");
  keep("timing", timing ?? "");
  keep("mode", mode ?? "");
  keep("guided", guided ? "yes" : "");
}

/** The code of the room that this tab is recording, or was when its last session was cut off. */
export const recordedRoom = (): string | undefined => recall("recording") || undefined;

export const rememberRecordedRoom = (code: string | undefined): void => keep("recording", code ?? "");

export function lastVisit(): Visit | undefined {
  const [code, name] = [recall("code"), recall("name")];
  return code && name
    ? {
        code,
        name,
        scene: recall("scene") || undefined,
        timing: recall("timing") || undefined,
        mode: modeNamed(recall("mode")),
        guided: Boolean(recall("guided")),
        isHost: Boolean(recall("host")),
      }
    : undefined;
}
