import { sayEstimate } from "../study/summary.ts";

/** Every string in a report is plain text, but for a figure's `svg`. */
export interface Report {
  title: string;
  /** One line on where the figures come from. */
  source: string;
  sections: Section[];
  data: DataTable[];
}

export interface Section {
  heading: string;
  paragraphs?: string[];
  points?: string[];
  facts?: [name: string, value: string][];
  tables?: Table[];
  figures?: Figure[];
}

/** As many as a printed page has room for, beside the headings of the rows. */
export const MOST_COLUMNS = 6;

/** The first cell of each row is its heading. */
export interface Table {
  caption: string;
  columns: string[];
  rows: string[][];
}

export interface Figure {
  /** Its file's name, without the ending. Never a user's text. */
  name: string;
  svg: string;
}

export type Cell = string | number | null;

/** Tidy data, written as both CSV and JSON. */
export interface DataTable {
  name: string;
  /** What one row stands for. */
  row: string;
  columns: string[];
  rows: Cell[][];
}

export function inChunks<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export const sayNumber = (value: number): string => sayEstimate({ count: 1, mean: value, margin: null });
