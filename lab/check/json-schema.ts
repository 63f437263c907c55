import { toJsonSchema } from "@valibot/to-json-schema";
import { SCENE_FORMAT, sceneSchemas } from "../../assembly/scene/schema.ts";

/** `public/scene.schema.json` is a copy, which `joinery schema` prints. */
export const jsonSchema = {
  title: `Joinery scene, format ${SCENE_FORMAT}`,
  ...toJsonSchema(sceneSchemas.m, { ignoreActions: ["transform", "check", "finite"] }),
  // Not part of JSON Schema, but VS Code reads them.
  allowComments: true,
  allowTrailingCommas: true,
};
