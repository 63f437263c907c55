import {
  Box3,
  type BufferGeometry,
  Color,
  EquirectangularReflectionMapping,
  Float32BufferAttribute,
  LoadingManager,
  type Material,
  Mesh,
  MeshStandardMaterial,
  SRGBColorSpace,
  Texture,
  Vector3,
} from "three";
import { GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { checkedGlb } from "../../modules/gltf/document.ts";
import { canvasOf, textureOf } from "./textures.ts";

/** All of a model that has one material. Together, a model's surfaces fill a unit cube. */
export interface Surface {
  geometry: BufferGeometry;
  material: Material;
}

/** The loader would fetch each image from a blob: address, which the content security policy forbids. */
function imagesInPlace(parser: GLTFParser): GLTFLoaderPlugin {
  const images = new Map<number, Promise<Texture>>();
  const decode = async (index: number): Promise<Texture> => {
    const blob = new Blob([await parser.getDependency("bufferView", parser.json.images[index].bufferView)]);
    const bitmap = await createImageBitmap(blob, { premultiplyAlpha: "none", colorSpaceConversion: "none" });
    return Object.assign(new Texture(bitmap), { needsUpdate: true });
  };
  parser.loadImageSource = async (index) => {
    const image = images.get(index) ?? decode(index);
    images.set(index, image);
    return (await image).clone();
  };
  return { name: "images in place" };
}

/** three.js has dropped these materials, and would draw them white. */
function specularGlossiness(parser: GLTFParser): GLTFLoaderPlugin {
  const name = "KHR_materials_pbrSpecularGlossiness";
  return {
    name,
    async extendMaterialParams(index, settings) {
      const given = parser.json.materials[index].extensions?.[name];
      if (!given) return;
      const { diffuseFactor = [1, 1, 1, 1], diffuseTexture, glossinessFactor = 1, specularGlossinessTexture } = given;
      const roughness = specularGlossinessTexture ? 1 - glossinessFactor / 2 : 1 - glossinessFactor;
      Object.assign(settings, {
        color: new Color().fromArray(diffuseFactor),
        opacity: diffuseFactor[3],
        metalness: 0,
        roughness,
      });
      if (diffuseTexture) await parser.assignTexture(settings, "map", diffuseTexture, SRGBColorSpace);
    },
  };
}

/** Metal shows only what it mirrors, and is black without this. */
function surroundings(): Texture {
  const pen = canvasOf(128, 64);
  const gradient = pen.createLinearGradient(0, 0, 0, 64);
  for (const [at, colour] of ["#f4f7fb", "#ffffff", "#c9cdd0", "#8b8a82", "#6f6d66"].entries())
    gradient.addColorStop(at / 4, colour);
  pen.fillStyle = gradient;
  pen.fillRect(0, 0, 128, 64);
  return Object.assign(textureOf(pen), { mapping: EquirectangularReflectionMapping });
}

const SURROUNDINGS = surroundings();

/** Rejects a model that is damaged, or that refers to anything outside itself. */
export async function readSurfaces(file: Uint8Array): Promise<Surface[]> {
  const manager = new LoadingManager().setURLModifier((url) => {
    throw new Error(`a model may not fetch ${url}`);
  });
  const { scene } = await new GLTFLoader(manager)
    .register(imagesInPlace)
    .register(specularGlossiness)
    .parseAsync((await checkedGlb(file)).slice().buffer, "");
  scene.updateMatrixWorld(true);
  const alike = new Map<string, { material: Material; geometries: BufferGeometry[] }>();
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const geometry = placed(mesh);
    const layout = Object.entries(geometry.attributes).map(([name, { itemSize }]) => name + itemSize);
    const key = [mesh.material.uuid, ...layout.sort()].join();
    const group = alike.get(key) ?? { material: mesh.material, geometries: [] as BufferGeometry[] };
    alike.set(key, group);
    group.geometries.push(geometry);
  });
  const surfaces = [...alike.values()].map(({ material, geometries }) => {
    // The scene's own lights already light what is not metal.
    if (material instanceof MeshStandardMaterial)
      Object.assign(material, { envMap: SURROUNDINGS, envMapIntensity: 0.1 + 0.9 * material.metalness });
    return { material, geometry: Object.assign(mergeGeometries(geometries), { name: "model" }) };
  });
  fillUnitCube(surfaces.map(({ geometry }) => geometry));
  return surfaces;
}

/** A mesh's geometry where the model has it, in a form that merges with any other. */
function placed({ geometry: given, matrixWorld }: Mesh): BufferGeometry {
  const geometry = given.clone();
  geometry.morphAttributes = {};
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    const { count, itemSize } = attribute;
    const values = new Float32Array(count * itemSize).map((_, at) =>
      attribute.getComponent(Math.floor(at / itemSize), at % itemSize),
    );
    geometry.setAttribute(name, new Float32BufferAttribute(values, itemSize));
  }
  const corners = Array.from(geometry.index?.array ?? Array(geometry.getAttribute("position").count).keys());
  corners.length -= corners.length % 3;
  return geometry.setIndex(matrixWorld.determinant() < 0 ? corners.reverse() : corners).applyMatrix4(matrixWorld);
}

function fillUnitCube(geometries: BufferGeometry[]): void {
  const bounds = new Box3();
  for (const geometry of geometries) {
    geometry.computeBoundingBox();
    if (geometry.boundingBox) bounds.union(geometry.boundingBox);
  }
  const [middle, size] = [bounds.getCenter(new Vector3()), bounds.getSize(new Vector3())];
  for (const geometry of geometries)
    geometry.translate(-middle.x, -middle.y, -middle.z).scale(1 / (size.x || 1), 1 / (size.y || 1), 1 / (size.z || 1));
}
