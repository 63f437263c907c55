import { BackSide, Float32BufferAttribute, MathUtils, Mesh, MeshBasicMaterial, SphereGeometry } from "three";

/** From straight ahead, in radians. */
const CLEAR_WITHIN = 0.4;
const DARK_BEYOND = 0.75;
const FADE_MS = 150;
const UNLIT = { transparent: true, depthTest: false, depthWrite: false, fog: false, side: BackSide };

/** Darkens the edge of the view, where sliding scenery does most to upset the stomach. */
export class Vignette {
  /** A ball round the head, as a flat mask would sit differently before each eye. */
  readonly mesh: Mesh<SphereGeometry, MeshBasicMaterial>;

  constructor() {
    const geometry = new SphereGeometry(1, 24, 32).rotateX(-Math.PI / 2);
    const corners = geometry.getAttribute("position");
    const colours = Array.from({ length: corners.count }, (_, corner) => {
      const angle = Math.acos(MathUtils.clamp(-corners.getZ(corner), -1, 1));
      return [0, 0, 0, MathUtils.smoothstep(angle, CLEAR_WITHIN, DARK_BEYOND)];
    });
    geometry.setAttribute("color", new Float32BufferAttribute(colours.flat(), 4));
    this.mesh = new Mesh(geometry, new MeshBasicMaterial({ ...UNLIT, vertexColors: true, opacity: 0 }));
    this.mesh.name = "vignette";
  }

  fade(isWanted: boolean, elapsedMs: number): void {
    const { material } = this.mesh;
    material.opacity = MathUtils.clamp(material.opacity + ((isWanted ? 1 : -0.5) * elapsedMs) / FADE_MS, 0, 1);
    this.mesh.visible = material.opacity > 0;
  }
}

/** From the eyes to a solid, in metres. */
const STARTS_TO_DARKEN = 0.12;
const ALL_DARK = 0.04;

/** Fades the view out as the head goes into a solid, whose inside there is nothing to see of. */
export class Blackout {
  readonly mesh = new Mesh(new SphereGeometry(1, 8, 6), new MeshBasicMaterial({ ...UNLIT, color: "#000000" }));

  constructor() {
    this.mesh.name = "blackout";
  }

  fade(clearance: number): void {
    this.mesh.material.opacity = 1 - MathUtils.smoothstep(clearance, ALL_DARK, STARTS_TO_DARKEN);
    this.mesh.visible = this.mesh.material.opacity > 0;
  }
}
