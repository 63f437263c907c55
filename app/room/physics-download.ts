import rapierUrl from "@dimforge/rapier3d-compat?url";
import type { Physics } from "../../modules/physics/engine.ts";
import { startPhysics } from "../../modules/physics/rapier.ts";
import type { RapierModule } from "../../modules/physics/rapier-shapes.ts";
import type { Warning } from "../guide/company.ts";
import { retry } from "../retry.ts";

const RETRYING = "The physics has not loaded yet, so what you let go of may hang in the air. Still trying.";
const BROKEN = "This browser cannot run the physics, so what you let go of may hang in the air. Try another browser.";

let physics: Promise<Physics> | undefined;
let problem: string | undefined;

export const physicsWarnings = (): Warning[] => (problem ? [{ text: problem, urgent: true }] : []);

/** Downloads Rapier once for the page, however many attempts that takes. */
export function downloadPhysics(): Promise<Physics> {
  physics ??= retry(importRapier).then(start);
  return physics;
}

function importRapier(failures: number): Promise<RapierModule> {
  if (failures > 0) problem = RETRYING;
  // Some browsers remember a failed import by its address, so each attempt needs a new one.
  return import(/* @vite-ignore */ failures > 0 ? `${rapierUrl}?retry=${failures}` : rapierUrl);
}

async function start(rapier: RapierModule): Promise<Physics> {
  problem = undefined;
  return startPhysics(rapier).catch((error: unknown) => {
    problem = BROKEN;
    throw error;
  });
}
