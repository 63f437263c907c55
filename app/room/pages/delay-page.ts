import type { Section } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";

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
