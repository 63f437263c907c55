/** Dark enough to carry white text. */
const COLOURS = ["#c8432b", "#2369bd", "#7d47b5", "#0f7f7a", "#b83378", "#a85d00", "#4a55c7", "#44566b"] as const;

/** A participant's colour. Every page gives the same one, and no two share a colour until all are in use. */
export function colourOf(peerId: string, everyone: readonly { id: string }[]): string {
  const taken = new Set<number>();
  for (const id of everyone.map((person) => person.id).sort()) {
    if (taken.size === COLOURS.length) taken.clear();
    let index = Number.parseInt(id, 16) % COLOURS.length;
    while (taken.has(index)) index = (index + 1) % COLOURS.length;
    if (id === peerId) return COLOURS[index] ?? COLOURS[0];
    taken.add(index);
  }
  return COLOURS[0];
}
