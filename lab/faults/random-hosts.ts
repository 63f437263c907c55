import { bytesToHex } from "@noble/hashes/utils.js";
import { RoomAccess } from "../../peer/access/access.ts";
import { keyPairOf } from "../../peer/access/keys.ts";
import { ROLES, type Room } from "../../peer/types.ts";
import type { HostingOptions } from "../simulation/network.ts";
import type { Chance } from "./chance.ts";

/** Has whoever takes themselves to be a host decide things at random. */
export class RandomHosts {
  /** Secret keys, by their fingerprints. */
  readonly #keys = new Map<string, string>();

  constructor(private readonly chance: Chance) {}

  /** For a newcomer, or for the person of `earlier` again. */
  optionsFor(earlier?: Room): HostingOptions {
    const made = bytesToHex(Uint8Array.from({ length: 32 }, () => this.chance.between(1, 255)));
    const key = this.#keys.get(earlier?.access.keyOf(earlier.id) ?? "") ?? made;
    const host = this.#keys.size === 0;
    this.#keys.set(keyPairOf(key).fingerprint, key);
    return { key, host };
  }

  /** Returns what was decided, if anything. */
  decide({ access }: Room): string | undefined {
    const { chance } = this;
    const key = chance.pick([...this.#keys.keys()]) ?? "";
    const role = chance.pick([...ROLES]) ?? "member";
    const snapshot = chance.pick([...access.snapshots]);
    const [name, decide] =
      chance.pick(
        Object.entries({
          [`make ${key} a ${role}`]: () => access.setRole(key, role),
          [`make ${key} a host too`]: () => access.setRole(key, "host"),
          [`remove ${key}`]: () => access.remove(key),
          [`admit ${key}`]: () => access.admit(key),
          "lock or unlock": () => access.lock(!access.isLocked),
          "take a snapshot": () => access.takeSnapshot(),
          "go back": () => access.goBack(snapshot ?? new Uint8Array()),
        }),
      ) ?? [];
    return decide?.().ok ? name : undefined;
  }

  /** The key of someone whom that peer takes to be a host. */
  hostKnownTo({ access }: Room): HostingOptions {
    const policy = RoomAccess.gateOf(access).store?.policy;
    const [, key] = [...this.#keys].find(([fingerprint]) => policy?.standingOf(fingerprint) === "host") ?? [];
    return { key };
  }

  letEveryoneIn({ access }: Room): void {
    for (const fingerprint of this.#keys.keys()) access.setRole(fingerprint, "member");
    access.lock(false);
  }
}
