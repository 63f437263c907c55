import { PAGE_STYLE } from "./page-style.ts";
import type { Report, Section, Table } from "./report.ts";

/** The browser itself holds the page to running nothing and fetching nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const text = (plain: string): string => plain.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const each = (tag: string, items: string[], attributes = ""): string =>
  items.map((item) => `<${tag}${attributes}>${text(item)}</${tag}>`).join("");

function table({ caption, columns, rows }: Table): string {
  const body = rows.map((row) => `<tr>${each("th", row.slice(0, 1), ' scope="row"')}${each("td", row.slice(1))}</tr>`);
  const hint = columns.length > 3 ? '<p class="hint">Slide the table sideways for more columns.</p>' : "";
  return `${hint}<div class="table" role="group" tabindex="0" aria-label="${text(caption)}"><table>
<thead><tr>${each("th", columns, ' scope="col"')}</tr></thead>
<tbody>${body.join("\n")}</tbody></table></div>`;
}

function section({ heading, paragraphs = [], points, facts, tables = [], figures }: Section): string {
  const pairs = facts?.map(([name, value]) => `<div>${each("dt", [name])}${each("dd", [value])}</div>`);
  const parts = [
    each("h2", [heading]),
    each("p", paragraphs),
    points && `<ul>${each("li", points)}</ul>`,
    pairs && `<dl>${pairs.join("")}</dl>`,
    ...tables.map(table),
    figures && `<div class="figures">${figures.map(({ svg }) => svg).join("\n")}</div>`,
  ];
  return `<section>${parts.filter(Boolean).join("\n")}</section>`;
}

export function pageOf({ title, source, sections, data }: Report): string {
  const files: Section = {
    heading: "Data",
    paragraphs: ["These files were written beside this page. Each plot is also an SVG file in the folder plots."],
    points: data.map(({ name, row }) => `${name}.csv and ${name}.json: one row for each ${row}.`),
  };
  return `<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
${each("title", [title])}
<style>${PAGE_STYLE}</style>
</head>
<body><main>
<header>${each("h1", [title])}${each("p", [source])}</header>
${[...sections, files].map(section).join("\n")}
</main></body>
</html>
`;
}
