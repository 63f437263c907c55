import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect } from "vitest";

const RULES = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"];

/** What axe-core finds wrong with the page as it is now. */
export async function violationsIn(page: Page): Promise<string[]> {
  if (await page.evaluate(() => !("axe" in window))) await page.evaluate(axe.source);
  const { violations, passed } = await page.evaluate(async (runOnly) => {
    const results = await (window as unknown as { axe: typeof axe }).axe.run({ runOnly, resultTypes: ["violations"] });
    return { violations: results.violations, passed: results.passes.map(({ id }) => id) };
  }, RULES);
  expect([...passed, ...violations.map(({ id }) => id)], "the rules that ran").toContain("button-name");
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
  );
}
