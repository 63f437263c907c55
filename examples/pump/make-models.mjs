// Writes the pump set's models beside this file: node examples/pump/make-models.mjs
// Lengths are millimetres. Each model's size is printed, for scene.jsonc.
import { fileURLToPath } from "node:url";
import { Document, getBounds, NodeIO } from "@gltf-transform/core";
import { BoxGeometry, Color, CylinderGeometry, TorusGeometry } from "three";

const QUARTER = Math.PI / 2;
const BLUE = "#1f66b0";
const RED = "#c8281e";
const STEEL = "#b4bac0";

/** A cylinder along X, whose radius may change from one end to the other. */
const alongX = (from, to, radius, endRadius = radius) =>
  new CylinderGeometry(radius, endRadius, to - from, 24).rotateZ(QUARTER).translate((from + to) / 2, 0, 0);

/** The snail shell: a tube that widens as it winds round the shaft, and ends pointing up at Z = 170. */
function volute() {
  const [sides, steps] = [12, 40];
  const tube = new TorusGeometry(1, 1, sides, steps);
  for (let side = 0; side <= sides; side++) {
    for (let step = 0; step <= steps; step++) {
      const along = step / steps;
      const [turn, round] = [along * 2 * Math.PI, (side / sides) * 2 * Math.PI];
      const bore = 35 + 35 * along;
      const radius = 115 + 55 * along + bore * Math.cos(round);
      const [y, z] = [radius * Math.sin(turn), radius * Math.cos(turn)];
      tube.attributes.position.setXYZ(side * (steps + 1) + step, -bore * Math.sin(round), y, z);
    }
  }
  tube.computeVertexNormals();
  return tube;
}

const models = {
  // The shaft lies along X, through the origin.
  housing: {
    [BLUE]: [
      volute(),
      alongX(-50, 50, 140),
      alongX(-240, -50, 55, 90), // the bearing
      alongX(50, 140, 95, 65), // the inlet
      new CylinderGeometry(60, 70, 340, 24).translate(0, 170, 170), // the outlet
      new BoxGeometry(70, 130, 220).translate(0, -195, 0), // two legs, and the foot
      new BoxGeometry(30, 220, 80).translate(-190, -150, 0),
      new BoxGeometry(440, 24, 580).translate(-60, -268, 0),
    ],
    [STEEL]: [
      alongX(-280, -240, 25),
      alongX(140, 160, 120),
      new CylinderGeometry(120, 120, 20, 24).translate(0, 350, 170),
    ],
  },
  // It rises from the origin, and bends toward -Z.
  elbow: {
    [BLUE]: [new TorusGeometry(220, 60, 16, 12, QUARTER).rotateY(-QUARTER).translate(0, 20, -220)],
    [STEEL]: [
      new CylinderGeometry(120, 120, 20, 24).translate(0, 10, 0),
      alongX(220, 240, 120).rotateY(QUARTER).translate(0, 240, 0),
    ],
  },
  // It faces +Z.
  wheel: {
    [RED]: [
      new TorusGeometry(135, 15, 8, 32),
      ...[0, 1, 2, 3, 4].map((spoke) =>
        new CylinderGeometry(8, 11, 135, 8, 1, true).translate(0, 67.5, 0).rotateZ((spoke * 2 * Math.PI) / 5),
      ),
    ],
    [STEEL]: [alongX(-20, 20, 30).rotateY(QUARTER)],
  },
};

for (const [name, byColour] of Object.entries(models)) {
  const document = new Document();
  const buffer = document.createBuffer();
  const accessor = (type, { array }) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const mesh = document.createMesh(name);
  for (const [colour, geometries] of Object.entries(byColour)) {
    const material = document.createMaterial().setBaseColorFactor([...new Color(colour).toArray(), 1]);
    for (const { attributes, index } of geometries) {
      mesh.addPrimitive(
        document
          .createPrimitive()
          .setAttribute("POSITION", accessor("VEC3", attributes.position))
          .setAttribute("NORMAL", accessor("VEC3", attributes.normal))
          .setIndices(accessor("SCALAR", index))
          .setMaterial(material),
      );
    }
  }
  const scene = document.createScene().addChild(document.createNode(name).setMesh(mesh));
  document.getRoot().setDefaultScene(scene);
  await new NodeIO().write(fileURLToPath(new URL(`${name}.glb`, import.meta.url)), document);
  const { min, max } = getBounds(scene);
  console.log(`${name}.glb: "size": [${max.map((high, axis) => Math.round(high - min[axis])).join(", ")}]`);
}
