// These run what `npm run build` made.
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import sirv from "sirv";
import { describe, expect, type TestContext, test } from "vitest";
import { BUILT_PAGE } from "../../cli/built-page.ts";
import { examine } from "../../cli/doctor/doctor.ts";
import { checkIce } from "../../cli/doctor/ice.ts";
import { certificateFiles, startCoturn } from "../support/coturn.ts";
import { type TestHost, testNetwork } from "../support/namespaces.ts";
import { CHECKOUT, JOINERY, start, succeed, temporaryFolder } from "../support/programs.ts";
import { realRoom } from "../support/real-room.ts";
import { needProgram } from "../support/services.ts";
import { udpSocket } from "../support/udp.ts";
import { until } from "../support/waiting.ts";

const run = (scope: TestContext, args: string[], env?: NodeJS.ProcessEnv) =>
  start(process.execPath, [JOINERY, ...args], { scope, env });

async function findings(url: string, certificate?: string): Promise<string[]> {
  const lines: string[] = [];
  await examine(url, certificate, ({ level, subject, message }) => lines.push(`${level} ${subject}: ${message}`));
  return lines;
}

async function expectFaults(lines: Promise<string[]>, ...patterns: (RegExp | string)[]): Promise<void> {
  const faults = (await lines).filter((line) => line.startsWith("fault"));
  expect(faults).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
}

async function webServer(scope: TestContext, respond: RequestListener) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  scope.onTestFinished(() => void server.close().closeAllConnections());
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` };
}

describe.concurrent("joinery doctor", () => {
  test("passes a plain server, and keeps an invitation's code out of its output", async (scope) => {
    const { invitation, code } = await realRoom(scope);
    const { status, stdout } = await run(scope, ["doctor", invitation]).ended;
    expect(stdout).toMatch(
      /^note +page .*\nok +signalling .*\nok +forwarding .*\nok +STUN .*\nnote +TURN .*\n\nNo faults/,
    );
    expect(stdout).not.toContain(code);
    expect(status).toBe(0);
  });

  test("notes what the host has turned off, which is no fault", async (scope) => {
    const { server } = await realRoom(scope, { forwarding: false, stunListen: false });
    expect((await findings(server.url)).slice(2, 4)).toEqual([
      expect.stringMatching(/^note forwarding: Off.*--forwarding yes/),
      expect.stringMatching(/^note STUN: None is offered/),
    ]);
  });

  test("behind NAT, leads a host step by step to the guide's coturn settings", async (scope) => {
    needProgram(scope, "turnserver", "coturn");
    const network = await testNetwork(scope);
    const [cloud, visitor] = [await network.addHost(), await network.addHost()];
    const on = (host: TestHost, line: string) => succeed(...host.run("sh", ["-c", line]), undefined, scope);
    const outside = "198.51.100.1";
    await on(cloud, `ip address add ${outside}/24 dev eth0`);
    await on(visitor, "ip address add 198.51.100.2/24 dev eth0");
    const flags = ["serve", "--host", outside, "--turn", `turn:${outside}`, "--turn-secret", "THE-SECRET"];
    const url = await start(...cloud.run(process.execPath, [JOINERY, ...flags]), { scope }).prints(/http:\S+/);
    const guide = readFileSync(join(CHECKOUT, "docs/hosting.md"), "utf8");
    const [recipe, behindNat] = [...guide.matchAll(/```ini\n([^`]*)```/g)].map(([, lines]) => lines);

    async function doctorWith(setting: string): Promise<string> {
      const file = join(temporaryFolder(scope), "turnserver.conf");
      const local = `listening-ip=${outside}\nrelay-ip=${cloud.address}\npidfile=${file}.pid\nuserdb=${file}.db\nlog-file=stdout\n`;
      writeFileSync(file, recipe + local + setting);
      const coturn = start(...cloud.run("turnserver", ["-c", file]), { scope });
      await until(async () => expect(await on(cloud, "ss -Hlun")).toContain(":3478"));
      const { stdout } = await start(...visitor.run(process.execPath, [JOINERY, "doctor", url]), { scope }).ended;
      coturn.child.kill("SIGKILL");
      await coturn.ended;
      return stdout;
    }

    const both = behindNat.replace("203.0.113.7", outside).replace("10.0.0.5", cloud.address);
    const first = await doctorWith("");
    expect(first).toMatch(/fault +page .*not HTTPS/);
    expect(first).toContain(`Give coturn ${both.trim()}.`);
    expect(await doctorWith(`external-ip=${outside}`)).toMatch(/fault +TURN .*PUBLIC\/PRIVATE/);
    expect(await doctorWith(both)).toMatch(/fault +TURN .*does not arrive. Open the ports/);
    const rule = `udp dport 49152-65535 ip daddr ${outside} dnat to ${cloud.address}`;
    await on(cloud, `nft 'table ip cloud { chain in { type nat hook prerouting priority -100; ${rule}; }; }'`);
    expect(await doctorWith(both)).toMatch(/ok +TURN/);
  });

  test("passes --lan for the same user or with --certificate, and otherwise fails and says how", async (scope) => {
    const [here, elsewhere] = [
      { XDG_CONFIG_HOME: temporaryFolder(scope) },
      { XDG_CONFIG_HOME: temporaryFolder(scope) },
    ];
    const url = await run(scope, ["serve", "--port", "0", "--lan"], here).prints(/https:\S+/);
    const certificate = join(here.XDG_CONFIG_HOME, "joinery/certificate.pem");
    const [own, given, stranger] = await Promise.all([
      run(scope, ["doctor", url], here).ended,
      run(scope, ["doctor", url, "--certificate", certificate], elsewhere).ended,
      run(scope, ["doctor", url], elsewhere).ended,
    ]);
    expect([own.status, given.status, stranger.status]).toEqual([0, 0, 1]);
    expect(given.stdout).toMatch(/note +certificate .*iPhone[\s\S]*ok +STUN/);
    expect(stranger.stdout).toMatch(/fault +certificate .*--certificate/);
  });

  test("names a certificate for another name, and the wrong protocol", async (scope) => {
    const files = await certificateFiles(scope, "127.0.0.1");
    const secure = (await realRoom(scope, { ...files, host: "127.0.0.1" })).server;
    await expectFaults(findings(secure.url, files.cert), /certificate: .*for another name/);
    await expectFaults(findings(secure.url.replace("https", "http")), /page: .*try https:/);
    const plain = (await realRoom(scope)).server;
    await expectFaults(findings(plain.url.replace("http", "https")), /does not speak HTTPS/);
  });

  test("follows a static page to its server, and names what is missing", async (scope) => {
    const { server } = await realRoom(scope);
    const site = temporaryFolder(scope);
    await succeed(process.execPath, [JOINERY, "static", join(site, "play"), "--server", server.url], undefined, scope);
    const { url } = await webServer(scope, sirv(site, { dev: true }));
    const sound = findings(`${url}play/`);
    await expectFaults(sound);
    expect(await sound).toContainEqual(expect.stringMatching(`ok signalling: ws://localhost:${server.port}/`));

    await expectFaults(findings(`${url}elsewhere/`), /page: .*status 404/);
    rmSync(join(site, "play/assets"), { recursive: true });
    await expectFaults(findings(`${url}play/`), /page: .*lacks its script/);
  });

  test("names a proxy that passes no WebSockets, a full server, and servers that share no rooms", async (scope) => {
    const proxy = await webServer(scope, sirv(BUILT_PAGE, { dev: true }));
    await expectFaults(findings(proxy.url), /signalling: .*404.*Upgrade/);
    const full = await realRoom(scope, { limits: { serverSockets: 0 } });
    await expectFaults(findings(full.server.url), /signalling: .*server is full/);

    const ports = [(await realRoom(scope)).server.port, (await realRoom(scope)).server.port];
    proxy.server.on("upgrade", ({ url, headers }, visitor) => {
      const upstream = connect(ports.reverse()[0], "127.0.0.1");
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
      for (const socket of [visitor, upstream]) socket.on("error", () => {});
      visitor.pipe(upstream).pipe(visitor);
    });
    await expectFaults(findings(proxy.url), /signalling: .*do not meet.*--redis/);
  });

  test("names a STUN port that is shut, and addresses that lead each visitor to their own machine", async (scope) => {
    const { port } = await udpSocket(scope);
    const [stun, turn] = [[`stun:127.0.0.1:${port}`], [`turn:127.0.0.1:${port}`]];
    const { server } = await realRoom(scope, { stun });
    await expectFaults(findings(server.url), `STUN: .*no answer.*Open UDP port ${port}`);

    const frame = {
      type: "ice",
      stun: { urls: stun },
      turn: { urls: turn, username: "a", credential: "b" },
      relayOnly: false,
    } as const;
    expect(await checkIce(frame, "joinery.test", undefined)).toMatchObject([
      { level: "fault", message: expect.stringContaining("pass the Host header") },
      { level: "fault", message: expect.stringContaining("public name") },
    ]);
  });

  test("tries TURN over UDP, TCP and TLS, and names a wrong secret and a refused certificate", async (scope) => {
    const { udp, tcp, tls, cert } = await startCoturn(scope, "right");
    const turn = [udp, tcp, tls];
    const { server } = await realRoom(scope, { turn, turnSecret: "right" });
    expect((await findings(server.url, cert)).slice(-3)).toEqual(
      turn.map((url) => `ok TURN: ${url} relays from 127.0.0.1.`),
    );
    await expectFaults(findings(server.url), /turns:.*certificate that browsers refuse/);
    const mistyped = await realRoom(scope, { turn, turnSecret: "wrong" });
    await expectFaults(findings(mistyped.server.url, cert), ...turn.map(() => /refuses the TURN secret/));
  });

  test("names a relay that cannot join two of its own clients", async (scope) => {
    const { udp } = await startCoturn(scope, "right", { flags: [] });
    const { server } = await realRoom(scope, { turn: [udp], turnSecret: "right" });
    await expectFaults(findings(server.url), /may not send to its own address.*external-ip=PUBLIC\/PRIVATE/);
  });
});
