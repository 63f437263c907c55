import { mean, quantile, sum } from "simple-statistics";
import type { Peer } from "../../assembly/api.ts";
import type { Challenge } from "../../assembly/scene/challenge.ts";
import { ORIGIN } from "../../peer/math.ts";
import type { ChallengeResult } from "../trial-result.ts";
import { widestGap } from "./drift.ts";

/** Compares what peers show of a challenge, at the same instants. */
export class ChallengeWatch {
  private readonly gaps: number[] = [];

  constructor(
    private readonly peers: Peer[],
    private readonly challenge: Challenge,
  ) {}

  look(): void {
    const view = this.peers[0]?.view();
    if (view?.elapsedMs && !view.challenge?.ending) this.gaps.push(this.gap([this.challenge.bodies[0]]));
  }

  result(): ChallengeResult {
    const runs = this.peers.flatMap((peer) => peer.status().run ?? []);
    const responses = runs.map(({ responseMs }) => responseMs).filter((ms) => ms > 0);
    const gaps = this.gaps.length > 0 ? this.gaps : [0];
    return {
      ending: this.peers[0]?.view().challenge?.ending,
      divergenceMetres: {
        p50: quantile(gaps, 0.5),
        p95: quantile(gaps, 0.95),
        atRest: this.gap(this.challenge.bodies),
      },
      responseMs: sum(responses) / Math.max(1, responses.length),
      steps: mean(runs.map(({ steps }) => steps)),
      rollbacks: mean(runs.map(({ rollbacks }) => rollbacks)),
      corrections: mean(runs.map(({ corrections }) => corrections)),
    };
  }

  private gap(bodies: { id: string }[]): number {
    const views = this.peers.map((peer) => peer.view().entities);
    return Math.max(
      ...bodies.map((body) =>
        widestGap(views.map((entities) => entities.find(({ id }) => id === body.id)?.pose.position ?? ORIGIN)),
      ),
    );
  }
}
