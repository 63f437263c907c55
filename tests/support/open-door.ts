/** For a transport with no room on it. It takes everyone at their word. */
export const openDoor = () => {
  const known = new Set();
  return {
    certificate: "anyone",
    heads: [],
    identify: (peer) => Boolean(known.add(peer)),
    knows: (peer) => known.has(peer),
    secretWith: () => new Uint8Array(32),
    admits: () => true,
    mayWrite: () => true,
    decisionsAfter: () => [],
    hearKnock: () => {},
    onReview: () => {},
  };
};
