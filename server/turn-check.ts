import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { isIPv6 } from "node:net";
import { isPrivate } from "./addresses.ts";
import { type ClientOptions, connectStun, endpointOf, type StunClient } from "./stun-client.ts";
import {
  Attribute,
  Class,
  encodeXorAddress,
  errorCodeOf,
  Method,
  newTransactionId,
  type StunMessage,
  type TransportAddress,
  xorAddressOf,
} from "./stun-message.ts";

const [UNAUTHORISED, FORBIDDEN, STALE_NONCE, QUOTA_REACHED, NO_CAPACITY] = [401, 403, 438, 486, 508];
const RELAY_UDP = Buffer.of(17, 0, 0, 0);
const CERTIFICATE_ERROR = /CERT|UNABLE_TO_VERIFY/;

export interface TurnCredentials {
  username: string;
  credential: string;
}

export interface TurnVerdict {
  state: "working" | "refused" | "unreachable" | "faulty";
  /** Sentences that start with the server's address, and say what to change. */
  message: string;
}

interface CheckOptions extends ClientOptions {
  /** Also sends a datagram to the relay's port, which says something only from outside its firewall. */
  fromOutside?: boolean;
}

type Ask = (method: number, attributes: (transactionId: Buffer) => [number, Buffer][]) => Promise<StunMessage>;

/** Asks a TURN server for a relay as a browser would, tries it, and gives it back. Never rejects. */
export async function checkTurn(
  url: string,
  credentials: TurnCredentials,
  options: CheckOptions = {},
): Promise<TurnVerdict> {
  let client: StunClient | undefined;
  try {
    const endpoint = endpointOf(url);
    client = await connectStun(endpoint, options);
    const ask = authenticating(client, credentials);
    const allocation = await ask(Method.allocate, () => [[Attribute.requestedTransport, RELAY_UDP]]);
    const relay = xorAddressOf(allocation, Attribute.xorRelayedAddress);
    if (!relay) return refusal(url, errorCodeOf(allocation));

    // Only over UDP is it known that this network lets a datagram out, and from which address.
    const isSending = options.fromOutside && endpoint.transport === "UDP";
    const sender = isSending ? xorAddressOf(allocation, Attribute.xorMappedAddress) : undefined;
    const fault = await relayFault(client, ask, relay, sender);
    // If this is lost, the relay expires by itself.
    await ask(Method.refresh, () => [[Attribute.lifetime, Buffer.alloc(4)]]).catch(() => {});
    return { state: fault ? "faulty" : "working", message: `${url} ${fault ?? `relays from ${relay.address}.`}` };
  } catch (error) {
    return { state: "unreachable", message: `${url} ${whyUnreachable(url, error as NodeJS.ErrnoException)}` };
  } finally {
    client?.close();
  }
}

/** Long-term credentials: the server answers the first request with a realm and a nonce, and later ones are signed. */
function authenticating(client: StunClient, { username, credential }: TurnCredentials): Ask {
  let identity: [number, Buffer][] = [];
  let key: Buffer | undefined;
  const send: Ask = (method, attributes) => {
    const transactionId = newTransactionId();
    const all = new Map([...attributes(transactionId), ...identity]);
    return client.request({ type: method | Class.request, transactionId, attributes: all }, key);
  };
  return async (method, attributes) => {
    const response = await send(method, attributes);
    const [realm, nonce] = [response.attributes.get(Attribute.realm), response.attributes.get(Attribute.nonce)];
    if (![UNAUTHORISED, STALE_NONCE].includes(errorCodeOf(response)) || !realm || !nonce) return response;
    key = createHash("md5").update(`${username}:${realm}:${credential}`).digest();
    identity = [
      [Attribute.username, Buffer.from(username)],
      [Attribute.realm, realm],
      [Attribute.nonce, nonce],
    ];
    return send(method, attributes);
  };
}

async function relayFault(
  client: StunClient,
  ask: Ask,
  relay: TransportAddress,
  sender: TransportAddress | undefined,
): Promise<string | undefined> {
  const permit = async (peer: TransportAddress) =>
    errorCodeOf(await ask(Method.createPermission, (id) => [[Attribute.xorPeerAddress, encodeXorAddress(peer, id)]]));

  if (isPrivate(relay.address) && !isPrivate(client.serverAddress)) {
    const setting = `external-ip=${client.serverAddress}/${relay.address}`;
    return `relays from the private address ${relay.address}, which nobody outside can reach. Give coturn ${setting}.`;
  }
  if ((await permit(relay)) === FORBIDDEN) {
    return (
      `may not send to its own address, ${relay.address}, so two people who both need it cannot link. Behind NAT, ` +
      "give coturn both addresses, as external-ip=PUBLIC/PRIVATE. Otherwise allow that one with allowed-peer-ip."
    );
  }
  // A sender on the relay's own network is rightly forbidden.
  if (!sender || (await permit(sender)) !== 0 || (await hearsDatagram(client, relay))) return undefined;
  return (
    `gives a relay at ${relay.address}, but what is sent to its UDP port ${relay.port} does not arrive. Open the ` +
    "ports from coturn's min-port to its max-port (49152 to 65535 by default), and check its external-ip."
  );
}

async function hearsDatagram(client: StunClient, { address, port }: TransportAddress): Promise<boolean> {
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4").on("error", () => {});
  const isData = ({ type }: StunMessage) => type === (Method.data | Class.indication);
  const heard = await client.receive(isData, () => socket.send("joinery doctor", port, address)).catch(() => {});
  socket.close();
  return heard !== undefined;
}

function refusal(url: string, code: number): TurnVerdict {
  if (code === UNAUTHORISED) {
    const remedy =
      "JOINERY_TURN_SECRET must equal coturn's static-auth-secret, coturn needs use-auth-secret, and the two " +
      "machines' clocks must agree.";
    return { state: "refused", message: `${url} refuses the TURN secret, so it relays for nobody. ${remedy}` };
  }
  const remedy = [QUOTA_REACHED, NO_CAPACITY].includes(code)
    ? "It is full: raise coturn's total-quota, or widen the range from min-port to max-port."
    : "Its log will say why.";
  return { state: "faulty", message: `${url} gives no relay (error ${code}). ${remedy}` };
}

function whyUnreachable(url: string, { code, message }: NodeJS.ErrnoException): string {
  const { host, port, transport } = endpointOf(url);
  if (CERTIFICATE_ERROR.test(code ?? "")) {
    return `has a certificate that browsers refuse (${code}). Give coturn's cert and pkey a full chain for ${host}.`;
  }
  const opening = `${transport === "UDP" ? "UDP" : "TCP"} port ${port} of ${host} is open`;
  const serving = transport === "TLS" ? "serves TLS there" : "is running";
  return `cannot be reached from this machine (${code ?? message}). Check that coturn ${serving}, and that ${opening}.`;
}
