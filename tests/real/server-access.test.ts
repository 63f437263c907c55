import { describe, expect, test } from "vitest";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { visitorAddresses } from "../../cli/visitor-address.ts";
import { joinRoom } from "../../core.ts";
import { startRedis } from "../support/services.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { until } from "../support/waiting.ts";

const siteKey = "a key that is long enough";

async function serve(scope, options: ServerOptions) {
  const server = await startServer(options);
  scope.onTestFinished(() => server.close());
  /** Resolves to the socket, and to why it was refused, if it was. */
  async function subscribe(fields, forwardedFor?: string) {
    const headers = forwardedFor ? { "X-Forwarded-For": forwardedFor } : {};
    const client = await signallingSocket(`ws://127.0.0.1:${server.port}/signalling`, scope, { headers });
    client.send({ type: "subscribe", topics: ["room"], ...fields });
    await until(() => expect([...client.ofType("ice"), ...client.ofType("refused")]).not.toEqual([]));
    return { ...client, refusal: client.ofType("refused")[0]?.reason };
  }
  return { server, subscribe, refusalOf: async (...given) => (await subscribe(...given)).refusal };
}

test("a visitor whose socket is reset during the upgrade does not stop the server", () => {
  const addressOf = visitorAddresses({ isStrict: true, log: () => {} });
  expect(addressOf({ socket: {}, headers: {} })).toBeUndefined();
});

describe.concurrent("a server for one organisation", () => {
  test("it takes the site key to start a room, and none to join one or to come back after a restart", async (scope) => {
    const { server } = await serve(scope, { siteKey });
    const enter = async (more) => {
      const room = await joinRoom({ code: "class", server: server.url, ...more });
      scope.onTestFinished(() => room.leave());
      return room;
    };
    for (const more of [{}, { siteKey: "a wrong key" }])
      await expect(enter(more)).rejects.toThrow("needs its site key");
    const teacher = await enter({ siteKey: ` ${siteKey}\n` });
    const pupil = await enter({ name: "Ben" });
    teacher.leave();

    await server.close();
    await serve(scope, { siteKey, port: server.port });
    await until(async () => expect(Array.from((await enter({})).participants(), ({ id }) => id)).toContain(pupil.id));
    await expect(startServer({ siteKey: "short" })).rejects.toThrow("at least 12 characters");
  });

  test("a ticket is for one room, and someone who is refused gets no TURN credentials and is not heard", async (scope) => {
    const { subscribe, refusalOf } = await serve(scope, { siteKey });
    const first = await subscribe({ siteKey });
    await first.settled();
    const [{ ticket }] = first.ofType("ticket");
    const stranger = await subscribe({ topics: ["another"], ticket });
    stranger.send({ type: "publish", topic: "room", data: "hello" });
    await stranger.settled();
    await first.settled();
    expect([stranger.refusal, stranger.ofType("ice"), first.ofType("publish")]).toEqual(["site key needed", [], []]);
    expect(await refusalOf({})).toBeUndefined();
  });

  test("on two servers, a room that one has started can be joined on the other, and an id cannot be taken", async (scope) => {
    const { url: redis } = await startRedis(scope);
    const [one, two] = await Promise.all([serve(scope, { siteKey, redis }), serve(scope, { siteKey, redis })]);
    expect(await two.refusalOf({})).toBe("site key needed");
    const ada = await one.subscribe({ siteKey, peer: "0000000a", token: "hers" });
    expect(await two.refusalOf({})).toBeUndefined();

    expect(await one.refusalOf({ peer: "0000000a", token: "his" })).toBe("id is taken");
    const impostor = await two.subscribe({ peer: "0000000a", token: "his" });
    await until(() => expect(impostor.ofType("refused")).toMatchObject([{ reason: "id is taken" }]));
    await ada.settled();
    expect([ada.ofType("left"), ada.ofType("refused")]).toEqual([[], []]);
    await two.subscribe({ peer: "0000000a", token: "hers" });
    await until(() => expect(ada.socket.readyState).toBe(ada.socket.CLOSED));
  });

  test("each address has its share of sockets and rooms, and gets it back", async (scope) => {
    const { subscribe, refusalOf } = await serve(scope, { socketsPerAddress: 3, roomsPerAddress: 1 });
    const first = await subscribe({});
    expect(await refusalOf({})).toBeUndefined();
    expect(await refusalOf({ topics: ["another"] })).toBe("too many from this address");
    // No proxy is trusted, so this header is the visitor's own word.
    expect(await refusalOf({}, "203.0.113.9")).toBe("too many from this address");
    first.socket.close();
    await until(async () => expect(await refusalOf({})).toBeUndefined());
  });

  test("behind a trusted proxy, the address is the one that the proxy saw", async (scope) => {
    const { refusalOf } = await serve(scope, { socketsPerAddress: 1, trustProxy: ["127.0.0.1"] });
    for (const address of ["203.0.113.1", "203.0.113.2", "2001:db8:1::1", "2001:db8:2::1"])
      expect(await refusalOf({}, address)).toBeUndefined();
    for (const address of ["198.51.100.7, 203.0.113.1", "::ffff:203.0.113.2", "203.0.113.2:5000", "2001:db8:1::2"])
      expect(await refusalOf({}, address)).toBe("too many from this address");
    await expect(startServer({ trustProxy: ["my proxy"] })).rejects.toThrow("--trust-proxy takes addresses");
  });

  test("behind a proxy that it has not been told of, visitors do not share one address's limits", async (scope) => {
    const lines = [];
    const { refusalOf } = await serve(scope, { limits: { socketsPerAddress: 1 }, log: (line) => lines.push(line) });
    for (const address of ["203.0.113.1", "203.0.113.2"]) expect(await refusalOf({}, address)).toBeUndefined();
    expect(lines.filter((line) => line.includes("--trust-proxy 127.0.0.1"))).toHaveLength(1);
  });
});
