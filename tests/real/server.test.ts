import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { certificateFor } from "../../cli/lan-certificate.ts";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { limits } from "../../peer/limits.ts";
import { keptCertificatePaths } from "../../peer/node/kept-certificate.ts";
import { reachSignalling } from "../../peer/node/signalling-socket.ts";
import { parseLink } from "../../peer/transport/link.ts";
import { temporaryFolder } from "../support/programs.ts";
import { signallingSocket } from "../support/signalling-socket.ts";

async function serve(options?: ServerOptions) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  return { ...server, signalling: parseLink(server.url).signalling };
}

describe("the page", () => {
  async function servePage() {
    const pageDirectory = temporaryFolder();
    writeFileSync(join(pageDirectory, "index.html"), "<p>page");
    writeFileSync(join(pageDirectory, "index.html.gz"), gzipSync("<p>page"));
    writeFileSync(join(pageDirectory, "old.js"), "0");
    return { pageDirectory, ...(await serve({ pageDirectory })) };
  }

  test("is served compressed to those who accept that", async () => {
    const { url } = await servePage();
    for (const encoding of ["gzip", null]) {
      const response = await fetch(`${url}?name=Ada`, { headers: { "accept-encoding": encoding ?? "identity" } });
      expect(response.headers.get("content-encoding")).toBe(encoding);
      expect(response.headers.get("content-type")).toMatch(/^text\/html/);
      expect(await response.text()).toBe("<p>page");
    }
  });

  test("survives a file that a rebuild removed, a malformed path and a backwards range", async () => {
    const { url, pageDirectory } = await servePage();
    rmSync(join(pageDirectory, "old.js"));
    for (const path of ["old.js", "%E0%A4%A", "%00"]) expect((await fetch(url + path)).status).toBe(404);
    expect((await fetch(url, { headers: { range: "bytes=5-2" } })).status).toBe(200);
  });

  test("names a busy port", async () => {
    const { port } = await serve();
    await expect(startServer({ port })).rejects.toThrow(`Port ${port} is already in use`);
  });
});

describe("signalling", () => {
  test("passes a frame to a topic's listeners only, and keeps none for latecomers", async () => {
    const { signalling } = await serve();
    const clients = await Promise.all([1, 2, 3].map(() => signallingSocket(signalling)));
    const [sender, gone, late] = clients;
    sender.send({ type: "subscribe", topics: ["a"] });
    gone.send({ type: "subscribe", topics: ["a", "b"] });
    gone.send({ type: "unsubscribe", topics: ["a"] });
    await gone.settled();
    sender.send({ type: "publish", topic: "a", data: { hello: 1 } });
    await sender.settled();
    late.send({ type: "subscribe", topics: ["a"] });
    await Promise.all(clients.map((client) => client.settled()));

    expect(clients.map((client) => client.ofType("publish"))).toEqual([
      [{ type: "publish", topic: "a", data: { hello: 1 }, clients: 1 }],
      [],
      [],
    ]);
  });

  test("answers each malformed frame with the reason, and carries on", async () => {
    const client = await signallingSocket((await serve()).signalling);
    const frames = ["{", "null", "[]", '{"type":"dance"}', '{"type":"subscribe","topics":7}', Uint8Array.of(255, 0)];
    for (const frame of frames) client.socket.send(frame);
    await client.settled();
    expect(client.ofType("error").map(({ reason }) => reason)).toEqual(
      frames.map(() => expect.stringMatching(/^malformed frame: \w+/)),
    );
  });

  test("refuses too many topics and too large a frame", async () => {
    const { signalling } = await serve();
    const client = await signallingSocket(signalling);
    client.send({ type: "subscribe", topics: Array.from({ length: limits.topicsPerSocket + 1 }, (_, n) => `${n}`) });
    await client.settled();
    expect(client.ofType("error")[0].reason).toContain(`at most ${limits.topicsPerSocket} topics`);

    client.socket.send("x".repeat(limits.signalBytes + 1));
    const [code] = await once(client.socket, "close");
    expect(code).toBe(1009);
    await (await signallingSocket(signalling)).settled();
  });

  test("passes on no frame that its listeners would find too large", async () => {
    const client = await signallingSocket((await serve()).signalling);
    client.send({ type: "subscribe", topics: ["a"] });
    client.send({ type: "publish", topic: "a", data: "x".repeat(limits.signalBytes - 45) });
    await client.settled();
    expect(client.ofType("publish")).toEqual([]);
    expect(client.ofType("error")[0].reason).toMatch(/^oversized frame/);
  });

  test("closes a socket that sends too fast, says why, and counts it", async () => {
    const { url, signalling } = await serve({ limits: { signalsPerSecond: 10 } });
    const client = await signallingSocket(signalling);
    for (let count = 0; count < 100; count++) client.send({ type: "ping" });
    expect((await once(client.socket, "close"))[0]).toBe(1008);
    expect(client.ofType("error")[0].reason).toBe("too many frames: the limit is 10 a second");
    expect((await (await fetch(`${url}health`)).json()).dropped).toEqual({ "too many frames": 1 });
  });

  test("answers after any bytes or any JSON at all", async () => {
    const client = await signallingSocket((await serve()).signalling);
    const nearMiss = fc.record({
      type: fc.constantFrom("subscribe", "unsubscribe", "publish"),
      topic: fc.oneof(fc.string(), fc.jsonValue()),
      topics: fc.oneof(fc.array(fc.string(), { maxLength: 2 }), fc.jsonValue()),
      data: fc.jsonValue(),
    });
    const frame = fc.oneof(
      fc.uint8Array(),
      fc.json(),
      nearMiss.map((each) => JSON.stringify(each)),
    );
    for (const each of fc.sample(frame, { seed: 1, numRuns: 1_000 })) client.socket.send(each);
    await client.settled();
    expect(client.ofType("error").length).toBeGreaterThan(600);
  });
});

describe("on a LAN", () => {
  const moveToAnotherMachine = () => void vi.stubEnv("XDG_CONFIG_HOME", temporaryFolder());
  beforeEach(moveToAnotherMachine);
  afterEach(() => void vi.unstubAllEnvs());

  test("the certificate is kept, privately, until it is damaged or the address changes", async () => {
    const first = await certificateFor(["127.0.0.1"]);
    expect(await certificateFor(["127.0.0.1"])).toMatchObject({ cert: first.cert, key: first.key });
    expect(statSync(keptCertificatePaths().key).mode & 0o077).toBe(0);

    const moved = await certificateFor(["127.0.0.1", "192.168.1.9"]);
    expect(new X509Certificate(moved.cert).checkIP("192.168.1.9")).toBe("192.168.1.9");

    writeFileSync(keptCertificatePaths().key, "damaged");
    const renewed = await certificateFor(["127.0.0.1"]);
    expect(readFileSync(keptCertificatePaths().key, "utf8")).toBe(renewed.key);
  });

  test("a Node peer trusts the kept certificate or one that it is given, and no other", async () => {
    const { url, signalling } = await serve({ lan: true });
    expect(signalling).toMatch(/^wss:/);
    await expect(reachSignalling(url)).resolves.toMatchObject({ url: signalling });

    const copy = join(temporaryFolder(), "copy.pem");
    copyFileSync(keptCertificatePaths().certificate, copy);
    moveToAnotherMachine();
    await expect(reachSignalling(url)).rejects.toThrow(/self-signed certificate that is not trusted/);
    await certificateFor(["127.0.0.1"]);
    await expect(reachSignalling(url)).rejects.toThrow(/self-signed certificate that is not trusted/);
    await expect(reachSignalling(url, `${copy}.missing`)).rejects.toThrow(/Cannot read a certificate/);
    await expect(reachSignalling(url, copy)).resolves.toMatchObject({ url: signalling });
  });
});
