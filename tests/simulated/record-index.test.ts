import { expect, test } from "vitest";
import { RecordIndex } from "../../assembly/world/record-index.ts";

test.each(["insert", "fasten", "join"])("W2: an undone %s stays undone when a snapshot brings it again", (type) => {
  const index = new RecordIndex();
  const [undone, other] = ["a-1", "a-2"].map((id) => ({ id, type, part: "plank", fastener: "nail", onto: "block" }));
  index.apply([undone]);
  expect(index.matters(undone)).toBe(true);

  index.apply([{ id: "b-1", type: "undo", of: [undone.id] }]);
  index.apply([undone, other]);

  expect([undone, other].map((record) => index.matters(record))).toEqual([false, true]);
});
