// A peer of the built library, which does as its parent process asks: see remote-peer.ts.
import { connect, startBot } from "../../dist/node/index.js";

const [link, name, certificate] = process.argv.slice(2);
let network;
const onNetwork = (status) => {
  network = status;
};
const joinStartedMs = Date.now();
const peer = await connect(link, { name, certificate, onNetwork });
const chat = [];
peer.on("chat", ({ name, text }) => chat.push(`${name}: ${text}`));

const commands = {
  look: () => ({ view: peer.view(), body: peer.body, digest: peer.digest(), status: peer.status(), network, chat }),
  move: (part, position) => peer.track({ ...peer.body, [part]: { position, orientation: [0, 0, 0, 1] } }),
  grab: (hand) => peer.grab(hand),
  release: (hand) => peer.release(hand),
  say: (text) => peer.say(text),
  work: () => void startBot(peer),
};

process.on("message", ({ call, command, args }) => process.send({ call, result: commands[command](...args) }));
process.on("disconnect", () => peer.leave());
process.send({ call: 0, result: { id: peer.id, joinStartedMs } });
