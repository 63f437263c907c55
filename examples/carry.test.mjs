import { test } from "node:test";
import { simulate } from "joinery-xr";
import { moves } from "joinery-xr/testing";

test("two carry a post, and one fastens it while the other holds", async () => {
  const room = await simulate({ scene: "archway", delayMs: 200 });
  const [ada, ben] = [room.join({ name: "Ada" }), room.join({ name: "Ben" })];
  const { pickUp, putDown, carryTogether, fasten, until } = moves([ada, ben], room);
  await pickUp(ada, "foot");
  await putDown(ada, "foot-1");
  await carryTogether(ada, ben, "post-1");
  await fasten(ben, "post-1");
  await until(() => ada.view().progress.done === 2);
});
