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

/** A certificate from an authority. Throws, naming the file, unless the two can be served together today. */
export async function readCredentials(certFile?: string, keyFile?: string): Promise<Credentials> {
  if (!certFile || !keyFile) throw new Error("--cert and --key go together: give both.");
  const [cert, parsed] = await readPem(certFile, "certificate", (text) => new X509Certificate(text));
  const [key, privateKey] = await readPem(keyFile, "private key", createPrivateKey);
  if (!parsed.checkPrivateKey(privateKey)) throw new Error(`${keyFile} is not the key of the certificate ${certFile}.`);
  if (Date.parse(parsed.validTo) < Date.now()) throw new Error(`${certFile} expired on ${parsed.validTo}.`);
  return { cert, key };
}

async function readPem<Parsed>(file: string, what: string, parse: (text: string) => Parsed): Promise<[string, Parsed]> {
  try {
    const text = await readFile(file, "utf8");
    return [text, parse(text)];
  } catch (cause) {
    const { syscall, code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot read a ${what} from ${file} (${syscall ? code : "it holds none in PEM"}).`, { cause });
  }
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
