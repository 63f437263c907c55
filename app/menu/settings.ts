import * as v from "valibot";
import type { Item } from "./menu.ts";

const KEY = "joinery.settings";
const SETTINGS_FORMAT = 1;

const oneOf = <const Options extends [string, ...string[]]>(...options: Options) =>
  v.fallback(v.picklist(options), options[0]);
const flag = (usual: boolean) => v.fallback(v.boolean(), usual);

/** A value that cannot be read gives way to the usual one. Those of a later release are kept as they are. */
const schema = v.looseObject({
  format: v.fallback(v.number(), SETTINGS_FORMAT),
  movement: oneOf("teleport", "smooth"),
  vignette: flag(true),
  turning: oneOf("snap", "smooth"),
  seated: flag(false),
  mainHand: oneOf("right", "left"),
  gripToggles: flag(false),
  vibration: flag(true),
  pushToTalk: flag(false),
  effectsVolume: v.fallback(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0.8),
  hints: flag(true),
  looksCloser: flag(true),
  adaptsQuality: flag(true),
  foldsRoomPanel: flag(false),
  ghost: flag(false),
  perceptionFilter: flag(false),
});

type Values = { [Name in keyof typeof schema.entries]: v.InferOutput<(typeof schema.entries)[Name]> };
type NamesOf<Value> = { [Name in keyof Values]: Values[Name] extends Value ? Name : never }[keyof Values];
type Store = Pick<Storage, "getItem" | "setItem">;

/** A person's preferences, kept in this browser. Where storage is forbidden they last until a reload. */
export class Settings {
  values: Readonly<Values>;

  constructor(private readonly store: () => Store = () => localStorage) {
    try {
      this.values = v.parse(schema, JSON.parse(store().getItem(KEY) ?? "{}"));
    } catch {
      this.values = v.parse(schema, {});
    }
  }

  set(changes: Partial<Values>): void {
    this.values = v.parse(schema, { ...this.values, ...changes });
    try {
      this.store().setItem(KEY, JSON.stringify(this.values));
    } catch {
      // The room's panel already says that storage is full or forbidden.
    }
  }

  toggle(name: NamesOf<boolean>, label: string): Item {
    return { type: "toggle", label, on: this.values[name], set: (on) => this.set({ [name]: on }) };
  }

  choice<Name extends NamesOf<string>>(name: Name, label: string, labels: Record<Values[Name], string>): Item {
    const options = Object.entries<string>(labels).map(([value, label]) => ({ value, label }));
    return { type: "choice", label, options, value: this.values[name], set: (value) => this.set({ [name]: value }) };
  }
}
