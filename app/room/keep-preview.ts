import { canvasOf } from "../drawing/textures.ts";
import { changePreview } from "../storage/previews.ts";
import type { RoomSession } from "./session.ts";

const [WIDTH, HEIGHT] = [240, 135];
const FIRST_MS = 2_000;
/** By now the view has stepped back from what was finished. */
const FRAMED_MS = 4_000;
/** Reading the picture back stalls the graphics card. */
const LEAST_APART_MS = 15_000;

function thumbnailOf(canvas: HTMLCanvasElement): string {
  const pen = canvasOf(WIDTH, HEIGHT);
  const zoom = Math.max(WIDTH / canvas.width, HEIGHT / canvas.height);
  const [width, height] = [canvas.width * zoom, canvas.height * zoom];
  pen.drawImage(canvas, (WIDTH - width) / 2, (HEIGHT - height) / 2, width, height);
  return pen.canvas.toDataURL("image/jpeg", 0.75);
}

/** Keeps a picture of the room and its builders' names for the lobby, whenever the work has moved on. */
export function keepPreview({ stage, visit, events }: Pick<RoomSession, "stage" | "visit" | "events">): void {
  let [dueMs, kept, finishedMs] = [FIRST_MS, "", 0];
  events.on("frame", ({ situation: { scene, view, builders = [] }, status, elapsedMs }) => {
    dueMs -= elapsedMs;
    finishedMs = status.isFinished ? finishedMs + elapsedMs : 0;
    if (dueMs > 0 && !status.isFinished) return;
    const state = [view.progress.done, view.fasteners.length, builders, finishedMs > FRAMED_MS].join();
    if (state === kept) return;
    [dueMs, kept] = [LEAST_APART_MS, state];
    stage.afterDrawing(() => {
      // A headset draws elsewhere, and leaves the canvas empty.
      const picture = stage.inHeadset || stage.isContextLost ? {} : { picture: thumbnailOf(stage.element.canvas) };
      // The room's panel already says if storage is full or forbidden.
      changePreview(visit.code, { scene: scene.name, builders, ...picture }).catch(() => {});
    });
  });
}
