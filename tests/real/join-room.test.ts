import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, test } from "vitest";
import { type JoinOptions, joinRoom, type Message, type Room } from "../../core.ts";
import { realRoom } from "../support/real-room.ts";
import { type Scope, until } from "../support/waiting.ts";

async function enter(scope: Scope, options: JoinOptions): Promise<Room> {
  const room = await joinRoom(options);
  scope.onTestFinished(() => room.leave());
  return room;
}

const namesIn = (room: Room) => Array.from(room.participants(), ({ name }) => name);

describe.concurrent("joinRoom, in Node", () => {
  test("resolves alone, and for a second participant once the room has arrived", async (scope) => {
    const { server, code } = await realRoom(scope);
    const ada = await enter(scope, { code, server: server.url, name: "Ada" });
    const lamp = ada.spawn({ props: { on: true } });
    const ben = await enter(scope, { code: code.toUpperCase(), server: `ws://localhost:${server.port}`, name: "Ben" });
    expect([ben.entity(lamp.id)?.get("on"), namesIn(ben)]).toEqual([true, ["Ada"]]);

    const heard: Message[] = [];
    ada.on("message", (message) => heard.push(message));
    ben.send("wave", { times: 2 });
    await until(() => expect(heard).toEqual([{ from: ben.id, type: "wave", data: { times: 2 } }]));
    await until(() => expect(ada.status().links).toMatchObject([{ route: "direct" }]));
    ben.leave();
    await until(() => expect(namesIn(ada)).toEqual([]));
  });

  test("keeps a greeting that comes before it has resolved", async (scope) => {
    const { server, code } = await realRoom(scope);
    const ada = await enter(scope, { code, server: server.url });
    ada.on("join", ({ id }) => ada.send("hello", 7, { to: id }));
    const heard: unknown[] = [];
    (await enter(scope, { code, server: server.url })).on("message", ({ data }) => heard.push(data));
    await until(() => expect(heard).toEqual([7]));
  });

  test("brings a saved room into another", async (scope) => {
    const { server, code } = await realRoom(scope);
    const first = await enter(scope, { code, server: server.url });
    first.declare("lamp").set("colour", "gold");
    const second = await enter(scope, { code: "another", server: server.url, saved: first.save() });
    expect([second.entity("lamp")?.get("colour"), namesIn(second)]).toEqual(["gold", []]);
  });

  test("names what is wrong with the code, the server or the file", async (scope) => {
    const { server: running, code } = await realRoom(scope);
    const server = running.url;
    const other = createServer((_, response) => response.end("hello")).listen(0, "127.0.0.1");
    scope.onTestFinished(() => void other.close());
    await once(other, "listening");
    const refusals: [unknown, RegExp][] = [
      [undefined, /needs the room's code/],
      [{ server, code: " - " }, /needs the room's code/],
      [{ server, code: 7 }, /needs the room's code/],
      [{ code }, /needs the address of a Joinery server/],
      [{ code, server: `localhost:${running.port}` }, /is not a server's address/],
      [{ code, server: "/" }, /is not a server's address/],
      [{ code, server: `http://127.0.0.1:${(other.address() as AddressInfo).port}` }, /Cannot reach a Joinery server/],
      [{ code, server, saved: new TextEncoder().encode("a shopping list") }, /not a Joinery room file/],
      [{ code, server, name: "A".repeat(41) }, /name.*40/],
    ];
    for (const [options, reason] of refusals) await expect(joinRoom(options as JoinOptions)).rejects.toThrow(reason);
  });

  test("says when the room is full", async (scope) => {
    const { server, code } = await realRoom(scope, { limits: { peers: 1 } });
    await enter(scope, { code, server: server.url });
    await expect(joinRoom({ code, server: server.url })).rejects.toThrow("This room is full");
  });
});
