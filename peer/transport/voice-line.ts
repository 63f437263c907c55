import type SimplePeer from "simple-peer";

/** Audio both ways on one link. It is agreed as the link opens, so speaking never renegotiates. */
export interface VoiceLine {
  readonly peer: string;
  /** Silent while the other side sends nothing. */
  readonly heard: MediaStreamTrack;
  /** With `null`, no audio leaves. */
  send(track: MediaStreamTrack | null): void;
  /** Aborted when the link closes. Its replacement brings a new line. */
  readonly closed: AbortSignal;
}

export type VoiceListener = (line: VoiceLine) => void;

/** Call before the connection has made or read an offer. An offer with no audio gives no line. */
export function addVoiceLine(connection: SimplePeer.Instance, peer: string, offers: boolean, onLine: VoiceListener) {
  // simple-peer hides transceivers, and reports no track that comes without a stream.
  const { _pc: native } = connection as SimplePeer.Instance & { _pc: RTCPeerConnection | null };
  if (!native) return;
  const closing = new AbortController();
  connection.once("close", () => closing.abort());
  if (offers) native.addTransceiver("audio");

  const onTrack = ({ track, transceiver }: RTCTrackEvent): void => {
    if (track.kind !== "audio") return;
    native.removeEventListener("track", onTrack);
    // This event comes before the answer is written, which would otherwise only listen.
    transceiver.direction = "sendrecv";
    // It rejects only on a connection that has closed, and `closed` tells of that.
    const send = (own: MediaStreamTrack | null) => void transceiver.sender.replaceTrack(own).catch(() => {});
    onLine({ peer, heard: track, send, closed: closing.signal });
  };
  native.addEventListener("track", onTrack, { signal: closing.signal });
}
