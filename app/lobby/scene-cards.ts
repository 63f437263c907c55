import { byId, make } from "../dom.ts";
import type { OfferedScene } from "./offered-scenes.ts";

const PICTURES = import.meta.glob<string>("./pictures/*.webp", { eager: true, import: "default", query: "?no-inline" });

/** The times are estimates for people who have not done it before. */
const ABOUT: Record<string, [sentence: string, time: string, people: string]> = {
  gazebo: ["Raise six posts, their beams and a roof, with one tool between you.", "30 minutes", "2 to 6 people"],
  archway: ["Two posts and a beam: every kind of step, once.", "5 minutes", "2 people"],
  bookcase: ["Flat-pack furniture, step by step, in the workshop.", "10 minutes", "1 person"],
  stretcher: ["Carry a loose load along a path, and keep it level.", "3 minutes", "2 people"],
  cube: ["Lift what nobody can grab, by pressing from opposite sides.", "2 minutes", "2 people"],
  yard: ["Nail and screw together whatever you like.", "No time limit", "1 or more"],
  plaza: ["An open square, to meet and talk in.", "No time limit", "A crowd"],
};

export function pictureOf(scene: string | undefined, own?: string): HTMLImageElement {
  const src = own ?? PICTURES[`./pictures/${scene}.webp`];
  return make("img", { src: src ?? "icon.svg", alt: "", width: 240, height: 135, className: src ? "" : "plain" });
}

/** Fills the lobby's choice of scenes. */
export function listScenes(offered: OfferedScene[], wanted: string | undefined): void {
  const scenes = byId("scenes");
  for (const old of scenes.querySelectorAll("label")) old.remove();
  for (const [index, { name, title, isBuiltIn }] of offered.entries()) {
    const [sentence, ...facts] = (isBuiltIn && ABOUT[name]) || ["A scene from this site's owner, or your own."];
    const about = make("span", { id: `about-scene-${index}`, textContent: sentence });
    about.append(make("small", { textContent: facts.map((fact) => fact.replaceAll(" ", "\u00a0")).join(" · ") }));
    const checked = index === 0 || name === wanted;
    const radio = make("input", { type: "radio", name: "scene", value: name, checked, ariaLabel: title });
    radio.setAttribute("aria-describedby", about.id);
    const heading = make("strong");
    heading.append(radio, ` ${title}`);
    const card = make("label", { className: "scene" });
    card.append(pictureOf(isBuiltIn ? name : undefined), heading, about);
    scenes.append(card);
  }
}
