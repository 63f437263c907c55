#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { limits } from "../peer/limits.ts";
import { trialOptions } from "./trial-flags.ts";

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function numberFrom(least: number, most: number): (text: string) => number {
  return (text) => {
    if (Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
  };
}

function commaSeparated(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

function yesOrNo(text: string): boolean {
  if (/^(yes|true|1|no|false|0)$/i.test(text)) return /^[yt1]/i.test(text);
  throw new InvalidArgumentError("Give yes or no.");
}

/** An option that the environment can give too: `--turn-secret` as JOINERY_TURN_SECRET. Empty there means unset. */
function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  const variable = `JOINERY_${option.name().toUpperCase().replaceAll("-", "_")}`;
  return process.env[variable] === "" ? option : option.env(variable);
}

const siteKey = (): Option => setting("--site-key <text>", "the server's, if it needs one to start a room");

const program = new Command("joinery").description(manifest.description).version(manifest.version);

// Each command is loaded when it is run, so that serving does not pay for physics or WebRTC.
program
  .command("serve")
  .description("serve the page, signalling and STUN on one port")
  .addOption(
    setting("--port <number>", "the port, or 0 for any free one").argParser(wholeNumber(0, 65_535)).default(8080),
  )
  .option("--lan", "serve HTTPS to the local network, for headsets")
  .addOption(setting("--host <address>", "listen here, in place of loopback (or of every interface, with HTTPS)"))
  .addOption(setting("--cert <file>", "serve HTTPS with this certificate chain, in PEM").conflicts("lan"))
  .addOption(setting("--key <file>", "the certificate's private key, in PEM"))
  .addOption(
    setting("--forwarding <yes|no>", "pass on data for people with no direct link (default: yes)").argParser(yesOrNo),
  )
  .addOption(setting("--stun <urls>", "STUN servers to use in place of the built-in one").argParser(commaSeparated))
  .addOption(
    setting("--stun-listen <where>", "the built-in STUN server's UDP port or address:port, or no").argParser((text) =>
      /^(no|false|off)$/i.test(text) ? false : text,
    ),
  )
  .addOption(setting("--turn <urls>", "TURN servers, such as turn:example.org:3478").argParser(commaSeparated))
  .addOption(setting("--turn-secret <secret>", "coturn's static-auth-secret"))
  .addOption(setting("--turn-ttl <seconds>", "how long TURN credentials last").argParser(wholeNumber(3, 604_800)))
  .addOption(setting("--relay-only [yes|no]", "make no direct links, hiding addresses").argParser(yesOrNo))
  .addOption(setting("--redis <url>", "share rooms with the other servers on this Redis"))
  .addOption(setting("--site-key <text>", "let only those who have this start a room; anyone invited can join one"))
  .addOption(
    setting("--trust-proxy <addresses>", "proxies whose X-Forwarded-For is believed, such as 127.0.0.1").argParser(
      commaSeparated,
    ),
  )
  .addOption(
    setting(
      "--sockets-per-address <number>",
      `participants from one address (default: ${limits.socketsPerAddress})`,
    ).argParser(wholeNumber(1, limits.serverSockets)),
  )
  .addOption(
    setting(
      "--rooms-per-address <number>",
      `rooms that one address is in (default: ${limits.roomsPerAddress})`,
    ).argParser(wholeNumber(1, limits.serverSockets)),
  )
  .option("--scene <files...>", "offer these scene files in the lobby, and for ?scene=")
  .addOption(setting("--root <folder>", "serve your own pages from here, in place of Joinery's").conflicts("scene"))
  .action(async (flags) => (await import("./serve.ts")).serve(flags));

program
  .command("doctor")
  .description("try a site's page, certificate, signalling, forwarding, STUN and TURN, and say what to change")
  .argument("<url>", "the address that visitors open")
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .addOption(siteKey())
  .action(async (url, flags) => (await import("./doctor/doctor.ts")).doctor(url, flags));

program
  .command("init")
  .description("write a small commented scene to start from, or draft one from an assembled model")
  .argument("<file>", "where to write it, such as bench.jsonc")
  .option("--from <file>", "an assembly, as .glb, .gltf, .stp or .step")
  .addOption(new Option("--units <units>", "of the assembly's lengths").choices(["m", "cm", "mm", "in"]))
  .addOption(new Option("--up <axis>", "the assembly's axis that points up").choices(["x", "y", "z", "-x", "-y", "-z"]))
  .option("--scale <number>", "how many times its true size to make it", numberFrom(0.001, 1_000))
  .option("--density <number>", "of its parts, in kg for each cubic metre", numberFrom(1, 25_000))
  .addOption(new Option("--on <what>", "what it stands on").choices(["floor", "bench"]))
  .action(async (file, flags) => (await import("./init.ts")).init(file, flags));

program
  .command("check")
  .description("name each mistake in a scene file, then have bots prove that it can be finished")
  .argument("<scene>", "the path of a scene file, or a built-in scene's name")
  .option("--no-bots", "only look for mistakes")
  .action(async (scene, flags) => (await import("./check.ts")).check(scene, flags));

program
  .command("schema")
  .description("print the JSON Schema of scene files, for editors")
  .action(async () => console.log(JSON.stringify((await import("../lab/check/json-schema.ts")).jsonSchema, null, 2)));

program
  .command("static")
  .description("write the page to a folder, for static hosting")
  .argument("<folder>", "where to write it")
  .requiredOption("--server <url>", "the address of the `joinery serve` that does its signalling")
  .action(async (folder, flags) => (await import("./static.ts")).writeStaticPage(folder, flags.server));

program
  .command("bots")
  .description("put bots in a real room, until interrupted")
  .argument("<link>", "the room's link, in quotes; with ?scene= it starts the room")
  .option("--count <number>", "how many bots", wholeNumber(1, limits.peers), 1)
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .option("--key-file <file>", "keep the bots' key here, so that a locked room knows them again")
  .option("--host", "start the room, with the bots' key as its host")
  .addOption(siteKey())
  .action(async (link, flags) => (await import("./bots.ts")).bots(link, flags));

program
  .command("keep")
  .description("keep a room available while everyone is away, and on disk")
  .argument("<link>", "the room's link, in quotes; with ?scene= it starts the room")
  .requiredOption("--dir <folder>", "where the room's file is kept")
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .option("--key-file <file>", "the keeper's key (default: beside the room's file)")
  .option("--host", "start the room, with the keeper's key as its host")
  .addOption(siteKey())
  .action(async (link, flags) => (await import("./keep.ts")).keep(link, flags));

const outputOptions = (): Option[] => [
  new Option("--json", "print the result as JSON"),
  new Option("--report <folder>", "write a report there too"),
  new Option("--jobs <number>", "how many trials run at once (default: one for each core)").argParser(
    wholeNumber(1, 1_024),
  ),
];

const trial = program
  .command("trial")
  .description("have bots work at a scene, and measure it; lists such as --delay 10,50,100 make a sweep")
  .argument("<scene>", "a built-in scene's name, or the path of a scene file")
  .option("--record <file>", "write what the first bot sees as a recording, which the page can play")
  .action(async (scene, flags) => (await import("./trial.ts")).trial(scene, flags));
for (const option of [...trialOptions(), ...outputOptions()]) trial.addOption(option);

const study = program
  .command("study")
  .description("run the trials that a study file describes")
  .argument("<study>", "paper, regions, timing, or the path of a study file")
  .action(async (name, flags) => (await import("./study.ts")).study(name, flags));
for (const option of outputOptions()) study.addOption(option);

program
  .command("experiment")
  .description("take people through an experiment or a class, and keep what they do and answer")
  .argument("<experiment>", "paper, or the path of an experiment file")
  .option("--dir <folder>", "where the results are kept; the same folder resumes")
  .option("--check", "only look for mistakes, and print the orders")
  .option("--port <number>", "of its own server", wholeNumber(1, 65_535), 8080)
  .option("--lan", "serve HTTPS to the local network, for headsets")
  .addOption(new Option("--server <url>", "use this `joinery serve`, in place of its own").conflicts(["lan", "port"]))
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .action(async (file, flags) => (await import("./experiment.ts")).experiment(file, flags));

program
  .command("report")
  .description("make a page of plots, and tidy CSV and JSON, from trials, recordings or an experiment")
  .argument("<files...>", "what `trial --json` or `study --json` printed, or recordings, or experiments' folders")
  .option("--out <folder>", "where to write it", "report")
  .action(async (files, flags) => (await import("./report.ts")).report(files, flags));

program
  .command("bench")
  .description("measure how well recorded motion is shown across each simulated network")
  .argument("[recordings...]", "CSV files: t in ms, then x, y, z, qx, qy, qz, qw for each of head, left and right")
  .option("--seed <number>", "the same seed gives the same run", wholeNumber(0, 2 ** 32 - 1), 1)
  .option("--json", "print the result as JSON")
  .action(async (recordings, flags) => (await import("./bench.ts")).bench(recordings, flags));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Error && !process.env.JOINERY_DEBUG ? `error: ${error.message}` : error);
  process.exitCode = 1;
}
