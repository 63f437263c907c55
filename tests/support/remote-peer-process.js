// A peer of the built library, which does as its parent process asks: see remote-peer.ts.
import { connect } from "../../dist/node/index.js";

const [link, name] = process.argv.slice(2);
let network;
const onNetwork = (status) => {
  network = status;
};
const peer = await connect(link, { name, onNetwork });

const commands = {
  look: () => ({ view: peer.view(), body: peer.body, digest: peer.digest(), status: peer.status(), network }),
  move: (part, position) => peer.track({ ...peer.body, [part]: { position, orientation: [0, 0, 0, 1] } }),
  grab: (hand) => peer.grab(hand),
  release: (hand) => peer.release(hand),
};

process.on("message", ({ call, command, args }) => process.send({ call, result: commands[command](...args) }));
process.on("disconnect", () => peer.leave());
process.send({ call: 0, result: peer.id });
