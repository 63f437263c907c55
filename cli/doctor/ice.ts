import type { IceFrame } from "../../peer/transport/signalling-frames.ts";
import { isLoopback, isPrivate } from "../../server/addresses.ts";
import { connectStun, endpointOf, type StunClient } from "../../server/stun-client.ts";
import { Attribute, Class, Method, newTransactionId, xorAddressOf } from "../../server/stun-message.ts";
import { checkTurn, type TurnCredentials } from "../../server/turn-check.ts";
import { causeOf, type Finding, findingsAbout } from "./finding.ts";

const stun = findingsAbout("STUN");
const turn = findingsAbout("TURN");

const NO_STUN =
  "None is offered, so people on different networks get no direct link. Behind a proxy, add --stun-listen 3478 and " +
  "open that UDP port. Otherwise the server's log says why.";
const NO_TURN = "None is offered, so people who cannot link directly have no voice. To give them one, add --turn.";

/** Tries each address in the frame that the server at `serverHost` sent. */
export function checkIce(frame: IceFrame, serverHost: string, ca: string[] | undefined): Promise<Finding[]> {
  const { stun: stunServer, turn: turnServer } = frame;
  // Such an address would lead each visitor, and this check, to their own machine.
  const isMisdirected = (url: string) => isLoopback(endpointOf(url).host) && !isLoopback(serverHost);
  const misdirected = (url: string) => `${url} is each visitor's own machine.`;
  return Promise.all([
    ...(stunServer?.urls.map((url) =>
      isMisdirected(url)
        ? stun.fault(
            `${misdirected(url)} Have the proxy pass the Host header and add --stun-listen 3478, or correct --stun.`,
          )
        : checkStun(url, ca),
    ) ?? [stun.note(NO_STUN)]),
    ...(turnServer?.urls.map((url) =>
      isMisdirected(url)
        ? turn.fault(`${misdirected(url)} Give --turn the relay's public name.`)
        : checkRelay(url, turnServer, ca),
    ) ?? [turn.note(NO_TURN)]),
  ]);
}

async function checkStun(url: string, ca: string[] | undefined): Promise<Finding> {
  const endpoint = endpointOf(url);
  let client: StunClient | undefined;
  try {
    client = await connectStun(endpoint, { ca });
    const request = { type: Method.binding | Class.request, transactionId: newTransactionId(), attributes: new Map() };
    const seen = xorAddressOf(await client.request(request), Attribute.xorMappedAddress)?.address;
    if (!seen)
      return stun.fault(`${url} answers without an address. Name another with --stun, or use the built-in one.`);
    if (!isPrivate(seen) || isPrivate(client.serverAddress)) return stun.ok(`${url} sees this machine as ${seen}.`);
    return stun.fault(
      `${url} sees this machine at the private address ${seen}. If you are outside its network, a proxy hides ` +
        "visitors' addresses from it: let UDP reach it directly.",
    );
  } catch (error) {
    return stun.fault(
      `${url} cannot be reached (${causeOf(error)}). Open ${endpoint.transport} port ${endpoint.port} of ` +
        `${endpoint.host}, unless it is the network here that blocks it.`,
    );
  } finally {
    client?.close();
  }
}

async function checkRelay(url: string, credentials: TurnCredentials, ca: string[] | undefined): Promise<Finding> {
  const { state, message } = await checkTurn(url, credentials, { ca, fromOutside: true });
  return state === "working" ? turn.ok(message) : turn.fault(message);
}
