import { once } from "node:events";
import { isIP } from "node:net";
import { connect } from "node:tls";
import { keptCertificatePaths } from "../../peer/node/kept-certificate.ts";
import { isSelfSigned, trusting } from "../../peer/node/signalling-socket.ts";
import { unbracketed } from "../../server/addresses.ts";
import { expiryWarning } from "../certificate.ts";
import { causeOf, type Finding, findingsAbout, type Report } from "./finding.ts";

const HANDSHAKE_MS = 8_000;
const { ok, note, fault } = findingsAbout("certificate");

const REMEDIES: Record<string, string> = {
  CERT_HAS_EXPIRED: "has an expired certificate. Renew it, and restart what serves it.",
  CERT_NOT_YET_VALID: "has a certificate that is not valid yet. Check this machine's clock, and the server's.",
  ERR_TLS_CERT_ALTNAME_INVALID: "has a certificate for another name. Use that name, or get a certificate for this one.",
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: "sends its certificate without the chain. Serve fullchain.pem, and not cert.pem.",
  ERR_SSL_WRONG_VERSION_NUMBER: "does not speak HTTPS. Start the server with --lan, or with --cert and --key.",
};

/** Verifies each host once, trusting what bots do: the authorities, and then a given certificate or this user's own. */
export class CertificateCheck {
  /** The certificates that the hosts so far were verified by, if not the usual ones. */
  ca: string[] | undefined;
  readonly #passed = new Set<string>();

  constructor(
    private readonly given: string[] | undefined,
    private readonly report: Report,
  ) {}

  /** False once a fault is reported. A host that cannot be reached passes, for the next check to say so. */
  async passes(url: URL): Promise<boolean> {
    if (!["https:", "wss:"].includes(url.protocol) || this.#passed.has(url.host)) return true;
    const finding = await this.#verify(url).catch((error: NodeJS.ErrnoException) => refusal(url.host, error));
    if (finding) this.report(finding);
    if (finding?.level === "fault") return false;
    this.#passed.add(url.host);
    return true;
  }

  async #verify(url: URL): Promise<Finding> {
    try {
      const validTo = await handshake(url, undefined);
      const warning = expiryWarning({ validTo });
      return warning ? note(`${url.host}: ${warning}`) : ok(`${url.host} is trusted until ${validTo}.`);
    } catch (error) {
      const own = () => trusting(keptCertificatePaths().certificate).catch(() => undefined);
      const ca = this.given ?? (isSelfSigned(error as Error) ? await own() : undefined);
      if (!ca) throw error;
      const validTo = await handshake(url, ca);
      this.ca = ca;
      return note(
        `${url.host} has its own, valid until ${validTo}. Browsers warn once, and an iPhone must install it.`,
      );
    }
  }
}

/** Resolves to the time at which the certificate expires. */
async function handshake({ hostname, port }: URL, ca: string[] | undefined): Promise<string> {
  const host = unbracketed(hostname);
  const socket = connect({ host, port: Number(port || 443), ca, servername: isIP(host) ? undefined : host });
  try {
    await once(socket, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) });
    return socket.getPeerCertificate().valid_to;
  } finally {
    socket.destroy();
  }
}

function refusal(host: string, error: NodeJS.ErrnoException): Finding | undefined {
  if (isSelfSigned(error)) {
    return fault(
      `${host} has a self-signed certificate that is not trusted here. On the internet, get one from an authority. ` +
        "For `joinery serve --lan`, copy the certificate.pem that it names, and give its path as --certificate.",
    );
  }
  const code = causeOf(error);
  if (REMEDIES[code]) return fault(`${host} ${REMEDIES[code]}`);
  if (!/CERT|SSL|TLS/.test(code)) return undefined;
  return fault(`${host} cannot be verified (${code}). Serve a full chain from an authority that browsers know.`);
}
