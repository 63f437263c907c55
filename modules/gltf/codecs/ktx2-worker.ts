import { type Basis, transcode } from "./basis.ts";

// The transcoder makes code from text, which the page may not. This worker is served with a policy of its own.

declare function importScripts(url: string): void;
declare function BASIS(options: { locateFile(name: string): string }): Promise<Basis>;

const FOLDER = "../basis/";

addEventListener("message", async ({ data }: MessageEvent<Uint8Array>) => {
  try {
    importScripts(`${FOLDER}basis_transcoder.js`);
    postMessage(transcode(await BASIS({ locateFile: (name) => FOLDER + name }), data));
  } catch (error) {
    postMessage(error instanceof Error ? error.message : String(error));
  }
});
