// The other person in the room: a Node peer of the built library, over real WebRTC. Specs reach it by `cy.task`.
import { setTimeout as delay } from "node:timers/promises";
import { connect, newRoomCode, startBot } from "../../dist/node/index.js";

let peer;
let bot;
let heard;

const tasks = {
  /** Returns the code of the room. */
  async startsRoom(site) {
    const code = newRoomCode();
    await tasks.joins(`${site}?scene=archway#${code}`);
    return code;
  },
  async joins(link) {
    peer = await connect(link, { name: "Bo" });
    heard = [];
    peer.on("chat", ({ name, text }) => heard.push(`${name}: ${text}`));
  },
  async looks() {
    // Specs look again and again, which must leave the processor to the page.
    await delay(50);
    return { me: peer.id, view: peer.view(), digest: peer.digest(), heard };
  },
  /** Waits until it has seen the tool leave its hand, and that take is too old to be a race (O2). */
  async takesTool() {
    const [position] = peer.view().entities.find(({ kind }) => kind === "tool").grips;
    if (!peer.view().entities.some(({ holders }) => holders[0]?.peer === peer.id)) tasks.movesHand(position);
    const outcome = peer.grab("right");
    if (!["that hand is full", "someone else got there first"].includes(outcome.reason)) return outcome;
    await delay(50);
    return tasks.takesTool();
  },
  movesHand(position) {
    peer.track({ ...peer.body, right: { position, orientation: [0, 0, 0, 1] } });
  },
  works() {
    bot = startBot(peer);
  },
  leaves() {
    bot?.stop();
    peer?.leave();
    [bot, peer] = [];
  },
};

/** Cypress takes a task that gives `undefined` for one that is missing. */
export const friendTasks = Object.fromEntries(
  Object.entries(tasks).map(([name, task]) => [`friend ${name}`, async (argument) => (await task(argument)) ?? null]),
);
