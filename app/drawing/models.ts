import {
  Box3,
  BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  LoadingManager,
  type Material,
  Matrix3,
  Mesh,
  MeshLambertMaterial,
  type MeshStandardMaterial,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
  Vector2,
  Vector3,
} from "three";
import { GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import type { Model } from "../../modules/assets/model.ts";
import { packModel } from "../../modules/assets/pack.ts";

/** All of a model that has one texture, or none. Together, a model's surfaces fill a unit cube. */
export interface Surface {
  geometry: BufferGeometry;
  material: Material;
}

type ModelMesh = Mesh<BufferGeometry, MeshStandardMaterial>;

/** The loader would fetch each image from a blob: address, which the content security policy forbids. */
function texturesInPlace(parser: GLTFParser): GLTFLoaderPlugin {
  const textures = new Map<number, Promise<Texture>>();
  const decode = async (source: number): Promise<Texture> => {
    const bytes = await parser.getDependency("bufferView", parser.json.images[source].bufferView);
    const texture = new Texture(await createImageBitmap(new Blob([bytes]), { premultiplyAlpha: "none" }));
    return Object.assign(texture, { flipY: false, wrapS: RepeatWrapping, wrapT: RepeatWrapping, needsUpdate: true });
  };
  return {
    // Under this name it replaces the loader's own plugin, which would be asked first.
    name: "EXT_texture_webp",
    loadTexture(index) {
      const { source, extensions } = parser.json.textures[index];
      const image: number = source ?? extensions?.EXT_texture_webp?.source;
      const texture = textures.get(image) ?? decode(image);
      textures.set(image, texture);
      return texture;
    },
  };
}

/** three.js has dropped these materials, and would draw them white. */
function specularGlossiness(parser: GLTFParser): GLTFLoaderPlugin {
  const name = "KHR_materials_pbrSpecularGlossiness";
  return {
    name,
    async extendMaterialParams(index, settings) {
      const { diffuseFactor, diffuseTexture } = parser.json.materials[index].extensions?.[name] ?? {};
      if (diffuseFactor) settings.color = new Color().fromArray(diffuseFactor);
      if (diffuseTexture) await parser.assignTexture(settings, "map", diffuseTexture, SRGBColorSpace);
    },
  };
}

/** Rejects a model that is damaged, or that refers to anything outside itself. */
async function readModel(file: Uint8Array): Promise<Surface[]> {
  // It came from a peer, so it is held to the same rules as a file, with nothing beside it.
  const { bytes } = await packModel("model", async (path) => (path === "model" ? file : undefined));
  const manager = new LoadingManager().setURLModifier((url) => {
    throw new Error(`a model may not fetch ${url}`);
  });
  const { scene } = await new GLTFLoader(manager)
    .register(texturesInPlace)
    .register(specularGlossiness)
    .parseAsync(bytes.slice().buffer, "");
  scene.updateMatrixWorld(true);
  const byImage = new Map<unknown, ModelMesh[]>();
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const image = mesh.material.map?.source;
    byImage.set(image, [...(byImage.get(image) ?? []), mesh]);
  });
  const surfaces = [...byImage.values()].map(merged);
  fillUnitCube(surfaces.map(({ geometry }) => geometry));
  return surfaces;
}

/** One draw call for them all: each mesh's colour and place go into its corners. */
function merged(meshes: ModelMesh[]): Surface {
  const lists = { position: [] as number[], normal: [] as number[], color: [] as number[], uv: [] as number[] };
  const [vector, spot, tint] = [new Vector3(), new Vector2(), new Color()];
  for (const { geometry: given, material, matrixWorld } of meshes) {
    const geometry = given.index ? given.toNonIndexed() : given;
    if (!geometry.hasAttribute("normal")) geometry.computeVertexNormals();
    const { map, color: base } = material;
    const { color, [`uv${map?.channel || ""}`]: uv } = geometry.attributes;
    const [position, normal] = [geometry.getAttribute("position"), geometry.getAttribute("normal")];
    const turn = new Matrix3().getNormalMatrix(matrixWorld);
    const isMirrored = matrixWorld.determinant() < 0;
    map?.updateMatrix();
    for (let index = 0; index < position.count - (position.count % 3); index++) {
      const corner = isMirrored ? index + 2 - 2 * (index % 3) : index;
      lists.position.push(...vector.fromBufferAttribute(position, corner).applyMatrix4(matrixWorld));
      lists.normal.push(...vector.fromBufferAttribute(normal, corner).applyNormalMatrix(turn));
      lists.color.push(...(color ? tint.fromBufferAttribute(color, corner).multiply(base) : base));
      if (map && uv) spot.set(uv.getX(corner), uv.getY(corner)).applyMatrix3(map.matrix);
      lists.uv.push(spot.x, spot.y);
    }
  }
  const geometry = new BufferGeometry();
  for (const [name, list] of Object.entries(lists))
    geometry.setAttribute(name, new Float32BufferAttribute(list, name === "uv" ? 2 : 3));
  const map = meshes[0]?.material.map?.clone() ?? null;
  if (map) Object.assign(map, { channel: 0, matrixAutoUpdate: false, matrix: new Matrix3() });
  return { geometry, material: new MeshLambertMaterial({ map, vertexColors: true, side: DoubleSide }) };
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

const read = new Map<string, Surface[] | "reading" | "unreadable">();

/** Undefined until the model has arrived and been read, and for good if it cannot be. */
export function surfacesOf({ hash, bytes }: Model): Surface[] | undefined {
  const known = read.get(hash);
  if (!known && bytes) {
    read.set(hash, "reading");
    readModel(bytes).then(
      (surfaces) => read.set(hash, surfaces),
      (error: unknown) => {
        console.warn("A model cannot be read, and is drawn as a box.", error);
        read.set(hash, "unreadable");
      },
    );
  }
  return typeof known === "object" ? known : undefined;
}
