#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from "commander";
import { networks } from "../lab/networks.ts";
import manifest from "../package.json" with { type: "json" };
import { limits } from "../peer/limits.ts";

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

const program = new Command("joinery").description(manifest.description).version(manifest.version);

// Each command is loaded when it is run, so that serving does not pay for physics or WebRTC.
program
  .command("serve")
  .description("serve the page and signalling on one port")
  .option("--port <number>", "the port, or 0 for any free one", wholeNumber(0, 65_535), 8080)
  .option("--lan", "serve HTTPS to the local network, for headsets")
  .action(async (flags) => (await import("./serve.ts")).serve(flags));

program
  .command("bots")
  .description("put bots in a real room, until interrupted")
  .argument("<link>", "the room's link, in quotes; with ?scene= it starts the room")
  .option("--count <number>", "how many bots", wholeNumber(1, limits.peers), 1)
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .action(async (link, flags) => (await import("./bots.ts")).bots(link, flags));

program
  .command("keep")
  .description("keep a room available while everyone is away, and on disk")
  .argument("<link>", "the room's link, in quotes; with ?scene= it starts the room")
  .requiredOption("--dir <folder>", "where the room's file is kept")
  .option("--certificate <file>", "trust this certificate, copied from the machine that runs `serve --lan`")
  .action(async (link, flags) => (await import("./keep.ts")).keep(link, flags));

program
  .command("trial")
  .description("have bots build a scene on a simulated network")
  .argument("<scene>", "a built-in scene's name, or the path of a scene file")
  .option("--peers <number>", "how many bots", wholeNumber(1, limits.peers), 2)
  .addOption(new Option("--network <name>", "the links between them").choices(Object.keys(networks)).default("lan"))
  .option("--seed <number>", "the same seed gives the same run", wholeNumber(0, 2 ** 32 - 1), 1)
  .option("--json", "print the result as JSON")
  .action(async (scene, flags) => (await import("./trial.ts")).trial(scene, flags));

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof Error && !process.env.JOINERY_DEBUG ? `error: ${error.message}` : error);
  process.exitCode = 1;
}
