import { startBotAs } from "../../assembly/bots/bot.ts";
import { tuningFor } from "../../modules/emulation/deliveries.ts";
import { ImposedNetwork } from "../../modules/emulation/imposed-network.ts";
import { type ConnectOptions, connectWith } from "../connect.ts";
import type { BringBot } from "./group-session.ts";

/** Bots that join a run from this process, under the run's own conditions. */
export const confederatesAt =
  (site: string, options: Pick<ConnectOptions, "certificate">, log: (line: string) => void): BringBot =>
  (name, orders) => {
    const { code, scene, timing, ways, budget } = orders;
    const link = `${site}?${new URLSearchParams({ scene, ...(timing && { timing }) })}#${code}`;
    const { module, conditionersFor } = new ImposedNetwork(ways, budget);
    const joining = connectWith(link, {
      ...options,
      name,
      conditionersFor,
      modules: [module],
      tuning: tuningFor(orders),
    }).then(
      (peer) => {
        startBotAs(peer, { staysPut: false });
        return peer;
      },
      (error: Error) => log(`${name} could not join: ${error.message}`),
    );
    return () => void joining.then((peer) => peer?.leave());
  };
