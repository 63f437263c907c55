import * as Plot from "@observablehq/plot";
import { DOMParser } from "linkedom";

/** Half of a surrogate pair, or a character that XML cannot hold even when it is escaped. */
const NOT_XML = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

/** A plot as markup that serves both as a file of its own and inside a page. */
export function svgOf(options: Plot.PlotOptions): string {
  // In an HTML document, linkedom would leave `<` and `&` raw in attributes.
  const document = new DOMParser().parseFromString("<svg/>", "image/svg+xml") as unknown as Document;
  // A background of its own keeps the plot legible on a dark page.
  const style = { background: "white", color: "#222", fontSize: "13px" };
  const svg = Plot.plot({ document, style, ...options });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("role", "img");
  // Plot names its groups, which ARIA forbids without a role.
  for (const group of svg.querySelectorAll("[aria-label]")) group.removeAttribute("aria-label");
  const ground = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  for (const [name, value] of Object.entries({ width: "100%", height: "100%", fill: "white" })) {
    ground.setAttribute(name, value);
  }
  svg.prepend(ground);
  return svg.outerHTML.replace(NOT_XML, "\uFFFD");
}
