import type { EntityView, Peer } from "../../../assembly/api.ts";
import { homeOf } from "../../../assembly/scene/scene.ts";
import { distance } from "../../../peer/math.ts";
import type { Item, Section } from "../../menu/menu.ts";
import type { RoomSession } from "../session.ts";
import { leavingButton } from "./leaving.ts";

const AT_HOME = 0.01;

/** Parts that lie about, by kind. */
function straysOf({ scene }: Peer, entities: EntityView[]): Map<string, string[]> {
  const strays = new Map<string, string[]>();
  for (const { id, kind, pose, fixed, stuckIn, whole, holders } of entities) {
    const home = scene && !fixed && !stuckIn && !whole && holders.length === 0 && homeOf(scene, id, kind);
    if (home && distance(home.position, pose.position) > AT_HOME) strays.set(kind, [...(strays.get(kind) ?? []), id]);
  }
  return strays;
}

export type MendPageContext = Pick<RoomSession, "peer" | "messages" | "settings" | "stage" | "menu" | "startAgain">;

/** Ways to mend a mistake. */
export function mendSections(context: MendPageContext): Section[] {
  const { peer, messages, settings, startAgain } = context;
  if (peer.scene?.challenge) {
    const text =
      "What falls stays where it lies. A fresh try is a new room. Once this one has ended, everyone comes along.";
    const again = leavingButton(context, "Start again", () => startAgain());
    return [{ items: [{ type: "note", text }, again] }];
  }
  const recall = (): void => {
    const { mainHand } = settings.values;
    const outcome = peer.recallTool(mainHand);
    messages.report(outcome.ok ? outcome : peer.recallTool(mainHand === "left" ? "right" : "left"));
  };
  const reverse = (): void => {
    peer.isReversed = !peer.isReversed;
  };
  const putBack = ([kind, ids]: [string, string[]]): Item => ({
    type: "button",
    label: ids.length === 1 ? `Put back the ${kind}` : `Put back each ${kind} (${ids.length})`,
    press: () => {
      for (const id of ids) messages.report(peer.putBack(id));
    },
  });
  const strays = [...straysOf(peer, peer.view().entities)].map(putBack);
  return [
    {
      heading: "The tool",
      items: [
        { type: "button", label: "Bring me the tool", press: recall, closes: true },
        {
          type: "button",
          label: peer.isReversed ? "Leave the fasteners in" : "Take out a screw or nail",
          press: reverse,
          closes: true,
        },
      ],
    },
    { heading: "Stray parts", items: strays.length > 0 ? strays : [{ type: "note", text: "Nothing is lying about." }] },
  ];
}
