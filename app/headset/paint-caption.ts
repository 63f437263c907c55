import { fillRounded, font, INK, SLATE, wrap } from "../drawing/text.ts";
import type { Instructions } from "../guide/instructions.ts";
import type { Status } from "../guide/status.ts";
import { DARK, GOLD, GREEN } from "./paint-panel.ts";

export const CAPTION_PIXELS: [number, number] = [1024, 1024];
export const ALERT_PIXELS: [number, number] = [1024, 240];
const [WIDTH, HEIGHT] = CAPTION_PIXELS;
const INSET = 32;
const TEXT_WIDTH = WIDTH - 2 * INSET;
const CHAT_LINES = 3;
const PICTURE_PIXELS = 280;
const RED = "#a32b14";

type Pen = CanvasRenderingContext2D;

export interface Caption {
  status: Status;
  /** Oldest first. */
  said: string[];
  recording: string | undefined;
}

function linesOf(pen: Pen, text: string | undefined, face: string): string[] {
  pen.font = face;
  return text ? wrap(pen, text, TEXT_WIDTH) : [];
}

function writeLines(pen: Pen, lines: string[], face: string, colour: string, top: number, pitch: number): void {
  Object.assign(pen, { font: face, fillStyle: colour });
  for (const [index, line] of lines.entries()) pen.fillText(line, INSET, top + (index + 0.5) * pitch, TEXT_WIDTH);
}

/** Each of these paints upward from `foot`, and returns its own top. */
function paintTask(pen: Pen, { step, hint, progress, count, score, attachment, time }: Status, foot: number): number {
  const [steps, hints] = [linesOf(pen, step, font(36, 600)).slice(0, 3), linesOf(pen, hint, font(31)).slice(0, 3)];
  const scores = linesOf(pen, score, font(28)).slice(0, 1);
  const height = 76 + steps.length * 46 + (hints.length + scores.length) * 40;
  const top = foot - height;
  fillRounded(pen, SLATE, [0, top, WIDTH, height], 28);
  const facts = [count, time, attachment && `${attachment} fitted`].filter(Boolean).join("  ·  ");
  writeLines(pen, [facts], font(28), INK, top + 12, 44);
  if (progress.total > 0) {
    fillRounded(pen, "#ffffff33", [660, top + 27, 332, 14], 7);
    fillRounded(pen, GREEN, [660, top + 27, (332 * progress.done) / progress.total, 14], 7);
  }
  writeLines(pen, steps, font(36, 600), INK, top + 58, 46);
  writeLines(pen, hints, font(31), "#c8f2b4", top + 60 + steps.length * 46, 40);
  writeLines(pen, scores, font(28), INK, foot - 56, 40);
  return top;
}

function paintFinish(pen: Pen, { verdict = "", isFinished, time, score, credits }: Status, foot: number): number {
  const notes = [credits, score].filter(Boolean);
  const height = 180 + 50 * notes.length;
  const top = foot - height;
  fillRounded(pen, isFinished ? GREEN : GOLD, [0, top, WIDTH, height], 28);
  Object.assign(pen, { font: font(60, 700), fillStyle: DARK, textAlign: "center" });
  pen.fillText(verdict, WIDTH / 2, top + 62, TEXT_WIDTH);
  pen.font = font(40, 600);
  pen.fillText(`Your team's time: ${time}`, WIDTH / 2, top + 132, TEXT_WIDTH);
  pen.font = font(32, 600);
  for (const [index, note] of notes.entries()) pen.fillText(note, WIDTH / 2, top + 190 + 46 * index, TEXT_WIDTH);
  pen.textAlign = "left";
  return top;
}

function paintBand(pen: Pen, lines: string[], paper: string, ink: string, foot: number): number {
  if (lines.length === 0) return foot;
  const height = 20 + lines.length * 42;
  fillRounded(pen, paper, [0, foot - 8 - height, WIDTH, height], 24);
  writeLines(pen, lines, font(33, 600), ink, foot + 3 - height, 42);
  return foot - 8 - height;
}

function paintInstructions(pen: Pen, { text, picture }: Instructions, foot: number): number {
  if (!text && !picture) return foot;
  const { width = 0, height: tall = 0 } = picture?.bitmap ?? {};
  const fit = picture ? PICTURE_PIXELS / Math.max(width, tall) : 0;
  pen.font = font(31);
  const lines = text
    .split("\n")
    .flatMap((paragraph) => wrap(pen, paragraph, TEXT_WIDTH - (picture ? fit * width + INSET / 2 : 0)));
  const height = 24 + Math.max(lines.length * 39, fit * tall);
  const top = foot - 8 - height;
  fillRounded(pen, INK, [0, top, WIDTH, height], 24);
  writeLines(pen, lines, font(31), DARK, top + 12, 39);
  if (picture) pen.drawImage(picture.bitmap, WIDTH - INSET - fit * width, top + 12, fit * width, fit * tall);
  return top;
}

/** It grows up from its foot, so that the step stays put as messages come and go. */
export function paintCaption(pen: Pen, { status, said, recording }: Caption): void {
  pen.textBaseline = "middle";
  const { message, verdict, instructions } = status;
  const step = (verdict ? paintFinish : paintTask)(pen, status, HEIGHT);
  const warning = linesOf(pen, instructions?.warning && `Warning: ${instructions.warning}`, font(33, 600));
  const warned = paintBand(pen, warning, RED, INK, step);
  const task = instructions ? paintInstructions(pen, instructions, warned) : warned;
  const notice = paintBand(pen, linesOf(pen, recording && `● ${recording}`, font(33, 600)).slice(0, 2), RED, INK, task);
  const paper = message?.tone === "problem" ? GOLD : "#c8f2b4";
  const news = paintBand(pen, linesOf(pen, message?.text, font(33, 600)).slice(0, 2), paper, DARK, notice);
  paintBand(pen, said.flatMap((line) => linesOf(pen, line, font(33, 600))).slice(-CHAT_LINES), INK, DARK, news);
}

export function paintAlert(pen: Pen, text: string): void {
  pen.textBaseline = "middle";
  paintBand(pen, linesOf(pen, text, font(33, 600)).slice(0, 5), GOLD, DARK, ALERT_PIXELS[1]);
}
