import type SimplePeer from "simple-peer";

/** The fields of WebRTC's statistics that say which way a connection goes. */
interface Statistic {
  id: string;
  selectedCandidatePairId?: string;
  /** Firefox marks the pair itself. */
  selected?: boolean;
  localCandidateId?: string;
  remoteCandidateId?: string;
  candidateType?: string;
  relayProtocol?: string;
}

/** simple-peer has this method, but its types leave it out. */
interface WithStats {
  getStats(callback: (error: Error | null, reports?: Statistic[]) => void): void;
}

/** Calls back with whether either end of the connection goes through a TURN server, unless that cannot be told. */
export function checkForTurn(peer: SimplePeer.Instance, onAnswer: (usesTurn: boolean) => void): void {
  (peer as SimplePeer.Instance & WithStats).getStats((error, reports = []) => {
    if (error) return;
    const pairId = reports.find((report) => report.selectedCandidatePairId)?.selectedCandidatePairId;
    const pair = reports.find(({ id, selected }) => id === pairId || selected);
    const ends = reports.filter(({ id }) => id === pair?.localCandidateId || id === pair?.remoteCandidateId);
    onAnswer(ends.some(({ candidateType, relayProtocol }) => candidateType === "relay" || relayProtocol));
  });
}
