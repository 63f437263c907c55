import { limits } from "../../../peer/limits.ts";

/** As much as is used of the transcoder that three.js ships. */
export interface Basis {
  initializeBasis(): void;
  KTX2File: new (
    bytes: Uint8Array,
  ) => {
    isValid(): boolean;
    getWidth(): number;
    getHeight(): number;
    startTranscoding(): boolean;
    transcodeImage(into: Uint8Array, ...levelLayerFaceFormatAndFlags: number[]): boolean;
    close(): void;
    delete(): void;
  };
}

export interface Pixels {
  rgba: Uint8Array<ArrayBuffer>;
  width: number;
  height: number;
}

const RGBA32 = 13;

export function transcode(basis: Basis, image: Uint8Array): Pixels {
  basis.initializeBasis();
  const file = new basis.KTX2File(image);
  try {
    if (!file.isValid() || !file.startTranscoding()) throw new Error("a KTX2 texture is not Basis Universal");
    const [width, height] = [file.getWidth(), file.getHeight()];
    if (4 * width * height > limits.modelFileBytes)
      throw new Error(`a KTX2 texture is too large, at ${width} by ${height}`);
    const rgba = new Uint8Array(4 * width * height);
    if (!file.transcodeImage(rgba, 0, 0, 0, RGBA32, 0, -1, -1)) throw new Error("a KTX2 texture cannot be decoded");
    return { rgba, width, height };
  } finally {
    file.close();
    file.delete();
  }
}
