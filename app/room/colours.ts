/** Dark enough to carry white text. */
const COLOURS = ["#c8432b", "#2369bd", "#7d47b5", "#0f7f7a", "#b83378", "#a85d00", "#4a55c7", "#55701a"] as const;

/** A participant's colour, the same on every page. */
export const colourOf = (peerId: string): string => COLOURS[Number.parseInt(peerId, 16) % COLOURS.length] ?? COLOURS[0];
