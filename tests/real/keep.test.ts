// These run what `npm run build` made.
/** @module-tag long */
import { existsSync, readdirSync, readFileSync, watch, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Peer } from "../../assembly/api.ts";
import { keptFilePath } from "../../cli/keep-file.ts";
import { startServer } from "../../cli/server.ts";
import { simulate } from "../../lab/simulate.ts";
import { readRoomFile } from "../../peer/log/room-file.ts";
import { UNTURNED } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { must } from "../support/browser-driver.ts";
import { joinery, succeed, temporaryFolder } from "../support/programs.ts";
import { enter, realRoom } from "../support/real-room.ts";
import { THIS_TEST } from "../support/waiting.ts";

const FIXTURE = readFileSync("tests/fixtures/room-format-1.joinery");

const keep = (link: string, folder: string) => joinery("keep", link, "--dir", folder);

async function roomAndFolder() {
  const { code, starter, invitation } = await realRoom(THIS_TEST);
  const folder = temporaryFolder();
  return { code, starter, link: invitation, folder, path: await keptFilePath(folder, code) };
}

/** Takes a screw from its stack and drops it, which leaves one more thing in the room. */
function dropScrew(peer: Peer): string {
  const position = must(peer.view().entities.find(({ kind }) => kind === "screw-stack")?.grips[0], "stack");
  peer.track({ ...peer.body, left: { position, orientation: UNTURNED } });
  const outcome = peer.grab("left");
  if (!outcome.ok) throw new Error(outcome.reason);
  peer.track({ ...peer.body, left: { position: [0, 0.3, 9], orientation: UNTURNED } });
  peer.release("left");
  return outcome.entity;
}

const holds = (path: string, id: string): boolean => existsSync(path) && readFileSync(path).includes(id);
const idsIn = (peer: Peer): string[] => peer.view().entities.map(({ id }) => id);
const opened = async (path: string): Promise<Peer> =>
  (await simulate({ scene: "archway" })).join({ saved: readFileSync(path) });

test("a keeper killed while writing leaves the room intact, and alone gives it to the next to come", async () => {
  const { link, starter, folder, path, code } = await roomAndFolder();
  const first = keep(link, folder);
  await first.prints(/Waiting for someone/);
  expect(readdirSync(folder)).toEqual([]);
  const ada = await enter(THIS_TEST, starter);
  await expect.poll(() => ada.status().links).toMatchObject([{ name: "Keeper", invisible: true }]);
  expect(ada.view().avatars).toEqual([]);
  await first.prints(/Kept Archway, with 0 of 8/);
  const screw = dropScrew(ada);
  await expect.poll(async () => idsIn(await opened(path))).toContain(screw);

  // Each draft is caught by stopping the keeper. If its rename came first, the keeper goes on to the next.
  const drafts = () => readdirSync(folder).filter((name) => name !== basename(path));
  const watcher = watch(folder, () => drafts().length > 0 && first.child.kill("SIGSTOP"));
  onTestFinished(() => watcher.close());
  let caught: string | undefined;
  const isCaughtWriting = (): boolean => {
    if (caught && drafts().includes(caught)) return true;
    [caught] = drafts();
    first.child.kill(caught ? "SIGSTOP" : "SIGCONT");
    dropScrew(ada);
    return false;
  };
  await expect.poll(isCaughtWriting, { interval: 200 }).toBe(true);
  watcher.close();
  first.child.kill("SIGKILL");
  await first.ended;
  ada.leave();
  expect(drafts()).toHaveLength(1);
  expect(() => readRoomFile(readFileSync(path))).not.toThrow();

  const second = keep(link, folder);
  await second.prints(/Resumed from[\s\S]*Kept Archway/);
  const bo = await enter(THIS_TEST, link);
  await expect.poll(() => idsIn(bo)).toContain(screw);
  expect(await second.interrupt()).toMatchObject({ status: 0, stderr: "" });
  expect(readdirSync(folder)).toEqual([basename(path)]);
  expect(basename(path).replaceAll("-", "")).not.toContain(code.replaceAll("-", ""));
});

test("two keepers that share a folder and cannot hear each other keep the work of both rooms", async () => {
  const [folder, code] = [temporaryFolder(), newRoomCode()];
  const path = await keptFilePath(folder, code);
  const sides = await Promise.all(
    [0, 1].map(async () => {
      const server = await startServer();
      onTestFinished(() => server.close());
      const keeper = keep(`${server.url}?scene=archway#${code}`, folder);
      await keeper.prints(/Kept Archway/);
      return { keeper, peer: await enter(THIS_TEST, `${server.url}#${code}`) };
    }),
  );
  const screws = sides.flatMap(({ peer }) => [dropScrew(peer), dropScrew(peer)]);
  await expect.poll(() => screws.filter((screw) => !holds(path, screw))).toEqual([]);

  // With no more records, the file still follows the team's time.
  const keptMs = async () => (await opened(path)).view().elapsedMs;
  await expect.poll(keptMs, { interval: 500 }).toBeGreaterThan(4_000);
  const shownMs = Math.max(...sides.map(({ peer }) => peer.view().elapsedMs));
  for (const ending of await Promise.all(sides.map(({ keeper }) => keeper.interrupt())))
    expect(ending).toMatchObject({ status: 0, stderr: "" });
  expect(idsIn(await opened(path))).toEqual(expect.arrayContaining(screws));
  expect(await keptMs()).toBeGreaterThan(shownMs - 250);
  expect(readdirSync(folder)).toEqual([basename(path)]);
});

// A limit on file size cuts a write short and then fails it, as a full disk does.
test.skipIf(process.platform !== "linux")(
  "a keeper that cannot write says so, spoils nothing, and recovers",
  async () => {
    const { link, folder, path } = await roomAndFolder();
    writeFileSync(path, FIXTURE);
    const keeper = keep(link, folder);
    await keeper.prints(/Kept /);
    const limitFiles = (bytes: string) => succeed("prlimit", [`--pid=${keeper.child.pid}`, `--fsize=${bytes}:`]);
    await limitFiles("1000");
    const ada = await enter(THIS_TEST, link);
    dropScrew(ada);
    await expect.poll(() => keeper.output.stderr).toMatch(/Cannot write .*EFBIG.*stays available/);
    expect(() => readRoomFile(readFileSync(path))).not.toThrow();
    expect(holds(path, ada.id)).toBe(false);

    await limitFiles("unlimited");
    await keeper.prints(/Writing works again/);
    await expect.poll(() => holds(path, ada.id)).toBe(true);
    expect(await keeper.interrupt()).toMatchObject({ status: 0 });
  },
);

test("a keeper waits for a server that is not up yet", async () => {
  const gone = await startServer();
  await gone.close();
  const link = `${gone.url}?scene=archway#${newRoomCode()}`;
  const keeper = keep(link, join(temporaryFolder(), "new", "folder"));
  await keeper.prints(/Cannot reach.*Waiting for it/);
  const server = await startServer({ port: Number(new URL(gone.url).port) });
  onTestFinished(() => server.close());
  await keeper.prints(/Kept Archway/);
  expect(await keeper.interrupt()).toMatchObject({ status: 0, stderr: "" });
});

test.each([
  ["damaged", FIXTURE.subarray(0, -9), /checksum does not match/],
  ["newer", Buffer.concat([Buffer.from("JOINERY\x09"), FIXTURE.subarray(8)]), /update to open it/],
])("a keeper leaves a %s file alone, and stops", async (_kind, file, reason) => {
  const { starter, folder, path } = await roomAndFolder();
  writeFileSync(path, file);
  const { status, stderr } = await keep(starter, folder).ended;
  expect(status).toBe(1);
  expect(stderr).toMatch(reason);
  expect(stderr).toContain(path);
  expect(readFileSync(path)).toEqual(file);
});

test("a room's file keeps its name from one release to the next", async () => {
  expect(basename(await keptFilePath(temporaryFolder(), "abcd-efgh-jkmn-prst"))).toBe("402586a9d2608b38.joinery");
});
