import { mean, quantile, sum } from "simple-statistics";
import type { Ending, Peer, RunStatus } from "../peer/api.ts";
import type { TimingName } from "../peer/forces/timing/names.ts";
import { distance, ORIGIN } from "../peer/pose.ts";
import type { Challenge } from "../peer/world/challenge.ts";

/** The counts are means over the peers. */
export interface ChallengeResult extends RunStatus {
  timing: TimingName;
  ending: Ending | undefined;
  /** The furthest apart that two peers show one body: over the frames from the first touch to the end, and at rest. */
  divergenceMetres: { p50: number; p95: number; atRest: number };
}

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
      timing: this.challenge.timing,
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
    const shown = this.peers.map((peer) => {
      const { entities } = peer.view();
      return bodies.map((body) => entities.find(({ id }) => id === body.id)?.pose.position ?? ORIGIN);
    });
    return Math.max(
      ...shown.flatMap((a) =>
        shown.flatMap((b) => a.map((position, index) => distance(position, b[index] ?? position))),
      ),
    );
  }
}
