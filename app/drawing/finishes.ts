import { DoubleSide, type Material, MeshBasicMaterial, MeshLambertMaterial, MeshPhongMaterial } from "three";
import { foliage, softSpot, woodGrain } from "./textures.ts";

const VARYINGS = "varying vec3 vInside; varying vec3 vHalf; varying vec3 vLog; varying float vEnd;\n";

/**
 * A piece is sawn from a log that lies along its longest side. `vLog` is metres along that log, then across from its
 * pith, so the grain has one scale on every piece and shows as rings on the ends. Each tint has its own cut.
 */
const MEASURE = `
  vec3 size = vec3(length(instanceMatrix[0].xyz), length(instanceMatrix[1].xyz), length(instanceMatrix[2].xyz));
  vInside = position * size;
  vHalf = size / 2.0;
  mat3 lie = size.x >= max(size.y, size.z) ? mat3(1.0)
    : size.y >= size.z ? mat3(0, 1, 0, 1, 0, 0, 0, 0, 1) : mat3(0, 0, 1, 0, 1, 0, 1, 0, 0);
  vec3 cut = fract(instanceColor * vec3(311.0, 173.0, 587.0)) - 0.5;
  vLog = lie * vInside;
  vLog += vec3(cut.x * 9.0, cut.yz * 0.09 + vLog.x * vec2(0.022, 0.014));
  vEnd = abs((lie * normal).x);`;

/** `edge` is 1 on a box's edges. It fades as they get thinner than a pixel, so that they do not shimmer. */
const FIND_EDGE = `
  vec3 gap = vHalf - abs(vInside);
  float toEdge = max(min(gap.x, gap.y), min(max(gap.x, gap.y), gap.z));
  float band = max(0.004, 1.5 * fwidth(toEdge));
  float edge = (1.0 - smoothstep(0.0, band, toEdge)) * 0.004 / band * step(0.012, max(vHalf.x, vHalf.z));`;

const WOOD = `
  diffuseColor.rgb *= texture2D(map, vec2(vLog.x / 2.4, length(vLog.yz) / 0.3)).rgb;
  diffuseColor.rgb *= (1.0 - 0.25 * vEnd) * (1.0 - 0.45 * edge);`;

/** Mottled, worn bright at the edges, and mirroring a sky that is brightest just above the horizon. */
const METAL = `
  float mottle = texture2D(map, (vInside.xy + vInside.zx * 0.6 + vInside.yz * 0.4) * 1.5).g;
  float skyward = dot(reflect(-normalize(vViewPosition), normalize(vNormal)), viewMatrix[1].xyz);
  float sheen = smoothstep(-0.7, 0.1, skyward) * (1.0 - 0.6 * abs(skyward));
  diffuseColor.rgb += 0.45 * edge + sheen * (0.6 + 0.6 * mottle) * vec3(0.07, 0.085, 0.11);`;

function solid(material: Material, surface: string): Material {
  material.customProgramCacheKey = () => surface;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = VARYINGS + shader.vertexShader.replace("#include <begin_vertex>", `$&${MEASURE}`);
    shader.fragmentShader = VARYINGS + shader.fragmentShader.replace("#include <map_fragment>", FIND_EDGE + surface);
  };
  return material;
}

const dapple = foliage();
const unlit = { transparent: true, depthWrite: false, fog: false };

export const finishes = {
  wood: solid(new MeshLambertMaterial({ map: woodGrain() }), WOOD),
  metal: solid(new MeshPhongMaterial({ map: dapple, specular: "#777777", shininess: 40, emissive: "#181b20" }), METAL),
  paint: new MeshLambertMaterial(),
  leaf: new MeshLambertMaterial({ map: dapple }),
  /** One colour from both sides, for what is thin. */
  paper: new MeshBasicMaterial({ side: DoubleSide }),
  /** Darkens the ground under something. */
  shade: new MeshBasicMaterial({ ...unlit, map: softSpot(), polygonOffset: true, polygonOffsetUnits: -8 }),
  ghost: new MeshBasicMaterial({ ...unlit, opacity: 0.38 }),
  /** Shows through whatever is in front of it. */
  marker: new MeshBasicMaterial({ ...unlit, opacity: 0.9, depthTest: false }),
} satisfies Record<string, Material>;

export type Finish = keyof typeof finishes;
