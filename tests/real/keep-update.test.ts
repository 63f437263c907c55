import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mergeIntoKeptFile } from "../../cli/keep-file.ts";
import { updateFile } from "../../cli/keep-update.ts";
import { temporaryFolder } from "../support/programs.ts";

const adding = (line: string) => (before: Buffer | undefined) => Buffer.from(`${before ?? ""}${line}\n`);
const linesIn = (path: string): string[] => readFileSync(path, "utf8").trim().split("\n");

test("writers that start at the same instant lose nothing", async () => {
  const folder = temporaryFolder();
  const path = join(folder, "room");
  const writers = ["a", "b", "c", "d"].map((name) => [1, 2, 3, 4, 5].map((count) => name + count));
  await Promise.all(
    writers.map(async (lines) => {
      for (const line of lines) await updateFile(path, adding(line));
    }),
  );
  expect(linesIn(path).sort()).toEqual(writers.flat());
  expect(readdirSync(folder)).toEqual(["room"]);
});

test("a writer that stalls after reading holds up nobody for long, and undoes nothing when it wakes", async () => {
  const path = join(temporaryFolder(), "room");
  let meanwhile: Promise<unknown> | undefined;
  await updateFile(path, async (before) => {
    meanwhile ??= updateFile(path, adding("prompt"));
    await meanwhile;
    return adding("stalled")(before);
  });
  expect(linesIn(path)).toEqual(["prompt", "stalled"]);
});

test("a file that has turned unreadable is not written over", async () => {
  const folder = temporaryFolder();
  const [path, room] = [join(folder, "room"), readFileSync("tests/fixtures/room-format-1.joinery")];
  const newer = Buffer.concat([Buffer.from("JOINERY\x09"), room.subarray(8)]);
  writeFileSync(path, newer);
  await expect(mergeIntoKeptFile(path, room, room)).rejects.toThrow("newer than this Joinery");
  expect(readFileSync(path)).toEqual(newer);
  expect(readdirSync(folder)).toEqual(["room"]);
});
