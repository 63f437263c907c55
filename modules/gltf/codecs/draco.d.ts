declare module "draco3dgltf" {
  const draco: { createDecoderModule(): Promise<unknown> };
  export default draco;
}

declare module "draco3dgltf/draco_decoder_gltf_nodejs.js" {
  export default function create(options: { locateFile(): string }): Promise<unknown>;
}
