/** Dark enough to carry white text. */
const COLOURS = ["#c8432b", "#2369bd", "#7d47b5", "#0f7f7a", "#b83378", "#a85d00", "#5f6b12", "#44566b"] as const;

/** Each participant's colour, by id. Every page gives the same, and no two share one until all are in use. */
export function coloursOf(everyone: readonly { id: string }[]): Map<string, string> {
  const colours = new Map<string, string>();
  const taken = new Set<number>();
  for (const id of everyone.map((person) => person.id).sort()) {
    if (taken.size === COLOURS.length) taken.clear();
    let index = Number.parseInt(id, 16) % COLOURS.length;
    while (taken.has(index)) index = (index + 1) % COLOURS.length;
    colours.set(id, COLOURS[index] ?? COLOURS[0]);
    taken.add(index);
  }
  return colours;
}

export const colourOf = (peerId: string, everyone: readonly { id: string }[]): string =>
  coloursOf(everyone).get(peerId) ?? COLOURS[0];
