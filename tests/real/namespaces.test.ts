// Real peers on hosts of their own, with real faults between them. These run what `npm run build` made.
/** @module-tag long */
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, type TestContext, test } from "vitest";
import { add, type Vec3 } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { testNetwork } from "../support/namespaces.ts";
import { JOINERY, start, temporaryFolder } from "../support/programs.ts";
import { agree, holdersIn, linkIs, namesIn, type RemotePeer, remotePeer, seesMove } from "../support/remote-peer.ts";
import { needProgram } from "../support/services.ts";
import { until } from "../support/waiting.ts";

const OUTAGE_MS = 40_000;

/** A server on a host of its own, and the way to put people on others. */
async function site(scope: TestContext, settings: (serverAddress: string) => NodeJS.ProcessEnv = () => ({})) {
  const network = await testNetwork(scope);
  const serverHost = await network.addHost();
  const serve = serverHost.run(process.execPath, [JOINERY, "serve", "--host", serverHost.address]);
  const url = await start(...serve, { scope, env: settings(serverHost.address) }).prints(/http:\S+/);
  const link = `${url}?scene=archway#${newRoomCode()}`;
  return { network, serverHost, link };
}

test.concurrent("after a 40 s outage the peers link again, and the work of both sides is kept", async (scope) => {
  const { network, link } = await site(scope);
  const [here, there] = [await network.addHost(), await network.addHost()];
  const [ada, bob] = await Promise.all([remotePeer(scope, link, "Ada", here), remotePeer(scope, link, "Bob", there)]);
  await agree(ada, bob);

  await network.isolate(there);
  const outage = delay(OUTAGE_MS);
  await bob.sees(({ network }) => expect(network).toMatchObject({ server: "unreachable", links: [] }));
  await ada.sees(({ view }) => expect(namesIn(view)).toEqual([]));
  const [foot, joiner] = [await ada.take("left", "foot-stack"), await bob.take("left", "joiner-stack")];
  await outage;
  await network.heal();

  await linkIs(ada, bob, "direct");
  await agree(ada, bob);
  for (const peer of [ada, bob]) {
    await peer.sees(({ view }) =>
      expect([holdersIn(view, foot), holdersIn(view, joiner)]).toEqual([[ada.id], [bob.id]]),
    );
  }
  await seesMove(ada, bob);
});

test.concurrent("with one link of three cut, its ends see each other move and carry a beam together", async (scope) => {
  const { network, link } = await site(scope);
  const hosts = [await network.addHost(), await network.addHost(), await network.addHost()];
  const [ada, bob, between] = await Promise.all(
    ["Ada", "Bob", "Between"].map((name, index) => remotePeer(scope, link, name, hosts[index])),
  );
  await Promise.all([linkIs(ada, bob, "direct"), agree(ada, bob, between)]);

  await network.cut(hosts[0], hosts[1]);
  for (const [from, to] of [
    [ada, bob],
    [bob, ada],
  ]) {
    await linkIs(from, to, "forwarded");
    await from.sees(({ status, network }) => {
      expect(status.links.find(({ peer }) => peer === to.id)?.route).toBe("relayed");
      expect(network.turnOffered).toBe(false);
    });
    await seesMove(from, to);
  }

  const beam = await ada.take("left", "beam-stack", 0);
  await agree(ada, bob, between);
  await bob.take("left", beam, 1);
  const beamSeenBy = async (peer: RemotePeer) => (await peer.look()).view.entities.find(({ id }) => id === beam);
  for (const peer of [ada, bob]) await peer.sees(({ view }) => expect(holdersIn(view, beam)).toHaveLength(2));
  // Neither gets further ahead than a grip can stretch, however late the other's hand is seen.
  for (let step = 0; step < 8; step++) {
    const hands: Vec3[] = [];
    for (const peer of [ada, bob]) {
      hands.push(add((await peer.look()).body.left?.position ?? [0, 0, 0], [0, 0.12, 0.1]));
      await peer.move("left", hands[hands.length - 1]);
    }
    const height = (hands[0][1] + hands[1][1]) / 2;
    for (const peer of [ada, bob, between]) {
      await until(async () => expect((await beamSeenBy(peer))?.pose.position[1]).toBeCloseTo(height, 1));
    }
  }
  for (const peer of [ada, bob, between]) {
    const carried = await beamSeenBy(peer);
    expect(carried?.holders).toHaveLength(2);
    expect(carried?.pose.position[1]).toBeGreaterThan(0.9);
  }

  await network.heal();
  await linkIs(ada, bob, "direct");
});

test.concurrent("relay only: peers link through coturn, and go on when their first credentials have expired", async (scope) => {
  needProgram(scope, "turnserver", "coturn");
  const [secret, ttlSeconds] = ["a secret for this test", 9];
  const { network, serverHost, link } = await site(scope, (address) => ({
    JOINERY_TURN: `turn:${address}:3478`,
    JOINERY_TURN_SECRET: secret,
    JOINERY_TURN_TTL: `${ttlSeconds}`,
    JOINERY_RELAY_ONLY: "yes",
  }));
  const folder = temporaryFolder(scope);
  const coturn = serverHost.run("turnserver", [
    ...["-n", "--no-cli", "--no-tls", "--no-dtls", "--log-file=stdout", "--realm=joinery", "--relay-threads=1"],
    ...[`--listening-ip=${serverHost.address}`, `--relay-ip=${serverHost.address}`],
    ...[`--pidfile=${join(folder, "pid")}`, `--db=${join(folder, "db")}`],
    ...["--use-auth-secret", `--static-auth-secret=${secret}`],
    // So that open links must renew their allocations, and authenticate again, within the test.
    ...["--max-allocate-lifetime=10", "--stale-nonce=4"],
  ]);
  start(...coturn, { scope });
  const hosts = [await network.addHost(), await network.addHost(), await network.addHost()];
  // Ada and Bob have no other way. The latecomer has, and must not take it.
  await network.cut(hosts[0], hosts[1]);
  const [ada, bob] = await Promise.all(
    ["Ada", "Bob"].map((name, index) => remotePeer(scope, link, name, hosts[index])),
  );
  await Promise.all([linkIs(ada, bob, "turn"), agree(ada, bob)]);
  expect((await ada.look()).network.turnOffered).toBe(true);

  const states = new Set<string>();
  for (const endMs = performance.now() + 3_000 * ttlSeconds; performance.now() < endMs; await delay(200)) {
    states.add((await ada.look()).network.links[0]?.state);
  }
  expect([...states]).toEqual(["turn"]);

  const late = await remotePeer(scope, link, "Late", hosts[2]);
  await Promise.all([linkIs(ada, late, "turn"), linkIs(late, bob, "turn"), agree(ada, bob, late)]);
  await seesMove(bob, ada);
});
