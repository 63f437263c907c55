declare module "occt-import-js" {
  type Colour = [number, number, number];

  export interface StepNode {
    name: string;
    meshes: number[];
    children: StepNode[];
  }

  export interface StepMesh {
    name: string;
    color?: Colour;
    /** Each is a run of triangles. */
    brep_faces: { first: number; last: number; color: Colour | null }[];
    attributes: { position: { array: number[] }; normal?: { array: number[] } };
    index: { array: number[] };
  }

  export default function openCascade(options: { print(): void; printErr(): void }): Promise<{
    ReadStepFile(
      file: Uint8Array,
      options: { linearUnit: string },
    ): { success: boolean; root: StepNode; meshes: StepMesh[] };
  }>;
}
