import { BackSide, Float32BufferAttribute, MathUtils, Mesh, MeshBasicMaterial, SphereGeometry } from "three";

/** From straight ahead, in radians. */
const CLEAR_WITHIN = 0.4;
const DARK_BEYOND = 0.75;
const FADE_MS = 150;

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
    const unlit = { transparent: true, depthTest: false, depthWrite: false, fog: false };
    this.mesh = new Mesh(geometry, new MeshBasicMaterial({ ...unlit, side: BackSide, vertexColors: true, opacity: 0 }));
    this.mesh.name = "vignette";
  }

  fade(isWanted: boolean, elapsedMs: number): void {
    const { material } = this.mesh;
    material.opacity = MathUtils.clamp(material.opacity + ((isWanted ? 1 : -0.5) * elapsedMs) / FADE_MS, 0, 1);
    this.mesh.visible = material.opacity > 0;
  }
}
