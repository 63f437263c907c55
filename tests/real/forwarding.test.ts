// The server's route over real sockets. These peers have no WebRTC, as in a browser where it is turned off.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { limits } from "../../peer/limits.ts";
import { parseLink } from "../../peer/transport/link.ts";
import { startRedis } from "../support/services.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { allLinked, statesOf, transportRoom } from "../support/transport-room.ts";
import { type Scope, until } from "../support/waiting.ts";

const NO_WEBRTC = { wrtc: undefined };
const healthOf = async ({ url }) => (await fetch(`${url}health`)).json();
const areForwarded = (...members) =>
  until(() => expect(members.map(statesOf)).toEqual(members.map(() => ["forwarded"])));

describe.concurrent("peers", () => {
  test("share a large document and datagrams through the server, which counts them and cannot read them", async (scope) => {
    const room = await transportRoom({}, scope);
    const seen: Buffer[] = [];
    const openSocket = (url) => new WebSocket(url).on("message", (data) => seen.push(Buffer.from(data)));
    const [a, b] = [room.join(NO_WEBRTC), room.join({ ...NO_WEBRTC, openSocket })];
    a.log.push([new Uint8Array(randomBytes(3_000_000)), "a record in the clear"]);
    await areForwarded(a, b);
    await until(() => expect(b.log.get(1)).toBe("a record in the clear"));
    a.transport.send(b.id, Buffer.from("a pose in the clear"));
    await until(() => expect(b.datagrams).toEqual([{ from: a.id, bytes: [...Buffer.from("a pose in the clear")] }]));

    expect(Buffer.concat(seen).includes("in the clear")).toBe(false);
    const { forwarding, dropped } = await healthOf(room.server);
    expect([forwarding.bytes > 3_000_000, dropped]).toEqual([true, {}]);
    await until(async () => expect((await healthOf(room.server)).forwarding.peers).toBe(2));

    a.log.push([new Uint8Array(200_000), "last words"]);
    a.transport.close();
    await until(() => expect([b.log.get(3), b.transport.status().links]).toEqual(["last words", []]));
  });

  test("start on it, leave it for a direct link, and return to it when that falls silent", async (scope) => {
    const room = await transportRoom({}, scope);
    const [a, b] = [room.join(), room.join()];
    await allLinked(a, b);
    expect((await healthOf(room.server)).forwarding.frames).toBeGreaterThan(0);
    await until(async () => expect((await healthOf(room.server)).forwarding.peers).toBe(0));

    a.wire.mute = true;
    a.log.push(["lost on the direct link"]);
    await areForwarded(a, b);
    await until(() => expect(b.log.toArray()).toEqual(["lost on the direct link"]));
    a.wire.mute = false;
    await allLinked(a, b);
  });

  test("on two servers reach each other through Redis, and lose nothing when it restarts", async (scope) => {
    const redis = await startRedis(scope);
    const room = await transportRoom({ redis: redis.url }, scope);
    const second = await startServer({ redis: redis.url });
    scope.onTestFinished(() => second.close());
    const a = room.join(NO_WEBRTC);
    const b = room.join({ ...NO_WEBRTC, signalling: [parseLink(second.url).signalling] });
    a.log.push([new Uint8Array(100_000)]);
    await until(() => expect(b.log.length).toBe(1));

    await redis.stop();
    for (const { log, id } of [a, b]) log.push([id]);
    await startRedis(scope, redis.port);
    await until(() => expect([a.log.length, b.log.length]).toEqual([3, 3]));
    await areForwarded(a, b);
  });

  test("find each other again when a balancer moves one whose old socket has died silently", async (scope) => {
    const redis = await startRedis(scope);
    const room = await transportRoom({ redis: redis.url }, scope);
    const second = await startServer({ redis: redis.url });
    scope.onTestFinished(() => second.close());
    const sockets: WebSocket[] = [];
    function openSocket(url) {
      const socket = new WebSocket(sockets.length > 0 ? parseLink(second.url).signalling : url);
      return sockets[sockets.push(socket) - 1];
    }
    const [a, b] = [room.join(NO_WEBRTC), room.join({ ...NO_WEBRTC, openSocket })];
    await areForwarded(a, b);
    const [dead] = sockets;
    scope.onTestFinished(dead.terminate.bind(dead));
    Object.assign(dead, { terminate() {}, send() {} }).pause();
    a.log.push(["after the move"]);
    await until(() => expect(b.log.toArray()).toEqual(["after the move"]));
    expect((await healthOf(room.server)).sockets).toBe(1);
  });
});

describe.concurrent("the server", () => {
  const [ADA, BO] = ["0000000a", "0000000b"];
  const frameFor = (peer, isDroppable, bytes) =>
    Buffer.concat([Buffer.of(Number(isDroppable)), Buffer.from(peer, "hex"), Buffer.alloc(bytes, 7)]);

  async function serve(scope: Scope, options?: ServerOptions) {
    const server = await startServer(options);
    scope.onTestFinished(() => server.close());
    async function enter(peer, topic = "room") {
      const client = await signallingSocket(parseLink(server.url).signalling, scope);
      client.send({ type: "subscribe", topics: [topic], peer });
      await client.settled();
      return client;
    }
    return { server, enter };
  }

  test("gives a frame to its addressee in that room alone, names the sender, and keeps none", async (scope) => {
    const { enter } = await serve(scope);
    const [ada, bo, elsewhere] = [await enter(ADA), await enter(BO), await enter(BO, "another room")];
    for (const peer of [BO, "0000000c"]) ada.socket.send(frameFor(peer, true, 3));
    await ada.settled();
    const late = await enter("0000000c");
    await Promise.all([bo.settled(), elsewhere.settled()]);
    expect([ada, bo, elsewhere, late].map(({ forwarded }) => forwarded)).toEqual([
      [],
      [frameFor(ADA, true, 3)],
      [],
      [],
    ]);
  });

  test("forwards nothing when that is turned off, and says so", async (scope) => {
    const { server, enter } = await serve(scope, { forwarding: false });
    const [ada, bo] = [await enter(ADA), await enter(BO)];
    ada.socket.send(frameFor(BO, false, 3));
    await ada.settled();
    await bo.settled();
    expect([ada.ofType("forwarding"), bo.forwarded, (await healthOf(server)).forwarding]).toEqual([[], [], "off"]);
  });

  test("drops what comes too fast, droppable frames first", async (scope) => {
    // The first frame spends over half of the allowance, and the third more than all of it.
    const { server, enter } = await serve(scope, { limits: { forwardBytesPerSecond: 300 } });
    const [ada, bo] = [await enter(ADA), await enter(BO)];
    for (const [isDroppable, bytes] of [
      [true, 250],
      [true, 1],
      [false, 60_000],
      [false, 2],
    ]) {
      ada.socket.send(frameFor(BO, isDroppable, bytes));
    }
    await ada.settled();
    await bo.settled();
    expect(bo.forwarded.map(({ length }) => length - 5)).toEqual([250, 60_000]);
    expect((await healthOf(server)).dropped).toEqual({ "forwarding too fast": 2 });
  });

  test("drops droppable frames for a socket with a backlog, and closes one that has stopped reading", async (scope) => {
    const { server, enter } = await serve(scope, { limits: { forwardBytesPerSecond: 1e12 } });
    const [ada, bo] = [await enter(ADA), await enter(BO)];
    bo.socket.pause();
    async function sendUntilDropped(isDroppable, cause) {
      while (!(await healthOf(server)).dropped[cause]) {
        bo.send({ type: "ping" });
        for (let count = 0; count < 32; count++) ada.socket.send(frameFor(BO, isDroppable, limits.signalBytes - 5));
        await ada.settled();
      }
      return healthOf(server);
    }
    expect(await sendUntilDropped(true, "backlog")).toMatchObject({ sockets: 2 });
    expect(await sendUntilDropped(false, "not reading")).toMatchObject({ sockets: 1 });
  });

  test("gives a peer's place in a full room to its new socket, and tells the room only when it goes", async (scope) => {
    const { enter } = await serve(scope, { limits: { peers: 2 } });
    const [ada, old] = [await enter(ADA), await enter(BO)];
    const closed = once(old.socket, "close");
    const again = await enter(BO);
    await closed;
    await ada.settled();
    expect([again.ofType("refused"), ada.ofType("left")]).toEqual([[], []]);
    again.socket.close();
    await until(() => expect(ada.ofType("left")).toEqual([{ type: "left", peer: BO }]));
  });
});
