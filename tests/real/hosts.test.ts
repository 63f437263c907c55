import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { type JoinOptions, joinRoom, newKey } from "../../core.ts";
import { connect } from "../../lab/connect.ts";
import { invitationLink } from "../../peer/transport/link.ts";
import { defyHosts, namesSeenBy } from "../support/hosts.ts";
import { expectRefusal, JOINERY, start, temporaryFolder } from "../support/programs.ts";
import { realRoom } from "../support/real-room.ts";
import { type Scope, until } from "../support/waiting.ts";

async function enter(scope: Scope, options: JoinOptions) {
  const room = await joinRoom(options);
  scope.onTestFinished(() => room.leave());
  return room;
}

describe.concurrent("hosts, over real WebRTC", () => {
  test("a guest knocks and is let in, and once removed gets and changes nothing, though it goes on", async (scope) => {
    const { server, code } = await realRoom(scope);
    const where = { code, server: server.url };
    const ada = await enter(scope, { ...where, name: "Ada", host: true });
    const lamp = ada.spawn({ props: { colour: "white" } });
    ada.access.lock(true);
    // With a typed code, and asking to be the host of a room that has one.
    const ben = await enter(scope, { ...where, name: "Ben", host: true });
    expect([ben.access.role, ben.access.hostKey, ben.entity(lamp.id)]).toEqual([
      undefined,
      ada.access.hostKey,
      undefined,
    ]);
    await until(() => expect(ada.access.waiting).toEqual([{ id: ben.id, name: "Ben" }]));
    ada.access.admit(ben.id);
    await until(() => expect(ada.status().links).toMatchObject([{ name: "Ben", route: "direct" }]));
    await until(() => expect(ben.entity(lamp.id)?.get("colour")).toBe("white"));

    defyHosts(ben, ada);
    ada.access.remove(ben.id);
    const secret = ada.spawn();
    expect(ben.entity(lamp.id)?.set("colour", "spoilt").ok).toBe(true);
    await until(() => expect(namesSeenBy(ben)).toEqual([]));
    const cy = await enter(scope, { ...where, name: "Cy", hostKey: ada.access.hostKey });
    await until(() => expect(ada.access.admit(cy.id).ok).toBe(true));
    await until(() => expect(cy.entity(secret.id)).toBeDefined());
    expect([cy.entity(lamp.id)?.get("colour"), ben.entity(secret.id), namesSeenBy(ada)]).toEqual([
      "white",
      undefined,
      expect.not.arrayContaining(["Ben"]),
    ]);
  });

  test("a script's key is kept in a file, which makes it the host again", async (scope) => {
    const { server, code } = await realRoom(scope);
    const keyFile = join(temporaryFolder(scope), "ada.joinkey");
    const where = { code, server: server.url };
    const first = await enter(scope, { ...where, host: true, keyFile });
    await enter(scope, { ...where, key: newKey() });
    first.leave();
    expect(statSync(keyFile).mode & 0o077).toBe(0);
    // As Notepad saves it.
    writeFileSync(keyFile, `\ufeff${readFileSync(keyFile, "utf8").replaceAll("\n", "\r\n")}`);
    expect((await enter(scope, { ...where, keyFile })).access.role).toBe("host");

    writeFileSync(keyFile, "my key");
    await expect(joinRoom({ ...where, keyFile })).rejects.toThrow(/ada\.joinkey: it is not a Joinery key file/);
    expect(readFileSync(keyFile, "utf8")).toBe("my key");
  });

  test("a keeper and bots knock, are known again, and stop when they are removed", {
    tags: ["long"],
  }, async (scope) => {
    const { code, starter } = await realRoom(scope);
    const ada = await connect(starter, { host: true });
    scope.onTestFinished(() => ada.leave());
    ada.access.lock(true);
    const [link, folder] = [invitationLink(starter, code, ada.access.hostKey), temporaryFolder(scope)];
    const run = (...args: string[]) => start(process.execPath, [JOINERY, ...args], { scope });
    const [keeper, bots] = [run("keep", link, "--dir", folder), run("bots", link, "--count", "2")];
    await Promise.all([keeper, bots].map((each) => each.prints(/The room is locked/)));
    await until(() => expect(ada.access.waiting.map(({ name }) => name).sort()).toEqual(["Bot 1", "Keeper"]));
    for (const { id } of ada.access.waiting) ada.access.admit(id);
    await Promise.all([keeper.prints(/Kept Archway/), bots.prints(/Bot 2 has joined/)]);

    await until(() => expect(ada.view().avatars).toHaveLength(2));
    ada.access.remove(ada.view().avatars[0].id);
    expect(await bots.ended).toMatchObject({ status: 1, stderr: expect.stringContaining("removed you") });
    await keeper.interrupt();
    expect(
      readdirSync(folder)
        .map((name) => name.split(".")[1])
        .sort(),
    ).toEqual(["joinery", "joinkey"]);
    run("keep", link.replace("#", "?name=Again#"), "--dir", folder);
    await until(() => expect(ada.status().links.map(({ name }) => name)).toContain("Again"));
    await expectRefusal(["bots", starter, "--host"], /--host needs --key-file/, scope);
  });
});
