import archway from "./archway/scene.json" with { type: "json" };
import bookcase from "./bookcase/scene.json" with { type: "json" };
import cube from "./cube/scene.json" with { type: "json" };
import gazebo from "./gazebo/scene.json" with { type: "json" };
import plaza from "./plaza/scene.json" with { type: "json" };
import stretcher from "./stretcher/scene.json" with { type: "json" };
import yard from "./yard/scene.json" with { type: "json" };

/** Scene files by name, not yet validated. */
export const builtInScenes: ReadonlyMap<string, { name: string; title: string }> = new Map(
  [gazebo, archway, bookcase, stretcher, cube, yard, plaza].map((scene) => [scene.name, scene]),
);
