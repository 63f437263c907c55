/** The text of a small scene for people to change. `schema` is where their editor finds the JSON Schema. */
export const starterScene = (
  name: string,
  schema: string,
): string => `// A garden bench: two legs, and a seat that takes two people.
// X is to the right, Y is up, and Z is toward where people start. The guide is docs/scenes.md.
{
  "$schema": ${JSON.stringify(schema)},
  "format": 2,
  "name": ${JSON.stringify(name)},
  "title": "Garden bench",
  "units": "cm", // or "m", or "mm"
  "start": [0, 0, 400],

  // What there is. Everything about a kind is measured from its middle.
  "kinds": {
    // A wooden box, unless it has "shapes", or a glTF file such as "model": "leg.glb".
    "leg": { "size": [10, 42, 36] },
    // Over 15 kg takes two people, and so two grips.
    "seat": { "size": [160, 5, 40], "weight": 18, "grips": [[-70, 0, 0], [70, 0, 0]], "reversible": true },
    "screw": {
      "size": [2, 2, 9],
      "fastener": { "needsHole": true, "drivenBy": "screwdriver" },
      "shapes": [{ "shape": "cone", "size": [2, 9, 2], "rotation": [-90, 0, 0], "material": "metal" }]
    },
    "driver": {
      "size": [7, 8, 20],
      "tool": { "tip": [0, 0, -20], "attachments": ["drill", "screwdriver"] },
      "shapes": [{ "size": [7, 8, 20], "material": "paint", "colour": "#f2a900" }]
    }
  },

  // Where parts come from. A stack stands on its position, and never runs out unless it has a "count".
  "stacks": [
    { "makes": "leg", "size": [50, 40, 50], "position": [-150, 0, 180] },
    { "makes": "seat", "size": [160, 20, 40], "position": [0, 0, -180] },
    { "makes": "screw", "size": [30, 80, 30], "position": [160, 0, 150] }
  ],
  "tools": [{ "kind": "driver", "position": [90, 84, 200] }],
  // Solid scenery: here, something for the tool to lie on.
  "props": [{ "size": [36, 80, 36], "position": [90, 0, 200] }],

  // Where parts go. A place's position is the middle of its part.
  "plan": [
    // A row of two, called leg-1 and leg-2. With no points, each is fixed as soon as it is put there.
    { "id": "leg-{i}", "kind": "leg", "position": [-55, 21, 0], "repeat": { "row": 2, "step": [110, 0, 0] } },
    {
      "id": "seat",
      "kind": "seat",
      "position": [0, 44.5, 0],
      "needs": ["leg-1", "leg-2"],
      // One person holds it while another drills, and drives a screw, at each point.
      "points": [
        { "fastener": "screw", "position": [-55, 2.5, 0], "direction": [0, -1, 0], "onto": "leg-1" },
        { "fastener": "screw", "position": [55, 2.5, 0], "direction": [0, -1, 0], "onto": "leg-2" }
      ]
    }
  ]
}
`;
