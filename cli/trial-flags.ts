import { InvalidArgumentError, Option } from "commander";
import { deliveries } from "../modules/emulation/deliveries.ts";
import { networks } from "../modules/emulation/networks.ts";
import { TIMING_NAMES } from "../modules/simulation/timing/names.ts";

/** The flags of `joinery trial` that are settings of a study, with the name that each has there if it differs. */
const SETTINGS: [flags: string, description: string, key?: string][] = [
  ["--peers <number>", "how many bots (default: 2)"],
  ["--network <name>", `the links between them: ${Object.keys(networks).join(", ")} (default: lan)`],
  ["--delay <ms>", "one way, in place of the network's", "delayMs"],
  ["--jitter <ms>", "uniform, either side of the delay", "jitterMs"],
  ["--loss <share>", "from 0 to 1"],
  ["--burst <number>", "the mean number of datagrams lost in a row"],
  ["--duplication <share>", "from 0 to 1"],
  ["--kbps <number>", "the bandwidth of each link, each way"],
  ["--budget <number>", "messages a second that each receiver can take in"],
  ["--queue <number>", "datagrams that may wait for a receiver with a budget (default: 32)"],
  ["--delivery <preset>", Object.keys(deliveries).join(", ")],
  ["--timing <policy>", `in a scene that is shared by force: ${TIMING_NAMES.join(", ")}`],
  ["--rates <way>", "by-region (default), or uniform"],
  ["--transport <kind>", "simulated (default), or webrtc"],
  ["--seconds <number>", "stop after this long"],
];

const nameOf = (flags: string): string => flags.slice(2, flags.indexOf(" "));
const keyOf = (name: string): string => SETTINGS.find(([flags]) => nameOf(flags) === name)?.[2] ?? name;

/** What is not a number is left as text, for the study to refuse by name if it must be one. */
const numberOrText = (text: string): number | string =>
  /^-?(\d+\.?\d*|\.\d+)(e-?\d+)?$/i.test(text.trim()) ? Number(text) : text.trim();

function readLink(text: string, earlier: object[] = []): object[] {
  const [, from, way, to, settings] = /^(\d+)(-|to)(\d+):(.+)$/.exec(text) ?? [];
  if (!settings)
    throw new InvalidArgumentError(
      "Give two peers and their link, such as 1-2:poor, or 1to2:delay=80,loss=0.1 for one way.",
    );
  const entries = settings.split(",").map((setting) => {
    const [name = "", value] = setting.split("=");
    return value === undefined ? ["network", name] : [keyOf(name.trim()), numberOrText(value)];
  });
  return [...earlier, { from: Number(from), to: Number(to), oneWay: way === "to", ...Object.fromEntries(entries) }];
}

export const trialOptions = (): Option[] => [
  ...SETTINGS.map(([flags, description]) =>
    new Option(flags, description).argParser((text) => text.split(",").map(numberOrText)),
  ),
  new Option("--link <link>", "one link, such as 1-2:poor, or 1to2:delay=80,loss=0.1; may be repeated").argParser(
    readLink,
  ),
  new Option("--seed <number>", "the same seed gives the same run (default: 1)").argParser(numberOrText),
  new Option("--seeds <number>", "how many seeds to run, from that one").argParser(numberOrText),
];

export function settingsOf(flags: Record<string, unknown>): object {
  const names = [...SETTINGS.map(([each]) => nameOf(each)), "seed", "seeds"].filter(
    (name) => flags[name] !== undefined,
  );
  return { ...Object.fromEntries(names.map((name) => [keyOf(name), flags[name]])), links: flags.link ?? [] };
}

export function flagOf(key: string): string {
  const [name = key, , field] = key.split(".");
  const own = (each: string): string => nameOf(SETTINGS.find((setting) => setting[2] === each)?.[0] ?? `--${each} `);
  return name === "links" ? `--link${field ? `'s ${own(field)}` : ""}` : `--${own(name)}`;
}
