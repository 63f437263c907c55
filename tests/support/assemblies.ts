import { readFileSync } from "node:fs";
import { Document, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS, KHRTextureBasisu } from "@gltf-transform/extensions";
import { cloneDocument, draco, meshopt, quantize } from "@gltf-transform/functions";
import draco3d from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";
import sharp from "sharp";
import { BoxGeometry, CylinderGeometry, SphereGeometry } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { QUIET } from "../../modules/gltf/document.ts";

export function newModel() {
  const document = new Document().setLogger(QUIET);
  const [buffer, scene] = [document.createBuffer(), document.createScene()];
  const accessor = (type, { array }) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  /** Adds a node with a mesh of its own. */
  const add = (name, { attributes: { position, normal, uv }, index }, material = null) => {
    const primitive = document
      .createPrimitive()
      .setAttribute("POSITION", accessor("VEC3", position))
      .setAttribute("NORMAL", accessor("VEC3", normal))
      .setAttribute("TEXCOORD_0", accessor("VEC2", uv))
      .setIndices(accessor("SCALAR", index))
      .setMaterial(material);
    const node = document.createNode(name).setMesh(document.createMesh().addPrimitive(primitive));
    scene.addChild(node);
    return node;
  };
  return { document, add };
}

/** In millimetres, with Y up, and with no mesh shared: a base, two turned posts, and a top that two bolts hold. */
export function trestle(name = (given) => given) {
  const { document, add } = newModel();
  const bolt = () =>
    mergeGeometries([new CylinderGeometry(4, 4, 40), new CylinderGeometry(7, 7, 5).translate(0, 22.5, 0)]);
  add(name("Top:1"), new BoxGeometry(400, 10, 120).translate(0, 225, 0));
  for (const side of [-1, 1]) {
    add(name("M8_Bolt.001"), bolt().translate(side * 150, 210, 0));
    add(name("Post"), new BoxGeometry(30, 200, 60).rotateY(side * 0.5).translate(side * 150, 120, 0));
  }
  add(name("Base"), new BoxGeometry(500, 20, 200).translate(0, 10, 0));
  return document;
}

export const png = (side, colourAt) =>
  sharp(
    Buffer.from(Array.from({ length: side * side }, (_, at) => colourAt(at % side, Math.floor(at / side))).flat()),
    {
      raw: { width: side, height: side, channels: 4 },
    },
  )
    .png()
    .toBuffer();

/** A ball for each thing that a material can do, in two rows. The last is mirrored. */
export async function swatches() {
  const { document, add } = newModel();
  const texture = async (colourAt) =>
    document
      .createTexture()
      .setMimeType("image/png")
      .setImage(await png(8, colourAt));
  const checks = await texture((x, y) => ((x + y) % 2 ? [255, 40, 40, 255] : [20, 20, 255, 0]));
  const bumps = await texture((x) => (x % 2 ? [220, 128, 200, 255] : [36, 128, 200, 255]));
  const plain = () => document.createMaterial().setMetallicFactor(0);
  const sampled = plain().setBaseColorTexture(checks);
  sampled.getBaseColorTextureInfo().setMagFilter(9728).setWrapS(33071).setWrapT(33648);
  const materials = [
    plain().setBaseColorFactor([0, 0.5, 0, 0.3]).setAlphaMode("BLEND"),
    plain().setBaseColorTexture(checks).setAlphaMode("MASK").setDoubleSided(true),
    plain().setBaseColorFactor([0, 0, 0, 1]).setEmissiveFactor([1, 1, 1]).setEmissiveTexture(checks),
    plain().setBaseColorFactor([0.3, 0.3, 0.3, 1]).setNormalTexture(bumps).setRoughnessFactor(0.3),
    sampled,
    plain().setBaseColorFactor([0.6, 0.3, 0, 1]).setMetallicRoughnessTexture(checks),
  ];
  for (const [at, material] of materials.entries()) {
    const ball = new SphereGeometry(0.45, 12, 8);
    if (material === sampled) ball.attributes.uv.array.set(ball.attributes.uv.array.map((each) => 2 * each));
    add(`ball ${at}`, ball, material)
      .setTranslation([at % 3, Math.floor(at / 3), 0])
      .setScale([at === materials.length - 1 ? -1 : 1, 1, 1]);
  }
  return document;
}

/** A box with this texture, which is KTX2 unless it is a PNG. */
export function textured(
  image = readFileSync(new URL("../fixtures/magenta-over-green.ktx2", import.meta.url)),
  type = "image/ktx2",
) {
  const { document, add } = newModel();
  if (type === "image/ktx2") document.createExtension(KHRTextureBasisu).setRequired(true);
  const texture = document.createTexture().setMimeType(type).setImage(image);
  add("box", new BoxGeometry(), document.createMaterial().setMetallicFactor(0).setBaseColorTexture(texture));
  return document;
}

export const COMPRESSIONS = {
  plain: () => {},
  Draco: draco(),
  meshopt: meshopt({ encoder: MeshoptEncoder }),
  quantised: quantize(),
};

export async function compressed(document, how = "plain") {
  await MeshoptEncoder.ready;
  const encoders = { "draco3d.encoder": await draco3d.createEncoderModule(), "meshopt.encoder": MeshoptEncoder };
  const io = new NodeIO().setLogger(QUIET).registerExtensions(ALL_EXTENSIONS).registerDependencies(encoders);
  return io.writeBinary(await cloneDocument(document).setLogger(QUIET).transform(COMPRESSIONS[how]));
}
