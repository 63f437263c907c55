/** A peer's id is its Yjs client id, as eight hexadecimal digits. */
export const PEER_ID = /^[0-9a-f]{8}$/;

export const peerIdOf = (clientId: number): string => clientId.toString(16).padStart(8, "0");
