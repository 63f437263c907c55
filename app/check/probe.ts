/** One thing that the check watches. It gives its findings as labelled lines of the report. */
export interface Probe {
  findings(): Record<string, string>;
}

export const listed = (things: Iterable<string>): string => [...things].join(", ") || "none";
