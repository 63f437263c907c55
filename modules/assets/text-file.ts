import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { parse, printParseErrorCode, visit } from "jsonc-parser";
import { limits } from "../../peer/limits.ts";

export class TextFileError extends Error {
  constructor(
    message: string,
    readonly line?: number,
  ) {
    super(message);
  }
}

/** UTF-8, unless a byte order mark says UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new TextFileError("it is not text in UTF-8 or UTF-16: save it as UTF-8");
  }
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

/** JSON as people write it, with comments and trailing commas. A key that is given twice is refused, and not overwritten. */
export function parseLooseJson(text: string): unknown {
  if (text.trim() === "") throw new TextFileError("it is empty");
  const keys: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (keys.push(new Set()) > limits.nesting)
      throw new TextFileError(`it nests deeper than the limit of ${limits.nesting}`, lineAt(text, offset));
  };
  const options = { allowTrailingComma: true };
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: () => keys.pop(),
      onArrayEnd: () => keys.pop(),
      onObjectProperty(given, offset) {
        const key = given.normalize();
        if (key === "__proto__" || keys.at(-1)?.has(key))
          throw new TextFileError(
            key === "__proto__" ? '"__proto__" cannot be a name' : `"${key}" is given twice`,
            lineAt(text, offset),
          );
        keys.at(-1)?.add(key);
      },
      onError(code, offset, length) {
        const words = printParseErrorCode(code)
          .replace(/(?<=.)[A-Z]/g, " $&")
          .toLowerCase();
        const symbol = words === "invalid symbol" ? ` ${text.slice(offset, offset + Math.min(length, 20))}` : "";
        throw new TextFileError(`it is not JSON: ${words}${symbol}`, lineAt(text, offset));
      },
    },
    options,
  );
  return parse(text, [], options);
}
