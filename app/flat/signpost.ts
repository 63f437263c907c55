import { byId, setText } from "../dom.ts";
import { wordFor } from "../guide/pointer.ts";

/** In per cent of the window, from its middle. */
const OUT = { across: 32, up: 24 };

/** Points toward a target that is out of view, or hides. `way` is in radians from the right, anticlockwise. */
export function showSignpost(way: number | undefined): void {
  const signpost = byId("signpost");
  signpost.hidden = way === undefined;
  if (way === undefined) return;
  setText(signpost, `Look ${wordFor(way)}`);
  signpost.style.left = `${50 + OUT.across * Math.cos(way)}%`;
  signpost.style.top = `${50 - OUT.up * Math.sin(way)}%`;
  signpost.style.setProperty("--way", `${-way}rad`);
}
