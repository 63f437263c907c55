import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { WebSocket } from "ws";
import { limits } from "../peer/limits.ts";
import { keptCertificatePaths } from "./kept-certificate.ts";

const HANDSHAKE_MS = 8_000;

/** The server does not answer now, but may later. */
export class UnreachableError extends Error {}

/**
 * Checks that the signalling server answers, and returns the way to open sockets to it. Certificates are always
 * verified: a self-signed one passes only if it is `certificateFile`, or the one that this user's own server keeps.
 */
export async function reachSignalling(url: string, certificateFile?: string): Promise<() => WebSocket> {
  let ca = certificateFile === undefined ? undefined : await readCertificate(certificateFile);
  const open = () => new WebSocket(url, { ca, handshakeTimeout: HANDSHAKE_MS, maxPayload: limits.signalBytes });

  let failure = await probe(open());
  if (isSelfSigned(failure) && ca === undefined) {
    ca = await readCertificate(keptCertificatePaths().certificate).catch(() => undefined);
    if (ca) failure = await probe(open());
  }
  if (!failure) return open;

  const { host } = new URL(url);
  const message = isSelfSigned(failure)
    ? `${host} has a self-signed certificate that is not trusted here. Copy the certificate.pem that \`joinery serve ` +
      "--lan` names to this machine, and give its path as --certificate, or as the certificate option of connect()."
    : `Cannot reach a Joinery server at ${host} (${failure.message || failure.code}). Is \`joinery serve\` running there?`;
  throw new (isSelfSigned(failure) ? Error : UnreachableError)(message, { cause: failure });
}

async function probe(socket: WebSocket): Promise<NodeJS.ErrnoException | undefined> {
  try {
    await once(socket, "open");
    socket.terminate();
    return undefined;
  } catch (error) {
    return error as NodeJS.ErrnoException;
  }
}

function isSelfSigned(failure: NodeJS.ErrnoException | undefined): boolean {
  return failure?.code === "DEPTH_ZERO_SELF_SIGNED_CERT";
}

async function readCertificate(path: string): Promise<string> {
  try {
    return new X509Certificate(await readFile(path)).toString();
  } catch (cause) {
    throw new Error(`Cannot read a certificate from ${path}.`, { cause });
  }
}
