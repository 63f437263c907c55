import type { Obstacle } from "../../peer/transport/status.ts";

const HOST = "Whoever runs this site";

/** Why there is no link of WebRTC's to `names`, and who can mend that. */
export function adviceOn(obstacle: Obstacle | undefined, names: string, lacksForwarding: boolean): string {
  const cause = obstacle ? [CAUSES[obstacle](names)] : [];
  return [...cause, ...(lacksForwarding ? [`${HOST} has left forwarding off, which would link you.`] : [])].join(" ");
}

const CAUSES: Record<Obstacle, (names: string) => string> = {
  "turn refused": () => `This site's TURN relay refuses its secret. ${HOST} can mend that; you cannot.`,
  "turn unreachable": () => `This site's TURN relay cannot be reached. ${HOST} can check it with "joinery doctor".`,
  "no stun": () => `This site's STUN port gives no answer. ${HOST} can check it with "joinery doctor".`,
  "blocked here": () => "Your browser, VPN or network forbids direct connections. Try another browser or network.",
  "blocked there": (names) =>
    `The browser, VPN or network of ${names} forbids direct connections. They can try another.`,
  "same network": () => `Your network keeps its devices apart, as guest Wi-Fi does. ${HOST} can add a TURN relay.`,
  routers: () => `The routers between you allow no direct connection. ${HOST} can add a TURN relay.`,
};

/** For an invitation that nobody else could open. */
export function adviceOnInvitation(invitation: string): string | undefined {
  const isLoopback = /^(.+\.)?localhost$|^127(\.\d+){3}$|^\[::1\]$/.test(new URL(invitation).hostname);
  return isLoopback
    ? 'This link works on this machine alone. For other devices, run "joinery serve --lan" and open the address that it prints.'
    : undefined;
}
