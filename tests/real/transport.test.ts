import { randomBytes } from "node:crypto";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import * as Y from "yjs";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { impair } from "../../modules/emulation/link-conditioner.ts";
import { limits } from "../../peer/limits.ts";
import { CHUNK_BYTES } from "../../peer/transport/chunks.ts";
import { parseLink } from "../../peer/transport/link.ts";
import { deriveRoomKeys } from "../../peer/transport/room-keys.ts";
import { publishFrame, SIGNALLING_VERSION } from "../../peer/transport/signalling-frames.ts";
import { createWebRtcTransport } from "../../peer/transport/webrtc.ts";
import { openDoor } from "../support/open-door.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { allLinked, eventually, type Member, transportRoom } from "../support/transport-room.ts";
import { type Scope, until } from "../support/waiting.ts";

const documentChannel = (member: Member) => member.wire.channels.find(({ init }) => init.ordered);
const datagramChannel = (member: Member) => member.wire.channels.find(({ init }) => !init.ordered);

/** This file is about WebRTC, whose faults the server's route would hide. */
const directRoom = (options: ServerOptions = {}, scope?: Scope) =>
  transportRoom({ forwarding: false, ...options }, scope);

async function linkedPair(scope?: Scope) {
  const room = await directRoom({}, scope);
  const [a, b] = [room.join(), room.join()];
  await allLinked(a, b);
  return { room, a, b };
}

describe("a link", () => {
  test("carries the document and datagrams both ways", async () => {
    const { a, b } = await linkedPair();
    a.log.push(["from a"]);
    await eventually(() => b.log.toArray()).toEqual(["from a"]);
    b.log.push(["from b"]);
    await eventually(() => a.log.toArray()).toEqual(["from a", "from b"]);

    a.transport.send(b.id, Uint8Array.of(9, 1, 2, 9).subarray(1, 3));
    b.transport.send(a.id, Uint8Array.of(3));
    a.transport.send("ffffffff", Uint8Array.of(4));
    await eventually(() => b.datagrams).toEqual([{ from: a.id, bytes: [1, 2] }]);
    await eventually(() => a.datagrams).toEqual([{ from: b.id, bytes: [3] }]);
  });

  test("is two connections with negotiated channels, one unreliable, and names no STUN server but our own", async () => {
    const { a } = await linkedPair();
    const ours = [{ urls: [expect.stringMatching(/^stun:localhost:\d+$/)] }];
    expect(a.wire.configurations.map(({ iceServers }) => iceServers)).toEqual([ours, ours]);
    expect(a.wire.channels.map(({ init }) => init)).toEqual([
      { ordered: true, negotiated: true, id: 0 },
      { ordered: false, maxRetransmits: 0, negotiated: true, id: 0 },
    ]);
  });

  test("carries no awareness, and opens no BroadcastChannel or exit listener", async () => {
    const posted = vi.spyOn(BroadcastChannel.prototype, "postMessage");
    onTestFinished(() => posted.mockRestore());
    const exitListeners = process.listenerCount("exit");
    const { a, b } = await linkedPair();
    a.log.push([1]);
    await eventually(() => b.log.length).toBe(1);

    const kinds = documentChannel(a)?.sent.flatMap((chunk) => (typeof chunk === "string" ? [] : [chunk[1]]));
    expect(new Set(kinds)).toEqual(new Set([0]));
    expect(posted).not.toHaveBeenCalled();
    expect(process.listenerCount("exit")).toBe(exitListeners);
  });

  test("brings a late joiner a 3 MB document in chunks, and the author's later edits", async () => {
    const room = await directRoom();
    const author = room.join();
    const bulk = randomBytes(3_000_000).toString("latin1").replace(/\W/g, "x");
    author.log.push([bulk]);
    const late = room.join();
    await eventually(() => late.log.length).toBe(1);
    author.log.push(["later"]);
    await eventually(() => late.log.length).toBe(2);

    expect(late.log.get(0) === bulk).toBe(true);
    expect(Math.max(...(documentChannel(author)?.sent.map(({ length }) => length) ?? []))).toBe(CHUNK_BYTES);
  });

  test("delivers what was sent just before closing, then goes, and closes its socket", async () => {
    const room = await directRoom();
    const sockets: WebSocket[] = [];
    const a = room.join({ openSocket: (url) => sockets[sockets.push(new WebSocket(url)) - 1] });
    const b = room.join();
    await allLinked(a, b);
    a.log.push([new Uint8Array(400_000), "last words"]);
    a.transport.send(b.id, Uint8Array.of(7));
    a.transport.close();

    await eventually(() => b.history).toEqual([`linked ${a.id}`, `unlinked ${a.id}`]);
    expect(b.log.get(1)).toBe("last words");
    expect(b.datagrams).toEqual([{ from: a.id, bytes: [7] }]);
    expect(b.transport.status().links).toEqual([]);
    await eventually(() => sockets.map(({ readyState }) => readyState)).toEqual([WebSocket.CLOSED]);
  });
});

describe("a room", () => {
  test("of eight who join at once, in one process, links fully with one side of each pair offering", {
    tags: ["long"],
  }, async () => {
    const room = await directRoom();
    const members = Array.from({ length: 8 }, () => room.join());
    for (const { log, id } of members) log.push([id]);
    await allLinked(...members);
    await eventually(() => members.map(({ log }) => log.length)).toEqual(members.map(() => 8));
    expect(members[0].wire.offers.length).toBeGreaterThanOrEqual(14);
    expect(members[7].wire.offers).toEqual([]);
  });

  test("is apart from other rooms, and is found by its code however that is typed", async () => {
    const room = await directRoom();
    const stranger = room.join({ code: "another room" });
    await eventually(() => stranger.transport.status().server).toBe("reachable");
    const [a, b] = [room.join(), room.join({ code: ` ${room.code.toUpperCase().replaceAll("-", " ")}` })];
    await allLinked(a, b);
    expect(stranger.transport.status().links).toEqual([]);
  });

  test("shows the server neither its code nor its signals", async () => {
    const room = await directRoom();
    const spy = await signallingSocket(room.signalling);
    spy.send({ type: "subscribe", topics: [(await deriveRoomKeys(room.code)).topic] });
    await spy.settled();
    await allLinked(room.join(), room.join());

    const frames = spy.ofType("publish");
    const seen = frames.map(({ topic, data }) => `${topic} ${atob(String(data))}`).join();
    expect(frames.length).toBeGreaterThan(4);
    for (const secret of [room.code, room.code.replaceAll("-", ""), "announce", "candidate"]) {
      expect(seen).not.toContain(secret);
    }
  });

  test("links once when its members share two servers", async () => {
    const room = await directRoom();
    const second = await startServer();
    onTestFinished(() => second.close());
    const signalling = [room.signalling, parseLink(second.url).signalling];
    const [a, b] = [room.join({ signalling }), room.join({ signalling })];
    await allLinked(a, b);
    expect([a.wire.channels.length, b.wire.channels.length]).toEqual([2, 2]);
  });

  test("that its members find full turns a newcomer away, even if the server let it in", async () => {
    const room = await directRoom();
    const member = room.join({ id: "ffffffff" });
    await eventually(() => member.transport.status().server).toBe("reachable");
    const keys = await deriveRoomKeys(room.code);
    const crowd = await signallingSocket(room.signalling);
    const { certificate, policyDigest: policy } = openDoor();
    for (let index = 0; index < limits.peers - 1; index++) {
      const from = String(index).padStart(8, "0");
      crowd.socket.send(publishFrame({ type: "announce", from, certificate, policy }, keys));
    }
    await eventually(() => member.transport.status().links).toHaveLength(limits.peers - 1);
    const extra = room.join({ id: "eeeeeeee" });
    await eventually(() => extra.transport.status()).toMatchObject({ problem: "room is full", links: [] });
    expect(member.dropped).toContain("room is full");
    expect(member.transport.status().links).toHaveLength(limits.peers - 1);
  });
});

describe.concurrent("faults", () => {
  test("a peer that falls silent is unlinked, and both sides' work merges when it is back", async (scope) => {
    const { a, b } = await linkedPair(scope);
    a.wire.mute = true;
    a.log.push(["unheard"]);
    await until(() => expect(b.history).toContain(`unlinked ${a.id}`));
    b.log.push(["meanwhile"]);
    a.wire.mute = false;
    await allLinked(a, b);
    await until(() => expect([a.log.length, b.log.length]).toEqual([2, 2]));
  });

  test("a link that cannot open shows as failed and is retried, and state can be pulled round it meanwhile", async (scope) => {
    const room = await directRoom({}, scope);
    const [a, between, c] = [room.join(), room.join(), room.join()];
    c.wire.ignores = (offer) => a.wire.offers.includes(offer);
    a.log.push(["round"]);
    await until(() => {
      c.transport.pull(between.id);
      expect(c.log.toArray()).toEqual(["round"]);
    });
    await until(() =>
      expect(a.transport.status().links).toContainEqual({ peer: c.id, state: "failed", obstacle: expect.any(String) }),
    );
    expect([...a.linked]).toEqual([between.id]);

    c.wire.ignores = () => false;
    await allLinked(a, between, c);
    expect(a.transport.status().links).toContainEqual({ peer: c.id, state: "direct" });
  });

  test("the status follows the server, links outlive it, and newcomers are met once it is back", async (scope) => {
    const { room, a, b } = await linkedPair(scope);
    const states: string[] = [];
    a.transport.onStatus(({ server }) => states.push(server));
    await room.server.close();
    await until(() => expect(states.at(-1)).toBe("unreachable"));
    a.log.push(["without a server"]);
    await until(() => expect(b.log.length).toBe(1));

    const restarted = await startServer({ port: room.server.port });
    scope.onTestFinished(() => restarted.close());
    const c = room.join();
    await allLinked(a, b, c);
    expect(a.transport.status().server).toBe("reachable");
    expect(a.history).toEqual([`linked ${b.id}`, `linked ${c.id}`]);
  });

  test("a signalling socket that goes silent without closing is replaced", async (scope) => {
    const room = await directRoom({}, scope);
    const sockets: WebSocket[] = [];
    const a = room.join({ openSocket: (url) => sockets[sockets.push(new WebSocket(url)) - 1] });
    await until(() => expect(a.transport.status().server).toBe("reachable"));
    sockets[0].pause();
    await allLinked(a, room.join());
    expect(sockets).toHaveLength(2);
  });

  test("a link whose signals were lost with the server starts again, without waiting to fail", async (scope) => {
    const room = await directRoom({}, scope);
    const sockets: WebSocket[] = [];
    const a = room.join();
    const b = room.join({ openSocket: (url) => sockets[sockets.push(new WebSocket(url)) - 1] });
    const states: string[] = [];
    a.transport.onStatus(({ links }) => states.push(...links.map(({ state }) => state)));
    const ignored = new Set<string>();
    b.wire.ignores = (offer) => ignored.size < 2 && Boolean(ignored.add(offer));
    await until(() => expect(ignored.size).toBe(2));
    sockets[0].terminate();
    await allLinked(a, b);
    expect(new Set(states)).toEqual(new Set(["connecting", "direct"]));
  });

  test("a newer peer is noticed and not linked, and the notice goes when it does", async (scope) => {
    const room = await directRoom({}, scope);
    const a = room.join();
    await until(() => expect(a.transport.status().server).toBe("reachable"));
    const keys = await deriveRoomKeys(room.code);
    const newer = await signallingSocket(room.signalling, scope);
    newer.send({ type: "publish", topic: keys.topic, data: keys.seal({ version: SIGNALLING_VERSION + 1 }) });
    await until(() => expect(a.transport.status()).toMatchObject({ problem: "newer version", links: [] }));
    expect(a.dropped).toEqual(["newer version"]);
    await until(() => expect(a.transport.status().problem).toBeUndefined());
  });

  test.for([
    ["room is full", { peers: 2 }],
    ["server is full", { serverSockets: 2 }],
  ] as const)(
    "when the %s, one too many is told so and never seen, until someone leaves",
    async ([problem, limits], scope) => {
      const room = await directRoom({ limits }, scope);
      const members = [room.join(), room.join(), room.join()];
      const [extra, a, b] = await until(() => {
        const refused = members.filter(({ transport }) => transport.status().problem === problem);
        expect(refused).toHaveLength(1);
        return [...refused, ...members.filter((member) => member !== refused[0])];
      });
      await allLinked(a, b);
      expect(extra.wire.channels).toEqual([]);
      expect(a.transport.status().links).toEqual([{ peer: b.id, state: "direct" }]);

      b.transport.close();
      await allLinked(a, extra);
      expect(extra.transport.status().problem).toBeUndefined();
    },
  );
});

describe("bad input", () => {
  test("malformed messages are dropped and counted, and the link carries on", async () => {
    const { a, b } = await linkedPair();
    const update = Y.encodeStateAsUpdate(new Y.Doc());
    for (const bytes of [
      [7, 7],
      [0, 99],
      [0, 0, 2, 200],
      [0, 0, 2, 2, 9, 9],
      [0, 1, 2, ...update],
    ]) {
      documentChannel(a)?.channel.send(Uint8Array.from(bytes));
    }
    a.log.push(["still here"]);
    await eventually(() => b.log.length).toBe(1);
    expect(b.dropped.splice(0)).toEqual(["malformed chunk", ...Array(4).fill("malformed document message")]);

    datagramChannel(a)?.channel.send(new Uint8Array(limits.datagramBytes + 1));
    await eventually(() => b.dropped).toEqual(["oversized datagram"]);
    expect(b.history).toEqual([`linked ${a.id}`]);
  });

  test("a flood of reliable messages closes the link, and the next link brings what was missed", async () => {
    const { a, b } = await linkedPair();
    const channel = b.wire.channels.find(({ init }) => init.ordered)?.channel;
    // With the clock held still, the whole flood falls in one second however busy the machine is.
    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 1_000);
    for (let count = 0; count <= limits.messagesPerSecond; count++) {
      channel?.onmessage?.(new MessageEvent("message", { data: "." }));
    }
    await eventually(() => b.dropped)
      .toEqual(["too many messages"])
      .finally(() => clock.mockRestore());
    a.log.push(["missed"]);
    await eventually(() => b.log.toArray()).toEqual(["missed"]);
    expect(b.history).toContain(`unlinked ${a.id}`);
  });

  test("signalling that is garbled, of the wrong shape or under the wrong password is dropped", async () => {
    const room = await directRoom();
    const a = room.join();
    await eventually(() => a.transport.status().server).toBe("reachable");
    const [keys, wrongKeys] = await Promise.all([deriveRoomKeys(room.code), deriveRoomKeys("wrong")]);
    const sender = await signallingSocket(room.signalling);
    const payloads = [
      42,
      "not base64!",
      keys.seal({ version: SIGNALLING_VERSION, type: "signal", from: "0000000f" }),
      wrongKeys.seal({ type: "announce", from: "0000000f" }),
    ];
    for (const data of payloads) sender.send({ type: "publish", topic: keys.topic, data });
    await eventually(() => a.dropped).toEqual(payloads.map(() => "malformed signalling frame"));
    await allLinked(a, room.join());
  });

  test.each([
    [{ code: " - ", signalling: ["ws://localhost"] }, /room code is missing/],
    [{ code: "a", signalling: [] }, /address of a signalling server/],
    [{ code: "a", signalling: ["localhost"] }, /not a signalling address/],
    [{ code: "a", signalling: ["ws://localhost"] }, /no WebSocket here/],
  ])("options %j are refused", (options, message) => {
    expect(() => createWebRtcTransport(options)).toThrow(message);
  });
});

test("a leaver's last words arrive, however long they queue, while the other end is heard", async () => {
  const room = await directRoom();
  const added = { delayMs: 0, jitterMs: 0, loss: 0, duplication: 0 };
  const a = room.join({ conditionersFor: impair((_peer, direction) => (direction === "out" ? added : undefined)) });
  const b = room.join();
  await allLinked(a, b);
  added.delayMs = 3_000;
  a.log.push(["last words"]);
  a.transport.close();
  await eventually(() => b.linked.size).toBe(0);
  expect(b.log.toArray()).toEqual(["last words"]);
});
