import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

const SOURCE = fileURLToPath(import.meta.resolve("simple-peer/index.js"));
const EMITTER = fileURLToPath(import.meta.resolve("eventemitter3")).replace(/\.mjs$/, ".js");
const PREFIX = "\0simple-peer:";

/** All that simple-peer needs of these when it is used by its events, as we and y-webrtc use it. */
const STAND_INS: Record<string, string> = {
  "readable-stream": `exports.Duplex = class extends require(${JSON.stringify(EMITTER)}) {
    _readableState = {};
    _writableState = {};
    push(data) { if (data !== null) this.emit("data", data); }
    end() {}
  };`,
  buffer: "exports.Buffer = { from: (bytes) => new Uint8Array(bytes) };",
  debug: "module.exports = () => () => {};",
  // For a name in its log, and the label of a channel that is negotiated by number.
  randombytes: 'module.exports = () => "joinery";',
};

/** For browsers, builds simple-peer from its source. Three quarters of its own bundle are Node's streams and buffers. */
export const slimSimplePeer: Plugin = {
  name: "slim-simple-peer",
  enforce: "pre",
  resolveId(id, importer) {
    if (id === "simple-peer/simplepeer.min.js") return SOURCE;
    return importer === SOURCE && id in STAND_INS ? `${PREFIX}${id}.cjs` : undefined;
  },
  load: (id) => (id.startsWith(PREFIX) ? STAND_INS[id.slice(PREFIX.length, -".cjs".length)] : undefined),
};
