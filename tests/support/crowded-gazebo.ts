import type { View } from "../../assembly/api.ts";
import type { Scene } from "../../assembly/scene/scene.ts";
import { add, type Vec3, yaw } from "../../peer/math.ts";
import { JOINTS } from "../../peer/pose/finger-coding.ts";
import type { Hand } from "../../peer/types.ts";
import { build, roomOf } from "./moves.ts";

export const CROWD = 30;

/** These are real peers, and the rest are copies of them. */
const MODELS = 3;

/** Straight fingers, fanned out. The coding gives them a hand's proportions. */
const spread = (hand: Hand): Vec3[] =>
  Array.from({ length: JOINTS }, (_, joint) => {
    const [digit, along] = [Math.floor(joint / 5), joint % 5];
    const out = digit === 0 ? along * 0.034 : ([0.037, 0.096, 0.135, 0.162, 0.185][along] ?? 0);
    return [(hand === "left" ? -1 : 1) * (digit === 0 ? -0.6 : (digit - 2) * 0.19) * out, -0.1 * out, -out];
  });

/**
 * What one participant sees of a gazebo built in a simulated room, with thirty others in rows before it. Each is up
 * on a lift, has both hands tracked, is pointing, and has marked a spot.
 */
export async function crowdedGazebo(): Promise<{ view: View; scene: Scene }> {
  const { room, peers } = await roomOf(2, { scene: "gazebo", network: "lan" });
  const [watcher, builder] = peers;
  build(room, watcher, builder, [...room.scene.places.keys()]);
  builder.release("right");
  const crowd = [builder, ...Array.from({ length: MODELS - 1 }, () => room.join())];
  room.advance(1_000);
  watcher.track({ head: { position: [0, 1.6, 5], orientation: yaw(0) } });
  watcher.setAura({ focus: 20 });
  for (const [index, peer] of crowd.entries()) {
    const head: Vec3 = [index * 0.9 - 0.9, 2.2, 3.5];
    const near = (offset: Vec3) => ({ position: add(head, offset), orientation: yaw(Math.PI) });
    const fingers = { left: spread("left"), right: spread("right") };
    peer.track({ head: near([0, 0, 0]), left: near([0.25, -0.5, 0.3]), right: near([-0.25, -0.3, 0.4]), fingers });
    peer.point("right");
    peer.mark([index - 3.5, 0, 2]);
  }
  room.advance(1_500);
  const view = structuredClone(watcher.view());
  const places = Array.from({ length: CROWD }, (_, index) => ({
    id: `${index}`,
    model: index % MODELS,
    by: [0, 0, -0.5 * Math.floor(index / MODELS)],
  }));
  const moved = (pose, by) => ({ ...pose, position: add(pose.position, by) });
  const avatars = places.map(({ id, model, by }) => {
    const { head, left, right, ...rest } = view.avatars[model];
    return { ...rest, id, name: `Guest ${id}`, head: moved(head, by), left: moved(left, by), right: moved(right, by) };
  });
  const marks = places.map(({ id, model, by }) => ({ ...moved(view.marks[model], by), peer: id }));
  return { view: { ...view, avatars, marks }, scene: room.scene };
}
