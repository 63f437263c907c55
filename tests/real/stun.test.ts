import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { describe, expect, type TestContext, test } from "vitest";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { parseLink } from "../../peer/transport/link.ts";
import { besidePage } from "../../server/built-in-stun.ts";
import { Attribute, decodeMessage, encodeXorAddress, xorAddressOf } from "../../server/stun-message.ts";
import { startCoturn } from "../support/coturn.ts";
import { succeed } from "../support/programs.ts";
import { needProgram } from "../support/services.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { udpSocket } from "../support/udp.ts";
import { until } from "../support/waiting.ts";

const hex = (text: string) => Buffer.from(text, "hex");
const bindingRequest = () => Buffer.concat([hex("000100002112a442"), randomBytes(12)]);

async function serve(scope: TestContext, options?: ServerOptions) {
  const logged: string[] = [];
  const server = await startServer({ ...options, log: (line) => logged.push(line) });
  scope.onTestFinished(() => server.close());
  return {
    ...server,
    logged,
    health: async () => (await fetch(`${server.url}health`)).json(),
    async iceFrame(host?: string) {
      const client = await signallingSocket(parseLink(server.url).signalling, scope, host ? { headers: { host } } : {});
      client.send({ type: "subscribe", topics: ["a"] });
      await client.settled();
      client.socket.close();
      return client.ofType("ice")[0];
    },
  };
}

async function seenAs(scope: TestContext, port: number, from: string) {
  const asker = await udpSocket(scope, from);
  await asker.send(bindingRequest(), port);
  await until(() => expect(asker.received).toHaveLength(1));
  const seen = xorAddressOf(decodeMessage(asker.received[0]), Attribute.xorMappedAddress);
  expect(seen?.port).toBe(asker.port);
  return seen?.address;
}

test("addresses are coded as in the test vectors of RFC 5769", () => {
  const transactionId = hex("b7e7a701bc34d686fa87dfae");
  for (const [address, coded] of [
    ["192.0.2.1", "0001a147e112a643"],
    ["2001:db8:1234:5678:11:2233:4455:6677", "0002a1470113a9faa5d3f179bc25f4b5bed2b9d9"],
  ]) {
    expect(encodeXorAddress({ address, port: 32853 }, transactionId)).toEqual(hex(coded));
    const message = { type: 0, transactionId, attributes: new Map([[1, hex(coded)]]) };
    expect(xorAddressOf(message, 1)).toEqual({ address, port: 32853 });
  }
  const coded = (address: string) => encodeXorAddress({ address, port: 1 }, transactionId);
  expect(coded("fe80::1%eth0")).toEqual(coded("fe80:0:0:0:0:0:0.0.0.1"));
});

describe.concurrent("the built-in STUN server", () => {
  test("is on by default, under the visitor's name for the page, and coturn's client understands it", async (scope) => {
    needProgram(scope, "turnutils_stunclient", "coturn");
    const server = await serve(scope);
    const { port } = (await server.health()).stun;
    expect((await server.iceFrame()).stun).toEqual({ urls: [`stun:localhost:${port}`] });
    const flags = ["-p", `${port}`, "-L", "127.0.0.1", "127.0.0.1"];
    expect(await succeed("turnutils_stunclient", flags, undefined, scope)).toMatch(/reflexive addr: 127\.0\.0\.1:\d+/);
    expect((await server.health()).stun).toMatchObject({ answered: 1 });
  });

  test("listens where it is told, and answers each family with its own kind of address", async (scope) => {
    const server = await serve(scope, { stunListen: "[::]:0" });
    const { port } = (await server.health()).stun;
    expect(await seenAs(scope, port, "127.0.0.1")).toBe("127.0.0.1");
    expect(await seenAs(scope, port, "::1")).toBe("::1");
    expect((await server.iceFrame("joinery.test")).stun).toEqual({ urls: [`stun:joinery.test:${port}`] });
    expect((await server.iceFrame("[::1]:443")).stun).toEqual({ urls: [`stun:[::1]:${port}`] });
    for (const host of ["a b", "a,b", "[", "a:b"])
      expect(await server.iceFrame(host)).toEqual({ type: "ice", relayOnly: false });
  });

  test("on loopback is not offered to a proxy's visitors, and the host is told once", async (scope) => {
    const server = await serve(scope);
    for (const host of ["joinery.test", "joinery.test:8443"])
      expect((await server.iceFrame(host)).stun).toBeUndefined();
    expect(server.logged).toEqual([expect.stringMatching(/through a proxy.*--stun-listen 3478/)]);
  });

  test("takes the page's port number, unless browsers would refuse it", () => {
    const ports = [0, 53, 80, 81, 443, 1_023, 1_024].map((port) => besidePage({ address: "::", port }).port);
    expect(ports).toEqual([0, 53, 80, 3478, 443, 3478, 1_024]);
  });

  test("says when its port is taken, is not offered, and the rest carries on", async (scope) => {
    const { port } = await udpSocket(scope);
    const server = await serve(scope, { stunListen: `127.0.0.1:${port}` });
    expect(server.logged).toEqual([expect.stringMatching(`STUN is off.*port ${port}.*another program has it`)]);
    expect((await server.iceFrame()).stun).toBeUndefined();
    expect(await server.health()).toMatchObject({ ok: true, stun: "off" });
  });

  test("can be turned off, or replaced", async (scope) => {
    const off = await serve(scope, { stunListen: false });
    expect([(await off.iceFrame()).stun, (await off.health()).stun]).toEqual([undefined, "off"]);
    const urls = [`stun:127.0.0.1:${(await udpSocket(scope)).port}`];
    const replaced = await serve(scope, { stun: urls });
    expect([(await replaced.iceFrame()).stun, (await replaced.health()).stun]).toEqual([{ urls }, "external"]);
  });

  test("limits each address apart from the others, and not for long", async (scope) => {
    const server = await serve(scope, { stunListen: "[::]:0", limits: { stunRequestsPerSecond: 5 } });
    const { port } = (await server.health()).stun;
    const eager = await udpSocket(scope);
    await Promise.all(Array.from({ length: 30 }, () => eager.send(bindingRequest(), port)));
    expect(await seenAs(scope, port, "::1")).toBe("::1");
    // The burst may fall across two seconds.
    expect((await server.health()).stun.overLimit).toBeGreaterThanOrEqual(20);
    await until(async () => {
      await eager.send(bindingRequest(), port);
      expect(eager.received.length).toBeGreaterThan(10);
    });
  });

  test("answers no bytes but a Binding request, and outlives them all", async (scope) => {
    const server = await serve(scope);
    const { port } = (await server.health()).stun;
    const sender = await udpSocket(scope);
    const nearMiss = fc
      .tuple(fc.constantFrom("0101", "0011", "0003"), fc.uint8Array({ maxLength: 40 }))
      .map(([type, body]) => Buffer.concat([hex(type), Buffer.of(0, body.length), bindingRequest().subarray(4), body]));
    const overrun = Buffer.concat([hex("00010004"), bindingRequest().subarray(4), hex("0006ffff")]);
    const samples = [
      overrun,
      ...fc.sample(fc.oneof(fc.uint8Array({ maxLength: 60 }), nearMiss), { seed: 1, numRuns: 999 }),
    ];
    // In batches that fit the socket's buffer.
    for (let sent = 100; sent <= samples.length; sent += 100) {
      for (const bytes of samples.slice(sent - 100, sent)) await sender.send(bytes, port);
      await until(async () => expect((await server.health()).stun.malformed).toBe(sent));
    }
    expect(await seenAs(scope, port, "127.0.0.1")).toBe("127.0.0.1");
    expect(sender.received).toEqual([]);
  });
});

describe.concurrent("the server's watch over TURN", () => {
  test("says nothing of a relay that works", async (scope) => {
    const { udp, tcp } = await startCoturn(scope, "right");
    const server = await serve(scope, { turn: [udp, tcp], turnSecret: "right" });
    await until(async () => expect((await server.health()).turn).toEqual({ [udp]: "working", [tcp]: "working" }));
    expect(server.logged).toEqual([]);
    expect((await server.iceFrame()).turnRefused).toBeUndefined();
  });

  test("logs a refused secret and tells peers, until coturn is given the right one", async (scope) => {
    const wrong = await startCoturn(scope, "mistyped");
    const server = await serve(scope, { turn: [wrong.udp], turnSecret: "hush-hush" });
    await until(() =>
      expect(server.logged).toEqual([expect.stringMatching(/refuses the TURN secret.*static-auth-secret/)]),
    );
    expect((await server.iceFrame()).turnRefused).toBe(true);

    await wrong.stop();
    await startCoturn(scope, "hush-hush", { port: wrong.port });
    await until(() => expect(server.logged.at(-1)).toBe(`The TURN server ${wrong.udp} works again.`));
    expect((await server.iceFrame()).turnRefused).toBeUndefined();
    expect(server.logged.join()).not.toContain("hush-hush");
  });

  test("logs a relay that is silent, which is not a refusal", async (scope) => {
    const { port } = await udpSocket(scope);
    const server = await serve(scope, { turn: [`turn:127.0.0.1:${port}`], turnSecret: "right" });
    await until(() =>
      expect(server.logged).toEqual([expect.stringMatching(`cannot be reached.*no answer.*UDP port ${port}`)]),
    );
    expect((await server.iceFrame()).turnRefused).toBeUndefined();
  });
});
