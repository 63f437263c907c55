import { seededRandom } from "../../modules/emulation/random.ts";
import { add, distance, HAND_HEIGHT, type Vec3 } from "../../peer/math.ts";
import type { Peer } from "../api.ts";
import type { Scene } from "../scene/scene.ts";
import { Figure } from "./figure.ts";

const LEAST_ROAMING = 5;
const LONGEST_CHAT_MS = 6_000;

/** With nothing to build, a bot strolls among the scenery, and stops now and then to talk with its hands. */
export class Wanderer {
  private readonly figure: Figure;
  private readonly random: () => number;
  private readonly radius: number;
  private destination: Vec3;
  private chatLeftMs = 0;

  constructor(peer: Peer, scene: Scene) {
    this.figure = new Figure(peer);
    this.random = seededRandom(peer.id);
    this.radius = Math.max(LEAST_ROAMING, scene.radius);
    this.destination = this.anywhere();
  }

  step(elapsedMs: number): void {
    const hand = this.figure.handAt("right");
    if (this.chatLeftMs > 0) {
      this.chatLeftMs -= elapsedMs;
      if (this.chatLeftMs <= 0) this.destination = this.anywhere();
    } else if (distance(hand, this.destination) < 0.1) this.chatLeftMs = this.random() * LONGEST_CHAT_MS;
    const phase = this.chatLeftMs / 400;
    const gesture: Vec3 =
      this.chatLeftMs > 0 ? [0.15 * Math.sin(phase), 0.15 + 0.15 * Math.sin(1.7 * phase), 0] : [0, 0, 0];
    this.figure.goal = { hand: "right", position: add(this.destination, gesture) };
    this.figure.step(elapsedMs);
  }

  /** Evenly over the disc that the scenery covers. */
  private anywhere(): Vec3 {
    const [away, angle] = [this.radius * Math.sqrt(this.random()), 2 * Math.PI * this.random()];
    return [away * Math.sin(angle), HAND_HEIGHT, away * Math.cos(angle)];
  }
}
