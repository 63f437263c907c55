import { expect } from "vitest";
import type { Peer } from "../../assembly/api.ts";
import { type ServerOptions, startServer } from "../../cli/server.ts";
import { type ConnectOptions, connect } from "../../lab/connect.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import { type Scope, until } from "./waiting.ts";

/** A server on loopback and the links to one room on it, until the test ends. */
export async function realRoom(scope: Scope, options?: ServerOptions, code = newRoomCode()) {
  const server = await startServer(options);
  scope.onTestFinished(() => server.close());
  return { server, code, starter: `${server.url}?scene=archway#${code}`, invitation: `${server.url}#${code}` };
}

export async function enter(scope: Scope, link: string, options?: ConnectOptions): Promise<Peer> {
  const peer = await connect(link, options);
  scope.onTestFinished(() => peer.leave());
  return peer;
}

/** Waits until each sees all the others, and nobody else, directly, and all have one state. */
export async function together(...peers: Peer[]): Promise<void> {
  await until(() => {
    for (const peer of peers) {
      const others = peers.flatMap(({ id }) => (id === peer.id ? [] : [id])).sort();
      expect(
        peer
          .view()
          .avatars.map(({ id }) => id)
          .sort(),
      ).toEqual(others);
      expect(peer.status().links.filter(({ route }) => route === "direct")).toHaveLength(others.length);
    }
    expect(new Set(peers.map((peer) => peer.digest())).size).toBe(1);
  });
}
