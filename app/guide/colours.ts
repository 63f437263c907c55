import { colourSuggestedBy } from "../../assembly/colour-claims.ts";

/** Dark enough to carry white text. */
const COLOURS = ["#c8432b", "#2369bd", "#7d47b5", "#0f7f7a", "#b83378", "#a85d00", "#5f6b12", "#44566b"] as const;

/** From the number that a participant has claimed. A recording has only their name. */
export const colourOf = ({ colour, name = "" }: { colour?: number; name?: string }): string =>
  COLOURS[(colour ?? colourSuggestedBy(name)) % COLOURS.length] ?? COLOURS[0];
