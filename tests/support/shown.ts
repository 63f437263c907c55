import { createHash } from "node:crypto";
import type { Scene, View } from "../../index.ts";

const millimetres = (metres: number[]) => metres.map((each) => Math.round(each * 1000) + 0).join(" ");

/** A short form of what a peer or a recording shows. The fixtures hold it as Joinery 0.1 gave it. */
export function shown(view: View, scene: Scene, digest: string) {
  const { progress, entities, places, holes, fasteners, challenge } = view;
  return {
    digest,
    scene: scene.name,
    progress,
    ending: challenge?.ending ?? null,
    models: [...scene.models.values()]
      .map(({ bytes = "missing" }) => createHash("sha256").update(bytes).digest("hex").slice(0, 12))
      .sort(),
    // Where a held thing is depends on the hands, which a file does not have.
    entities: entities
      .map(({ id, kind, pose, holders, fixed, whole }) =>
        [id, kind, holders.length ? "held" : millimetres(pose.position), fixed && "fixed", whole && `with ${whole.id}`]
          .filter(Boolean)
          .join(", "),
      )
      .sort(),
    places: places.flatMap(({ id, state, part }) => (part ? [`${id} ${state} ${part}`] : [])).sort(),
    holes: holes.length,
    fasteners: fasteners
      .map(({ id, part, onto, driven }) => `${id} ${driven ? "driven" : "put"} in ${part} onto ${onto}`)
      .sort(),
  };
}
