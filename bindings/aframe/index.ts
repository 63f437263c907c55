import { registerAudioSource } from "./audio-source.ts";
import { connection, options } from "./connection.ts";
import { registerGrabbable } from "./grabbable.ts";
import { registerHandControls } from "./hand-controls.ts";
import { createNetworkId, registerNetworked } from "./networked.ts";
import { warnOnce, warnUnsupported, whenLoaded } from "./page.ts";
import type { Replica } from "./replica.ts";
import { replicas } from "./replicas.ts";
import { schemas } from "./schemas.ts";
import type { Naf, Xyz } from "./types.ts";

export type { Naf, Schema } from "./types.ts";

if (typeof AFRAME === "undefined") throw new Error("Joinery's A-Frame bindings need A-Frame. Load it first.");
if (AFRAME.components.networked) {
  throw new Error("`networked` is already registered. Remove networked-aframe's script, which Joinery's replaces.");
}

const NOT_NETWORKED = "neither that element nor any above it has the networked component";

function networkedAbove(el: Element): HTMLElement | null {
  return el.closest<HTMLElement>("[networked]");
}

function replicaAbove(el: Element): Replica | undefined {
  const networked = networkedAbove(el);
  return networked ? replicas.byElement.get(networked) : undefined;
}

function requireNetworked(el: Element): Replica | undefined {
  if (!networkedAbove(el)) throw new Error(NOT_NETWORKED);
  return replicaAbove(el);
}

const almostEqualVec3 = (a: Xyz, b: Xyz, epsilon: number): boolean =>
  Math.abs(a.x - b.x) < epsilon && Math.abs(a.y - b.y) < epsilon && Math.abs(a.z - b.z) < epsilon;

function elementsById(): Record<string, HTMLElement> {
  const loaded = [...replicas.byElement.values()].filter(({ el }) => el.components.networked?.initialized);
  return Object.assign(Object.create(null), Object.fromEntries(loaded.map(({ data, el }) => [data.networkId, el])));
}

/** Also the page's global `NAF`. */
export const NAF: Naf = {
  get clientId() {
    return connection.room?.id ?? "";
  },
  get app() {
    return connection.joined?.settings.app ?? "";
  },
  get room() {
    return connection.joined?.settings.room ?? "";
  },
  options,
  connection,
  schemas,
  entities: {
    get entities() {
      return elementsById();
    },
    getEntity: (networkId) => elementsById()[networkId] ?? null,
    hasEntity: (networkId) => networkId in elementsById(),
  },
  utils: {
    async getNetworkedEntity(el) {
      const networked = networkedAbove(el);
      if (!networked) throw new Error(NOT_NETWORKED);
      await whenLoaded(networked);
      return networked;
    },
    takeOwnership: (el) => requireNetworked(el)?.takeOwnership() ?? false,
    isMine: (el) => requireNetworked(el)?.isMine() ?? false,
    getNetworkId: (el) => replicaAbove(el)?.data.networkId ?? null,
    getNetworkOwner: (el) => replicaAbove(el)?.data.owner ?? null,
    getCreator: (el) => replicaAbove(el)?.data.creator ?? null,
    createNetworkId,
    almostEqualVec3,
    vectorRequiresUpdate: (epsilon) => () => {
      let last: Xyz | undefined;
      return (value) => {
        if (last && almostEqualVec3(last, value, epsilon)) return false;
        last = { x: value.x, y: value.y, z: value.z };
        return true;
      };
    },
  },
  adapters: { register: (name) => warnOnce(`the adapter "${name}" is not used, since Joinery has its own transport.`) },
};

Object.assign(globalThis, { NAF });

// Systems tick in this order, so a hand has moved before what it holds is shown.
registerGrabbable();
registerNetworked();
registerHandControls();
registerAudioSource();
AFRAME.registerComponent("networked-video-source", {
  schema: { streamName: { default: "video" } },
  init: () => warnUnsupported("networked-video-source"),
});
