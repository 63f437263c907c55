// The ways of putting Joinery on the internet that docs/hosting.md describes. These run what `npm run build` made.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import selfsigned from "selfsigned";
import sirv from "sirv";
import { describe, expect, type TestContext, test } from "vitest";
import { startServer } from "../../cli/server.ts";
import { newRoomCode, parseLink } from "../../peer/transport/link.ts";
import { launchBrowser, Tab } from "../support/browser.ts";
import { JOINERY, start, succeed, temporaryFolder } from "../support/programs.ts";
import { enter, realRoom, together } from "../support/real-room.ts";
import { namesIn } from "../support/remote-peer.ts";
import { freePort } from "../support/services.ts";
import { signallingSocket } from "../support/signalling-socket.ts";
import { udpSocket } from "../support/udp.ts";
import { until } from "../support/waiting.ts";

const serve = (scope: TestContext, flags: string[], env?: NodeJS.ProcessEnv) =>
  start(process.execPath, [JOINERY, "serve", "--port", "0", ...flags], { scope, env });

describe.concurrent("the server", () => {
  test("issues TURN credentials from the secret, renews them in time, and never sends the secret", async (scope) => {
    const secret = "known only to the server";
    const [{ port }, { port: otherPort }] = [await udpSocket(scope), await udpSocket(scope)];
    const [stun, turn] = [[`stun:127.0.0.1:${port}`, `stun:127.0.0.1:${otherPort}`], `turn:127.0.0.1:${port}`];
    const flags = ["--stun", stun.join(), "--turn", turn, "--turn-ttl", "3"];
    const env = {
      JOINERY_TURN_SECRET: secret,
      JOINERY_TURN: `turn:127.0.0.1:${otherPort}`,
      JOINERY_RELAY_ONLY: "0",
      JOINERY_REDIS: "",
    };
    const url = await serve(scope, flags, env).prints(/http:\S+/);
    const client = await signallingSocket(parseLink(url).signalling, scope);
    client.send({ type: "subscribe", topics: ["a"] });
    await until(() => expect(client.ofType("ice").length).toBeGreaterThan(2));

    const frames = client.ofType("ice");
    const expiries = frames.map(({ turn }) => Number.parseInt(turn.username, 10));
    for (const frame of frames) {
      const { username } = frame.turn;
      expect(frame).toEqual({
        type: "ice",
        stun: { urls: stun },
        turn: {
          urls: [turn],
          username,
          credential: createHmac("sha1", secret).update(username).digest("base64"),
        },
        relayOnly: false,
      });
    }
    expect(expiries[2]).toBeGreaterThan(expiries[0]);
    expect(expiries[0]).toBeLessThanOrEqual(Date.now() / 1_000 + 4);
    for (const path of ["", "health"]) expect(await (await fetch(url + path)).text()).not.toContain(secret);
  });

  test("has a health route, and sends its policy with every answer", async (scope) => {
    const { server } = await realRoom(scope);
    expect(await (await fetch(`${server.url}health`)).json()).toEqual({
      ok: true,
      redis: "unused",
      sockets: 0,
      forwarding: { peers: 0, frames: 0, bytes: 0 },
      stun: { port: expect.any(Number), answered: 0, malformed: 0, overLimit: 0 },
      turn: "unused",
      dropped: {},
    });
    for (const path of ["", "missing", "health"]) {
      const { headers } = await fetch(server.url + path);
      expect(headers.get("content-security-policy")).toMatch(/^default-src 'self';.*frame-ancestors 'none'$/);
      expect(headers.get("content-security-policy")).not.toContain("'unsafe-eval'");
      expect(headers.get("x-content-type-options")).toBe("nosniff");
    }
  });

  test("forwarding and STUN can be turned off, by a flag or by the environment", async (scope) => {
    for (const server of [
      serve(scope, ["--forwarding", "no", "--stun-listen", "no"]),
      serve(scope, [], { JOINERY_FORWARDING: "no", JOINERY_STUN_LISTEN: "no" }),
    ]) {
      const url = await server.prints(/http:\S+/);
      expect(await (await fetch(`${url}health`)).json()).toMatchObject({ forwarding: "off", stun: "off" });
    }
  });

  test("serves a given certificate, and says what is wrong with one that it cannot", async (scope) => {
    const folder = temporaryFolder(scope);
    async function pair(name: string, dates = {}) {
      const extensions = [{ name: "subjectAltName" as const, altNames: [{ type: 2 as const, value: "localhost" }] }];
      const made = await selfsigned.generate([{ name: "commonName", value: name }], {
        keyType: "ec",
        algorithm: "sha256",
        extensions,
        ...dates,
      });
      const paths = { cert: join(folder, `${name}.pem`), key: join(folder, `${name}.key`) };
      writeFileSync(paths.cert, made.cert);
      writeFileSync(paths.key, made.private);
      return paths;
    }
    const good = await pair("good");
    const old = await pair("old", { notBeforeDate: new Date("2020-01-01"), notAfterDate: new Date("2021-01-01") });
    await expect(startServer(old)).rejects.toThrow(/old.pem expired on/);
    await expect(startServer({ ...good, key: old.key })).rejects.toThrow(/old.key is not the key of/);
    await expect(startServer({ ...good, cert: good.key })).rejects.toThrow(/Cannot read a certificate .* none in PEM/);
    await expect(startServer({ ...good, key: join(folder, "none") })).rejects.toThrow(/private key .*ENOENT/);

    const url = await serve(scope, ["--host", "127.0.0.1", "--cert", good.cert, "--key", good.key]).prints(/https:\S+/);
    const [link, options] = [`${url}?scene=archway#room`, { certificate: good.cert }];
    await together(await enter(scope, link, options), await enter(scope, link, options));
  });

  test("says when Redis cannot be reached, without its password, and exits", async (scope) => {
    const port = await freePort();
    const { status, stderr } = await serve(scope, ["--redis", `redis://:hush@127.0.0.1:${port}`]).ended;
    expect(stderr).toContain(`Cannot use Redis at 127.0.0.1:${port} (connect ECONNREFUSED`);
    expect(stderr).not.toContain("hush");
    expect(status).toBe(1);
  });
});

describe("static hosting", () => {
  test("serves the page under a sub-path and its policy, and bots join by its invitation", async (scope) => {
    const { server } = await realRoom(scope);
    const site = temporaryFolder();
    await succeed(process.execPath, [JOINERY, "static", join(site, "play/joinery"), "--server", server.url]);
    const files = createServer(sirv(site, { gzip: true, brotli: true })).listen(0, "127.0.0.1");
    await once(files, "listening");
    scope.onTestFinished(() => void files.close().closeAllConnections());
    const page = `http://localhost:${(files.address() as AddressInfo).port}/play/joinery/`;

    const browser = await launchBrowser();
    scope.onTestFinished(() => browser.close());
    const tab = await Tab.open(browser, page);
    const worker = tab.page.waitForEvent("worker");
    const code = newRoomCode();
    await tab.page.goto(`${page}?scene=archway&name=Ada#${code}`);
    await tab.inRoom();
    expect((await worker).url()).toContain(page);
    await until(() => expect(tab.page.url()).toBe(`${page}#${code}`));

    const guest = await enter(scope, tab.page.url(), { name: "Guest" });
    await start(process.execPath, [JOINERY, "bots", tab.page.url()]).prints(/Bot 1 has joined/);
    await until(() => expect(namesIn(guest.view())).toEqual(["Ada", "Bot 1"]));
    await tab.until("the page sees both", ({ view }) => view.avatars.length === 2);
    // A page that is starved of the processor may connect twice.
    expect([...new Set(tab.faults)]).toEqual([`request to ${parseLink(server.url).signalling}`]);

    await tab.page.evaluate(() => document.head.append(Object.assign(document.createElement("script"), { text: "0" })));
    await until(() => expect(tab.faults.join()).toMatch(/Content Security Policy/));
  });

  test("does not write over another site", async () => {
    const site = temporaryFolder();
    writeFileSync(join(site, "index.html"), "mine");
    const { stderr } = await start(process.execPath, [JOINERY, "static", site, "--server", "http://localhost/"]).ended;
    expect(stderr).toMatch(/another site's index.html/);
    expect(readFileSync(join(site, "index.html"), "utf8")).toBe("mine");
  });
});
