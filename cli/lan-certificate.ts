import { createPrivateKey, randomBytes, X509Certificate } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { keptCertificatePaths } from "../peer/node/kept-certificate.ts";
import { type Credentials, DAY_MS } from "./certificate.ts";

/** Apple's devices refuse a certificate that lasts over 825 days. */
const LIFETIME_MS = 800 * DAY_MS;

export interface LanCredentials extends Credentials {
  /** What signed the server's certificate. Undefined for one that Joinery 0.1 made, which signed itself. */
  authority: X509Certificate | undefined;
}

/** A certificate for these IP addresses. It is kept while it serves, so that a headset warns only once. */
export async function certificateFor(addresses: string[]): Promise<LanCredentials> {
  const paths = keptCertificatePaths();
  const kept = await readKept(addresses);
  if (kept) return kept;

  const { authority, server, key } = await generate(addresses);
  try {
    await mkdir(dirname(paths.key), { recursive: true });
    await writeFile(paths.key, key, { mode: 0o600 });
    await writeFile(paths.server, server.toString());
    await writeFile(paths.certificate, authority.toString());
  } catch (cause) {
    throw new Error(`Cannot keep a certificate in ${dirname(paths.key)}. Set XDG_CONFIG_HOME to a writable folder.`, {
      cause,
    });
  }
  return { cert: `${server}${authority}`, key, authority };
}

/** Undefined when it is missing, damaged, about to expire, or for other addresses. */
async function readKept(addresses: string[]): Promise<LanCredentials | undefined> {
  const paths = keptCertificatePaths();
  try {
    const trusted = new X509Certificate(await readFile(paths.certificate));
    const authority = trusted.ca ? trusted : undefined;
    const server = authority ? new X509Certificate(await readFile(paths.server)) : trusted;
    const key = await readFile(paths.key, "utf8");
    const serves =
      server.verify(trusted.publicKey) &&
      server.checkPrivateKey(createPrivateKey(key)) &&
      Date.parse(server.validTo) > Date.now() + DAY_MS &&
      addresses.every((address) => server.checkIP(address));
    return serves ? { cert: `${server}${authority ?? ""}`, key, authority } : undefined;
  } catch {
    return undefined;
  }
}

/**
 * iOS lets one fully trust only an authority, and an authority can vouch for any site. So this one signs the server's
 * certificate and nothing else: its key is never stored, and is gone when this returns.
 */
async function generate(addresses: string[]) {
  const selfsigned = await import("selfsigned");
  const common = {
    keyType: "ec",
    algorithm: "sha256",
    // A day early, for a headset whose clock is behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + LIFETIME_MS),
  } as const;
  // A device may hold several, and lists them by name.
  const name = `Joinery ${randomBytes(3).toString("hex")}`;
  const authority = await selfsigned.generate([{ name: "commonName", value: name }], {
    ...common,
    extensions: [
      { name: "basicConstraints", cA: true, pathLenConstraint: 0, critical: true },
      { name: "keyUsage", keyCertSign: true, critical: true },
    ],
  });
  const server = await selfsigned.generate([{ name: "commonName", value: "Joinery" }], {
    ...common,
    ca: { cert: authority.cert, key: authority.private },
    extensions: [
      { name: "basicConstraints", cA: false, critical: true },
      { name: "keyUsage", digitalSignature: true, critical: true },
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: [{ type: 2, value: "localhost" }, ...addresses.map((ip) => ({ type: 7 as const, ip }))],
      },
    ],
  });
  return {
    authority: new X509Certificate(authority.cert),
    server: new X509Certificate(server.cert),
    key: server.private,
  };
}
