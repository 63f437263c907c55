export interface Quality {
  /** The most device pixels to one of the page's. A headset's resolution is fixed while it is on. */
  pixelRatio: number;
  /** From 0 to 1. At its strongest it blurs words at the edge of the view. */
  foveation: number;
  hasShadows: boolean;
  /** How many of the nearest people are drawn in full. */
  detailedAvatars: number;
}

const FULL: Quality = { pixelRatio: 2, foveation: 0.3, hasShadows: true, detailedAvatars: 4 };
/** The best first. What is least missed goes first. */
export const QUALITIES: readonly Quality[] = [
  FULL,
  { ...FULL, pixelRatio: 1.4, foveation: 0.7 },
  { pixelRatio: 1, foveation: 1, hasShadows: false, detailedAvatars: 2 },
  { pixelRatio: 0.7, foveation: 1, hasShadows: false, detailedAvatars: 1 },
];

const WINDOW_MS = 2_000;
const MOST_MISSED = 0.25;
/** So that one long stall, as for a download, is not taken for a slow device. */
const LONGEST_COUNTED_MS = 250;
const FIRST_RECOVERY_MS = 20_000;

/** Steps the quality down while frames are missed, and up again, ever more warily, after a spell with none. */
export class QualityGovernor {
  level = 0;
  #window = { ms: 0, frames: 0, missed: 0 };
  #smoothMs = 0;
  #recoveryMs = FIRST_RECOVERY_MS;

  get quality(): Quality {
    return QUALITIES[this.level] ?? FULL;
  }

  noteFrame(elapsedMs: number, expectedMs: number): void {
    const window = this.#window;
    window.ms += Math.min(elapsedMs, LONGEST_COUNTED_MS);
    window.frames++;
    if (elapsedMs > 1.5 * expectedMs) window.missed++;
    if (window.ms < WINDOW_MS) return;

    const share = window.missed / window.frames;
    this.#smoothMs = share < MOST_MISSED / 10 ? this.#smoothMs + window.ms : 0;
    this.#window = { ms: 0, frames: 0, missed: 0 };
    if (share > MOST_MISSED) this.level = Math.min(this.level + 1, QUALITIES.length - 1);
    else if (this.level > 0 && this.#smoothMs >= this.#recoveryMs) {
      this.level--;
      this.#smoothMs = 0;
      this.#recoveryMs *= 2;
    }
  }
}
