import {
  type BufferGeometry,
  Color,
  DynamicDrawUsage,
  InstancedMesh,
  type Material,
  type Matrix4,
  type Object3D,
} from "three";

const FIRST_CAPACITY = 64;

/** Any number of copies of one geometry in one material, in one draw call. */
export class Batch {
  #mesh: InstancedMesh;

  constructor(
    private readonly parent: Object3D,
    private readonly geometry: BufferGeometry,
    private readonly material: Material,
    private readonly castsShadows: boolean,
  ) {
    this.#mesh = this.#allocate(FIRST_CAPACITY);
  }

  clear(): void {
    this.#mesh.count = 0;
    this.#mesh.visible = false;
  }

  free(): void {
    this.#mesh.removeFromParent().dispose();
  }

  add(matrix: Matrix4, colour: Color): void {
    if (this.#mesh.count === this.#mesh.instanceMatrix.count) this.#grow();
    const mesh = this.#mesh;
    mesh.setMatrixAt(mesh.count, matrix);
    mesh.setColorAt(mesh.count, colour);
    mesh.count += 1;
    mesh.visible = true;
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
  }

  #allocate(capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(this.geometry, this.material, capacity);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    // This makes the colour buffer, which is sized by the count.
    mesh.setColorAt(0, new Color());
    mesh.count = 0;
    mesh.frustumCulled = false;
    mesh.castShadow = this.castsShadows;
    mesh.receiveShadow = !this.material.transparent;
    mesh.renderOrder = this.material.depthTest ? 0 : 1;
    this.parent.add(mesh);
    return mesh;
  }

  #grow(): void {
    const full = this.#mesh;
    this.#mesh = this.#allocate(full.count * 2);
    this.#mesh.instanceMatrix.array.set(full.instanceMatrix.array);
    this.#mesh.instanceColor?.array.set(full.instanceColor?.array ?? []);
    this.#mesh.count = full.count;
    full.removeFromParent().dispose();
  }
}
