import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";

export const DAY_MS = 24 * 60 * 60 * 1000;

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

/** Undefined until the certificate's last week. */
export function expiryWarning({ validTo }: { validTo: string }): string | undefined {
  const leftMs = Date.parse(validTo) - Date.now();
  if (leftMs > 7 * DAY_MS) return undefined;
  return `The certificate ${leftMs > 0 ? "expires" : "expired"} on ${validTo}. Renew it, and restart what serves it.`;
}

/** The files are read once, so a renewal that nobody restarted for would go unnoticed. Returns the way to stop. */
export function watchExpiry({ cert }: Credentials, log: (line: string) => void): () => void {
  const check = (): void => {
    const warning = expiryWarning(new X509Certificate(cert));
    if (warning) log(warning);
  };
  check();
  const timer = setInterval(check, DAY_MS);
  return () => clearInterval(timer);
}
