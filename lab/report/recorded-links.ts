import { mean } from "simple-statistics";
import type { Recording } from "../../assembly/recording/recording.ts";
import { withUnit } from "../../assembly/wording.ts";
import type { LinkView } from "../../peer/types.ts";
import { MOST_SERIES } from "./figure.ts";
import { type DataTable, inChunks, type Section, sayNumber } from "./report.ts";
import type { Participant } from "./survey.ts";
import { plotOverTime } from "./time-plot.ts";

const READINGS: { name: string; label: string; unit: string; of(link: LinkView): number }[] = [
  { name: "round_trip_ms", label: "Round trip", unit: "ms", of: (link) => link.roundTripMs },
  { name: "jitter_ms", label: "Jitter", unit: "ms", of: (link) => link.jitterMs },
  { name: "loss_percent", label: "Loss", unit: "%", of: (link) => 100 * link.loss },
  { name: "sent_kilobytes_per_s", label: "Sent", unit: "kB/s", of: (link) => link.sentBytesPerSecond / 1000 },
  {
    name: "received_kilobytes_per_s",
    label: "Received",
    unit: "kB/s",
    of: (link) => link.receivedBytesPerSecond / 1000,
  },
];

/** A link that is silent, or has yet to time a round trip, has only stale figures or zeros. */
const isMeasured = (link: LinkView): boolean => link.route !== "silent" && link.roundTripMs > 0;

export function recordedLinks({ links, recorder }: Recording, people: Map<string, Participant>): [Section, DataTable] {
  const nameOf = ({ peer, name }: LinkView): string => people.get(peer)?.name ?? name ?? peer;
  const heard = links.flatMap((moment) => moment.links.filter(isMeasured));
  const others = [...new Map(heard.map((link) => [link.peer, nameOf(link)]))];
  const rows = others.map(([peer, name]) => {
    const own = heard.filter((link) => link.peer === peer);
    return [name, ...READINGS.map(({ of }) => sayNumber(mean(own.map(of))))];
  });
  const figures = READINGS.flatMap((reading) => {
    const beside = others.map(([peer, name]) => ({
      name,
      points: links.map(({ atMs, links }) => {
        const link = links.find((link) => link.peer === peer && isMeasured(link));
        return { atMs, value: link ? reading.of(link) : null };
      }),
    }));
    if (!heard.some(reading.of)) return [];
    return inChunks(beside, MOST_SERIES).flatMap((series, at) =>
      plotOverTime({
        name: at ? `${reading.name}-${at + 1}` : reading.name,
        heading: withUnit(reading),
        series,
        beside,
      }),
    );
  });
  const section =
    others.length === 0
      ? { paragraphs: ["The recorder heard from nobody else."] }
      : {
          paragraphs: [
            `As ${recorder.name} measured them, with means in the table. Links between others are not recorded.`,
          ],
          tables: [{ caption: "Links", columns: ["Link to", ...READINGS.map(withUnit)], rows }],
          figures,
        };
  const data = {
    name: "links",
    row: "link and second",
    columns: ["time_s", "person", "route", ...READINGS.map(({ name }) => name)],
    rows: links.flatMap(({ atMs, links }) =>
      links.map((link) => [
        atMs / 1000,
        nameOf(link),
        link.route,
        ...READINGS.map(({ of }) => (isMeasured(link) ? of(link) : null)),
      ]),
    ),
  };
  return [{ heading: "Links", ...section }, data];
}
