import { createPrivateKey, X509Certificate } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { keptCertificatePaths } from "../lab/kept-certificate.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
/** Apple's devices refuse a certificate that lasts over 825 days. */
const LIFETIME_MS = 800 * DAY_MS;

export interface Credentials {
  cert: string;
  key: string;
}

/** A self-signed certificate for these IP addresses. It is kept while it serves, so that a headset warns only once. */
export async function certificateFor(addresses: string[]): Promise<Credentials> {
  const paths = keptCertificatePaths();
  const kept = await readKept(addresses);
  if (kept) return kept;

  const made = await generate(addresses);
  try {
    await mkdir(dirname(paths.key), { recursive: true });
    await writeFile(paths.key, made.key, { mode: 0o600 });
    await writeFile(paths.certificate, made.cert);
  } catch (cause) {
    throw new Error(`Cannot keep a certificate in ${dirname(paths.key)}. Set XDG_CONFIG_HOME to a writable folder.`, {
      cause,
    });
  }
  return made;
}

/** Undefined when it is missing, damaged, about to expire, or for other addresses. */
async function readKept(addresses: string[]): Promise<Credentials | undefined> {
  const paths = keptCertificatePaths();
  try {
    const cert = await readFile(paths.certificate, "utf8");
    const key = await readFile(paths.key, "utf8");
    const parsed = new X509Certificate(cert);
    const serves =
      parsed.checkPrivateKey(createPrivateKey(key)) &&
      Date.parse(parsed.validTo) > Date.now() + DAY_MS &&
      addresses.every((address) => parsed.checkIP(address));
    return serves ? { cert, key } : undefined;
  } catch {
    return undefined;
  }
}

async function generate(addresses: string[]): Promise<Credentials> {
  const selfsigned = await import("selfsigned");
  const made = await selfsigned.generate([{ name: "commonName", value: "Joinery" }], {
    keyType: "ec",
    algorithm: "sha256",
    // A day early, for a headset whose clock is behind.
    notBeforeDate: new Date(Date.now() - DAY_MS),
    notAfterDate: new Date(Date.now() + LIFETIME_MS),
    extensions: [
      { name: "basicConstraints", cA: false },
      { name: "extKeyUsage", serverAuth: true },
      {
        name: "subjectAltName",
        altNames: [{ type: 2, value: "localhost" }, ...addresses.map((ip) => ({ type: 7 as const, ip }))],
      },
    ],
  });
  return { cert: made.cert, key: made.private };
}
