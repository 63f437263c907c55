/** easyrtc cuts anything longer into pieces, between a start and an end message. */
const LONGEST_MESSAGE = 1_000;
/** As long as the socket.io ids that easyrtc gives its clients. */
export const clientId = (name: string): string => name.padEnd(20, "0");

/** The data-channel messages in which open-easyrtc's `sendDataP2P` sends some JSON. */
export function easyrtcMessages(json: string, transferNumber: number): string[] {
  if (json.length <= LONGEST_MESSAGE) return [json];
  const transferId = `${clientId("watcher")}-${transferNumber}`;
  const parts = Math.ceil(json.length / LONGEST_MESSAGE);
  const chunks = Array.from({ length: parts }, (_, index) => ({
    transferId,
    data: json.slice(index * LONGEST_MESSAGE, (index + 1) * LONGEST_MESSAGE),
    transfer: "chunk",
  }));
  return [{ transfer: "start", transferId, parts }, ...chunks, { transfer: "end", transferId }].map((message) =>
    JSON.stringify(message),
  );
}
