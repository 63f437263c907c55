import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { limits } from "../../peer/limits.ts";

test("docs/limits.md gives every limit, and no other, with its value", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const rows = Array.from(page.matchAll(/^\| `(\w+)` +\| ([\d,]+) /gm), ([, name, value]) => [
    name,
    Number(value.replaceAll(",", "")),
  ]);
  expect(rows.sort()).toEqual(Object.entries(limits).sort());
});
