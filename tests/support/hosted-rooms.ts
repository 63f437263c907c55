// Rooms on test networks that have nothing but `joinery serve`. The tests and the benchmark of recovery share them.
import { join } from "node:path";
import { hostsApart } from "../../bench/real/slow-link.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { needNamespaces, type RouterKind, type TestHost, testNetwork } from "./namespaces.ts";
import { JOINERY, start, temporaryFolder } from "./programs.ts";
import { remotePeer } from "./remote-peer.ts";
import { needProgram, type Skipper } from "./services.ts";
import type { Scope } from "./waiting.ts";

/** Serves HTTPS on port 443 of that host, until the test ends. */
export async function serveOn(scope: Scope, host: TestHost) {
  const folder = temporaryFolder(scope);
  const command = host.run(process.execPath, [JOINERY, "serve", "--lan", "--port", "443"]);
  await start(...command, { scope, env: { XDG_CONFIG_HOME: folder } }).prints(/Joinery is at/);
  return { url: `https://${host.address}/`, certificate: join(folder, "joinery/certificate.pem") };
}

/** Ada starts an archway, and then Bob follows her invitation. */
async function pairOn(scope: Scope, serverHost: TestHost, adasHost: TestHost, bobsHost: TestHost) {
  const { url, certificate } = await serveOn(scope, serverHost);
  const code = newRoomCode();
  const ada = await remotePeer(scope, `${url}?scene=archway#${code}`, "Ada", adasHost, certificate);
  const bob = await remotePeer(scope, `${url}#${code}`, "Bob", bobsHost, certificate);
  return { ada, bob };
}

/** Two people, each behind a router of that kind, and a server that both can reach. */
export async function pairBehind(scope: Scope & Skipper, kind: RouterKind) {
  const network = await testNetwork(scope);
  const [adasRouter, bobsRouter] = [await network.addRouter(kind), await network.addRouter(kind)];
  const bobsHost = await bobsRouter.addHost();
  const pair = await pairOn(scope, await network.addHost(), await adasRouter.addHost(), bobsHost);
  return { ...pair, changeBobsAddress: () => bobsRouter.changeAddress(bobsHost) };
}

/** Ada is on the server's machine, and Bob is that far from both. */
export async function pairApart(scope: Scope & Skipper, roundTripMs: number) {
  await needNamespaces(scope);
  needProgram(scope, "vde_switch", "vde-switch");
  needProgram(scope, "wirefilter", "vde-wirefilter");
  const defer = (finish: () => unknown) => scope.onTestFinished(async () => void (await finish()));
  const { near, far } = await hostsApart(defer, { delayMs: roundTripMs / 2, jitterMs: 0, loss: 0 });
  return pairOn(scope, near, near, far);
}
