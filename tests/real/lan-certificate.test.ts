import { createPrivateKey, X509Certificate } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { certificateFor } from "../../cli/lan-certificate.ts";
import { download } from "../../peer/node/download.ts";
import { keptCertificatePaths } from "../../peer/node/kept-certificate.ts";
import { reachSignalling } from "../../peer/node/signalling-socket.ts";
import { certificateFiles } from "../support/coturn.ts";
import { temporaryFolder } from "../support/programs.ts";
import { realRoom } from "../support/real-room.ts";

beforeEach(() => void vi.stubEnv("XDG_CONFIG_HOME", temporaryFolder()));
afterEach(() => void vi.unstubAllEnvs());

test("the certificate on offer is an authority that verifies this server, for a bot too", async (scope) => {
  const { server } = await realRoom(scope, { lan: true, host: "127.0.0.1" });
  const kept = readFileSync(keptCertificatePaths().certificate, "utf8");
  const offered = await download(new URL("certificate.crt", server.url), [kept], 10_000);
  expect(offered).toEqual(new X509Certificate(kept).raw);
  expect(new X509Certificate(offered).ca).toBe(true);

  const file = join(temporaryFolder(), "certificate.crt");
  writeFileSync(file, offered);
  vi.stubEnv("XDG_CONFIG_HOME", temporaryFolder());
  await expect(reachSignalling(server.url, file)).resolves.toBeDefined();
});

test("nothing that is kept can vouch for another site", async () => {
  const { cert, key, authority } = await certificateFor(["127.0.0.1", "192.168.1.9"]);
  const served = new X509Certificate(cert);
  expect(served.subjectAltName).toBe("DNS:localhost, IP Address:127.0.0.1, IP Address:192.168.1.9");
  expect(served.ca).toBe(false);
  const folder = dirname(keptCertificatePaths().key);
  const kept = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(kept.filter((text) => text.includes("PRIVATE KEY"))).toEqual([key]);
  expect(authority?.checkPrivateKey(createPrivateKey(key))).toBe(false);
});

test("a server's certificate that the kept authority did not sign is replaced", async () => {
  const first = await certificateFor(["127.0.0.1"]);
  const second = await certificateFor(["127.0.0.1", "192.168.1.9"]);
  writeFileSync(keptCertificatePaths().certificate, `${first.authority}`);
  expect((await certificateFor(["127.0.0.1"])).key).not.toBe(second.key);
});

test("a certificate that Joinery 0.1 kept is still served, since devices have accepted it", async (scope) => {
  const [old, paths] = [await certificateFiles(scope, "127.0.0.1"), keptCertificatePaths()];
  mkdirSync(dirname(paths.key));
  copyFileSync(old.cert, paths.certificate);
  copyFileSync(old.key, paths.key);
  const { cert, key, authority } = await certificateFor(["127.0.0.1"]);
  expect([cert.trim(), key, authority]).toEqual([
    readFileSync(old.cert, "utf8").trim(),
    readFileSync(old.key, "utf8"),
    undefined,
  ]);
});

test("a given certificate is not on offer, and its last week is logged", async (scope) => {
  const files = await certificateFiles(scope, "127.0.0.1", { notAfterDate: new Date(Date.now() + 3_600_000) });
  const log = vi.fn();
  const { server } = await realRoom(scope, { ...files, host: "127.0.0.1", log });
  expect(log.mock.calls).toEqual([[expect.stringMatching(/certificate expires on .* Renew it/)]]);
  const url = new URL(`https://127.0.0.1:${server.port}/certificate.crt`);
  expect(String(await download(url, [readFileSync(files.cert, "utf8")], 100))).toBe("Not found\n");
});
