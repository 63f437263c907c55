import {
  CircleGeometry,
  Color,
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  type Scene as World,
} from "three";
import { fenceRadius, type Scene } from "../../assembly/scene/scene.ts";
import { Brush } from "./brush.ts";
import { GARDEN_FOG, plantGarden, skyDome } from "./garden.ts";
import { surfacesOf } from "./models.ts";
import { concrete, lawn } from "./textures.ts";
import { buildWorkshop } from "./workshop.ts";

const GROUND_RADIUS = 200;
const LIGHT = {
  outdoors: { sky: "#e8f2ff", ground: "#b0ad8a", fill: 1.75, key: "#fff1d6", strength: 2.2, from: [7, 12, 8] },
  indoors: { sky: "#ffffff", ground: "#b9b5ad", fill: 2, key: "#fffaf0", strength: 1.5, from: [3, 14, 5] },
};
const BEYOND_THE_WALLS = new Color("#c4c6c8");
/** In metres, so that a model's own floor shows over the ground. */
const UNDER_A_MODEL = 0.01;

/** The ground, the light and the surroundings, which no rule knows about. */
export class Scenery {
  readonly #dome = skyDome();
  readonly #ground = new Mesh(new CircleGeometry(GROUND_RADIUS, 24), new MeshLambertMaterial({ map: lawn(110) }));
  readonly #floors = { lawn: this.#ground.material, concrete: undefined as MeshLambertMaterial | undefined };
  readonly #fill = new HemisphereLight();
  readonly #key = new DirectionalLight();
  readonly #brush: Brush;
  #shown = "";

  constructor(private readonly world: World) {
    this.#ground.rotation.x = -Math.PI / 2;
    this.#ground.receiveShadow = true;
    // After the other solid things, so that no pixel of these is shaded only to be covered.
    this.#dome.renderOrder = this.#ground.renderOrder = 1;
    const { shadow } = Object.assign(this.#key, { castShadow: true });
    shadow.mapSize.set(2048, 2048);
    Object.assign(shadow, { normalBias: 0.02, radius: 2 });
    Object.assign(shadow.camera, { left: -9, right: 9, top: 9, bottom: -9, near: 4, far: 30 });
    const things = new Group();
    this.#brush = new Brush(things, false);
    world.add(this.#dome, this.#ground, this.#fill, this.#key, things);
    this.#light(false);
  }

  show(scene: Scene): void {
    const { type, isIndoors, shapes } = scene.environment;
    const ready = shapes.filter(({ model }) => model && surfacesOf(model));
    const shown = `${scene.hash} ${ready.length}`;
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#light(isIndoors);
    this.#ground.position.y = type === "model" ? -UNDER_A_MODEL : 0;
    this.#brush.clear();
    if (type === "garden") plantGarden(this.#brush, fenceRadius(scene));
    if (type === "workshop") buildWorkshop(this.#brush, fenceRadius(scene));
    for (const shape of ready) this.#brush.draw(shape);
  }

  #light(isIndoors: boolean): void {
    const { sky, ground, fill, key, strength, from } = LIGHT[isIndoors ? "indoors" : "outdoors"];
    Object.assign(this.#fill, { color: new Color(sky), groundColor: new Color(ground), intensity: fill });
    Object.assign(this.#key, { color: new Color(key), intensity: strength }).position.fromArray(from);
    Object.assign(this.world, { fog: isIndoors ? null : GARDEN_FOG, background: isIndoors ? BEYOND_THE_WALLS : null });
    this.#dome.visible = !isIndoors;
    if (isIndoors) this.#floors.concrete ??= new MeshLambertMaterial({ map: concrete(GROUND_RADIUS) });
    this.#ground.material = (isIndoors && this.#floors.concrete) || this.#floors.lawn;
  }
}
