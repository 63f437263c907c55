export const PAGE_STYLE = `
html { color: #222; background: white; font: 16px/1.5 system-ui, sans-serif; -webkit-text-size-adjust: 100%; }
main { max-width: 74rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; }
h1 { margin: 0; font-size: clamp(1.5rem, 5vw, 2.1rem); line-height: 1.2; }
h2 { margin: 2.2rem 0 0.7rem; padding-bottom: 0.2rem; border-bottom: 1px solid #bbb; font-size: 1.25rem; }
h1, p, li, dd, dt { overflow-wrap: anywhere; }
p, ul { max-width: 48rem; margin: 0.6rem 0; }
ul { padding-left: 1.3rem; }
li { margin: 0.3rem 0; }
header p, dt { color: #555; }
dl { display: flex; flex-wrap: wrap; gap: 0.6rem 2.2rem; margin: 0.8rem 0; }
dt { font-size: 0.85rem; }
dd { margin: 0; font-weight: 600; }
.table { margin: 1rem 0; overflow-x: auto; }
table { border-collapse: collapse; font-size: 0.92rem; font-variant-numeric: tabular-nums; }
th, td { padding: 0.25rem 0.8rem; text-align: right; }
td { white-space: nowrap; }
thead th { border-bottom: 2px solid #222; vertical-align: bottom; white-space: pre-line; }
th:first-child { position: sticky; left: 0; background: inherit; text-align: left; }
tbody th { font-weight: normal; }
tr { background: white; }
tbody tr:nth-child(even) { background: #f2f4f6; }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(21rem, 100%), 1fr)); gap: 1.2rem 2.2rem; }
.figures svg { width: 100%; max-width: 30rem; }
.hint { display: none; }
@media screen and (min-width: 60rem) {
  tbody th { white-space: nowrap; }
}
@media screen and (max-width: 32rem) {
  .hint { display: block; color: #555; font-size: 0.82rem; }
  table { font-size: 0.82rem; }
  th, td { padding: 0.25rem 0.45rem; }
  th:first-child { min-width: 7rem; }
}
@media print {
  html { font-size: 10pt; }
  main { padding: 0; }
  h2, h2 + p { break-after: avoid; }
  tr, .figures svg { break-inside: avoid; }
  th, td { padding: 0.2rem 0.4rem; white-space: pre-line; }
  .table { overflow: visible; }
  .figures { grid-template-columns: 1fr 1fr; }
}
@page { margin: 15mm; }
`;
