import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import { WebSocket } from "ws";
import { limits } from "../limits.ts";
import { parseLink } from "../transport/link.ts";
import { keptCertificatePaths } from "./kept-certificate.ts";
import { signallingNamedByPage } from "./static-page.ts";

const HANDSHAKE_MS = 8_000;
/** A server that has gone never answers a close, and ws would keep the process alive for 30 s. */
const CLOSE_MS = 2_000;

/** The server does not answer now, but may later. */
export class UnreachableError extends Error {}

export interface ReachedSignalling {
  url: string;
  openSocket(): WebSocket;
  /** The certificates that it was verified by, if not the usual ones. */
  ca: string[] | undefined;
}

/**
 * Finds the signalling server for a room's link, and checks that it answers. Certificates are always verified: a
 * self-signed one passes only if it is `certificateFile`, or the one that this user's own server keeps.
 */
export async function reachSignalling(link: string, certificateFile?: string): Promise<ReachedSignalling> {
  let url = parseLink(link).signalling;
  let ca = certificateFile === undefined ? undefined : await trusting(certificateFile);
  const open = () => openSignallingSocket(url, ca);

  let failure = await probe(open());
  if (isSelfSigned(failure) && ca === undefined) {
    ca = await trusting(keptCertificatePaths().certificate).catch(() => undefined);
    if (ca) failure = await probe(open());
  }
  // Something answered, but not as a signalling server does: this may be static hosting.
  if (failure?.message.startsWith("Unexpected server response")) {
    const named = await signallingNamedByPage(link, ca);
    if (named) {
      url = named;
      failure = await probe(open());
    }
  }
  if (!failure) return { url, openSocket: open, ca };

  const { host } = new URL(url);
  const message = isSelfSigned(failure)
    ? `${host} has a self-signed certificate that is not trusted here. Copy the certificate.pem that \`joinery serve ` +
      "--lan` names to this machine, and give its path as --certificate, or as the certificate option of connect() or joinRoom()."
    : `Cannot reach a Joinery server at ${host} (${failure.message || failure.code}). Is \`joinery serve\` running there?`;
  throw new (isSelfSigned(failure) ? Error : UnreachableError)(message, { cause: failure });
}

export function openSignallingSocket(url: string, ca: string[] | undefined): WebSocket {
  const options = { ca, handshakeTimeout: HANDSHAKE_MS, closeTimeout: CLOSE_MS, maxPayload: limits.signalBytes };
  return new WebSocket(url, options);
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

export function isSelfSigned(failure: NodeJS.ErrnoException | undefined): boolean {
  return failure?.code === "DEPTH_ZERO_SELF_SIGNED_CERT" || failure?.code === "SELF_SIGNED_CERT_IN_CHAIN";
}

/** The usual authorities stay, since the page and its signalling server may have certificates from different ones. */
export async function trusting(path: string): Promise<string[]> {
  try {
    return [new X509Certificate(await readFile(path)).toString(), ...rootCertificates];
  } catch (cause) {
    throw new Error(`Cannot read a certificate from ${path}.`, { cause });
  }
}
