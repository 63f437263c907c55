// A busy machine can halt a process for seconds. These run what `npm run build` made.
/** @module-tag long */
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { parseLink } from "../../peer/transport/link.ts";
import { EMPTY_ROOM_MS } from "../../peer/transport/status.ts";
import { JOINERY, script, start } from "../support/programs.ts";
import { enter, realRoom } from "../support/real-room.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { until } from "../support/waiting.ts";

/** Longer than the server gives a socket to answer its ping. */
const SERVER_STALL_MS = 6_000;

test.concurrent("a server that stalls drops a socket that is silent, and not one that answered meanwhile", async (scope) => {
  const server = start(process.execPath, [JOINERY, "serve", "--port", "0"], { scope });
  const url = await server.prints(/http:\S+/);
  const { signalling } = parseLink(url);
  const [live, dead] = await Promise.all([1, 2].map(() => signallingSocket(signalling, scope, { autoPong: false })));
  const dropped = once(dead.socket, "close");

  await once(live.socket, "ping");
  server.child.kill("SIGSTOP");
  live.socket.on("ping", () => live.socket.pong()).pong();
  await delay(SERVER_STALL_MS);
  server.child.kill("SIGCONT");

  await dropped;
  await until(async () => expect(await (await fetch(`${url}health`)).json()).toMatchObject({ sockets: 1 }));
  await live.settled();
});

test.concurrent("a joiner that stalls does not take the room for empty", async (scope) => {
  const { starter, invitation } = await realRoom(scope);
  await enter(scope, starter);
  const joiner = script(
    `let stalls = 1;
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${EMPTY_ROOM_MS + 500});
    const onNetwork = ({ server }) => server === "reachable" && stalls-- > 0 && setImmediate(stall);
    const peer = await connect("${invitation}", { onNetwork });
    console.log(peer.scene.name);
    peer.leave();`,
    scope,
  );
  expect(await joiner.ended).toEqual({ status: 0, stdout: "archway\n", stderr: "" });
});
