// These run what `npm run build` made.

/** @module-tag long */
import { once } from "node:events";
import { readFile, rename, writeFile } from "node:fs/promises";
import { createServer as createHttpServer } from "node:http";
import { join, resolve } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { readRecording } from "../../assembly/recording/recording.ts";
import { init } from "../../cli/init.ts";
import { jsonSchema } from "../../lab/check/json-schema.ts";
import { connect } from "../../lab/connect.ts";
import { parseLooseJson } from "../../modules/assets/text-file.ts";
import { expectRefusal, joinery, script, temporaryFolder } from "../support/programs.ts";
import { enter, realRoom, together } from "../support/real-room.ts";

function keepCertificatesApart(): void {
  vi.stubEnv("XDG_CONFIG_HOME", temporaryFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
}

describe("serve", () => {
  test("serves the built page, compressed, until interrupted", async () => {
    const server = joinery("serve", "--port", "0");
    const response = await fetch(await server.prints(/http:\/\/localhost:\d+\//));
    expect(response.headers.get("content-encoding")).toMatch(/gzip|br/);
    expect(await response.text()).toContain("<script");
    expect(await server.interrupt()).toMatchObject({ status: 0, stderr: "" });
  });

  test("--lan prints an HTTPS address, and a QR code when the machine is on a network", async () => {
    keepCertificatesApart();
    const server = joinery("serve", "--port", "0", "--lan");
    await server.prints(/https:\/\/localhost:\d+\/[\s\S]*(https:\/\/[\d.]+:\d+\/[\s\S]*[█▀▄]{20}|on no network)/);
    expect(await server.interrupt()).toMatchObject({ status: 0, stderr: "" });
  });

  test("names a busy port", async (scope) => {
    const { port } = (await realRoom(scope)).server;
    await expectRefusal(["serve", "--port", `${port}`], /already in use/);
  });
});

describe("trial", () => {
  test("--json prints only the result on stdout, progress goes to stderr, and --record writes a file", async () => {
    const file = join(temporaryFolder(), "trial.joinrec");
    const { status, stdout, stderr } = await joinery(
      "trial",
      "archway",
      "--network",
      "regional",
      "--json",
      "--record",
      file,
    ).ended;
    expect(JSON.parse(stdout)).toMatchObject({ completed: true, converged: true, durationMs: expect.any(Number) });
    expect(stderr).toMatch(/\b(\d+) of \1 places built/);
    expect(status).toBe(0);
    const recording = readRecording(await readFile(file));
    expect(recording.digestAt(recording.durationMs)).toBe(JSON.parse(stdout).digest);
  });

  test("--record refuses a sweep, and a file that cannot be written", async () => {
    const file = join(temporaryFolder(), "missing", "trial.joinrec");
    const sweep = await joinery("trial", "archway", "--delay", "10,50", "--record", file).ended;
    expect(sweep).toMatchObject({ status: 1, stderr: expect.stringContaining("--record takes one trial") });
    const single = await joinery("trial", "archway", "--record", file).ended;
    expect(single).toMatchObject({ status: 1, stderr: expect.stringContaining(`cannot write ${file}: ENOENT`) });
  });

  test("fails when the task is not finished, as by one bot alone", async () => {
    const { status, stdout } = await joinery("trial", "archway", "--peers", "1").ended;
    expect(stdout).toContain("Not finished");
    expect(status).toBe(1);
  });
});

test("init names a schema that moves with the scene's folder, and replaces none that is there", async () => {
  const folder = temporaryFolder();
  const [made, moved] = [join(folder, "made"), join(folder, "moved")];
  await init(join(made, "bench.jsonc"));
  await rename(made, moved);
  const { $schema } = parseLooseJson(await readFile(join(moved, "bench.jsonc"), "utf8"));
  const schema = resolve(moved, $schema);
  expect(JSON.parse(await readFile(schema, "utf8"))).toEqual(jsonSchema);

  await writeFile(schema, "mine");
  await init(join(moved, "shelf.jsonc"));
  expect(await readFile(schema, "utf8")).toBe("mine");
});

describe("connect", () => {
  test("starts a room or follows an invitation, over HTTPS too", async (scope) => {
    keepCertificatesApart();
    const { starter, invitation } = await realRoom(scope, { lan: true });
    const ada = await enter(scope, starter.replace("?", "?name=Ada&"));
    const guest = await enter(scope, invitation, { name: "Grace" });
    expect(guest.scene?.name).toBe("archway");
    const seen = () => [ada, guest].flatMap((peer) => peer.view().avatars.map(({ name }) => name));
    await expect.poll(seen).toEqual(["Grace", "Ada"]);
    await together(ada, guest);
  });

  test("lets the process exit by itself, and in silence, after leave()", async (scope) => {
    const { starter, invitation } = await realRoom(scope);
    const { ended } = script(`
      const peers = [await connect("${starter}"), await connect("${invitation}")];
      for (const peer of peers) peer.leave();`);
    expect(await ended).toEqual({ status: 0, stdout: "", stderr: "" });
  });
});

describe("bots", () => {
  test("join a room, start building, and leave when interrupted", async (scope) => {
    const { starter, invitation } = await realRoom(scope);
    const watcher = await enter(scope, starter);
    const bots = joinery("bots", invitation, "--count", "2");
    const names = () => watcher.view().avatars.map(({ name }) => name);
    await bots.prints(/[1-9] of \d+ places built/);
    await expect.poll(() => names().sort()).toEqual(["Bot 1", "Bot 2"]);
    expect(await bots.interrupt()).toMatchObject({ status: 0, stderr: "" });
    await expect.poll(names).toEqual([]);
  });

  test("do not claim to have finished a scene with no plan", async (scope) => {
    const { server } = await realRoom(scope);
    const bots = joinery("bots", `${server.url}?scene=yard#room`);
    expect(await bots.prints(/.*finish.*/)).toBe("This scene has no plan, so there is nothing to finish.");
  });

  test("name a scene that the server does not offer", async (scope) => {
    const { server } = await realRoom(scope);
    await expectRefusal(["bots", `${server.url}?scene=castle#room`], /unknown scene "castle"/);
  });

  test("do not call a scene unknown when its download breaks", async (scope) => {
    const server = createHttpServer((request, response) =>
      request.url === "/" ? response.end() : request.socket.destroy(),
    );
    const sockets = new WebSocketServer({ server });
    scope.onTestFinished(() => {
      sockets.close();
      server.close();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const link = `http://127.0.0.1:${server.address().port}/?scene=castle#room`;
    await expect(connect(link)).rejects.toThrow('the scene "castle" could not be fetched: socket hang up');
  });

  test("say when nobody is there, or the server is gone", async (scope) => {
    const { server, invitation } = await realRoom(scope);
    await expectRefusal(["bots", invitation], /Nobody is here/);
    await server.close();
    await expectRefusal(["bots", invitation], /Cannot reach a Joinery server/);
  });
});

test.concurrent.for([
  ["dance", /unknown command/],
  ["serve --port http", /whole number from 0 to 65535/],
  ["serve --stun localhost", /"localhost" is not a STUN address/],
  ["serve --stun-listen everywhere", /takes a port, an address and port/],
  ["serve --stun-listen 70000", /takes a port, an address and port/],
  ["serve --stun-listen 81", /Browsers refuse STUN on port 81/],
  ["serve --stun-listen 3478 --stun stun:localhost", /leave out --stun-listen/],
  ["serve --forwarding maybe", /Give yes or no/],
  ["doctor localhost", /not a site's address/],
  ["serve --turn turn:localhost", /needs coturn's static-auth-secret/],
  ["serve --relay-only", /needs a TURN server/],
  ["serve --cert package.json", /--cert and --key go together/],
  ["serve --redis localhost", /takes an address such as redis:/],
  ["static out --server localhost", /not a server's address/],
  ["trial castle", /castle/],
  ["trial archway --peers 0", /whole number from 1/],
  ["trial archway --network moon", /transatlantic/],
  ["bots nonsense", /not a link/],
  ["bots http://localhost/", /room code is missing/],
])("`joinery %s` is refused with the cause", async ([line, message], scope) => {
  await expectRefusal(line.split(" "), message, scope);
});
