// The lobby loads this file before anything else, so it imports nothing.

/** Letters only, so a headset's keyboard stays on one page, and without i, l, o, q, u and v, which look like others. */
const ALPHABET = "abcdefghjkmnprstwxyz";
/** 69 bits. */
const CODE_LETTERS = 16;
const GENERATED_CODE = new RegExp(`^[${ALPHABET}]{${CODE_LETTERS}}$`);

/** After the code in an invitation to a room with hosts. */
const HOST_KEY = /&host=([0-9a-f]{32})/i;

/** The `<meta>` element by which a page on static hosting names its signalling server. */
export const SIGNALLING_META = "joinery-signalling";

/** Beside the page: the names and titles of the scenes that `joinery serve --scene` offers, and each of them. */
export const SERVED_SCENES_PATH = "scenes.json";
export const servedScenePath = (name: string): string => `scenes/${encodeURIComponent(name)}.scene`;

/** A link or code that cannot be used. The message is fit to show. */
class LinkError extends Error {
  override name = "LinkError";
}

export interface RoomLink {
  /** Normalised. Undefined when the link names no room, as the lobby's address does. */
  code: string | undefined;
  /** The first host's, from an invitation to a room that has one. */
  hostKey: string | undefined;
  /** The scene to start the room with. An invitation has none. */
  scene: string | undefined;
  /** The timing policy to start it with, not yet checked. */
  timing: string | undefined;
  name: string | undefined;
  /** The signalling server's WebSocket address, beside the page. The page itself may name another. */
  signalling: string;
}

/** A fresh, unguessable code for a link. */
export function newRoomCode(): string {
  const unbiasedBelow = 256 - (256 % ALPHABET.length);
  let letters = "";
  while (letters.length < CODE_LETTERS) {
    for (const byte of crypto.getRandomValues(new Uint8Array(CODE_LETTERS))) {
      if (byte < unbiasedBelow) letters += ALPHABET.charAt(byte % ALPHABET.length);
    }
  }
  return inGroups(letters.slice(0, CODE_LETTERS));
}

/** A code like `newRoomCode`'s, from a hash. */
export const roomCodeFrom = (hash: Uint8Array): string =>
  inGroups(Array.from(hash.subarray(0, CODE_LETTERS), (byte) => ALPHABET.charAt(byte % ALPHABET.length)).join(""));

/** The one spelling of whatever was typed or pasted, a whole link included. Empty when that holds no code. */
export function normaliseRoomCode(typed: string): string {
  const fragmentAt = typed.indexOf("#");
  if (fragmentAt < 0 && /^\s*https?:\/\//i.test(typed)) return "";
  const bare = percentDecoded(typed.slice(fragmentAt + 1))
    .replace(/&host=.*/is, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Dash}#%]/gu, "");
  const unpunctuated = bare.replace(/^\p{P}+|[\p{P}>]+$/gu, "");
  return GENERATED_CODE.test(unpunctuated) ? inGroups(unpunctuated) : bare;
}

/** From whatever was typed or pasted. One that is cut short is left out, as a typed code leaves it out. */
export const hostKeyIn = (typed: string): string | undefined =>
  HOST_KEY.exec(percentDecoded(typed))?.[1]?.toLowerCase();

/** What is wrong with a normalised code that is nearly one of `newRoomCode`'s. Any other text is a room's own name. */
export function slipInCode(code: string): string | undefined {
  const { length } = code;
  const strange = [...code].filter((letter) => !ALPHABET.includes(letter));
  if (strange.length === 0 && length !== CODE_LETTERS && Math.abs(length - CODE_LETTERS) <= 2)
    return `That code has ${length} letters, and should have ${CODE_LETTERS}.`;
  if (strange.length === 1 && length === CODE_LETTERS) return `That code has "${strange[0]}" in it, which no code has.`;
  return undefined;
}

/** Reads `http://host:port/?scene=gazebo&name=Ada#code`. */
export function parseLink(link: string): RoomLink {
  const url = pageUrl(link);
  const signalling = new URL("signalling", url);
  signalling.protocol = url.protocol === "https:" ? "wss:" : "ws:";
  return {
    code: normaliseRoomCode(url.hash) || undefined,
    hostKey: hostKeyIn(url.hash),
    scene: url.searchParams.get("scene")?.trim().normalize() || undefined,
    timing: url.searchParams.get("timing")?.trim() || undefined,
    name: url.searchParams.get("name")?.trim() || undefined,
    signalling: signalling.href,
  };
}

/** The link to send to a friend: the page at `pageLink`, without the sender's name or scene. */
export function invitationLink(pageLink: string, code: string, hostKey?: string): string {
  const url = pageUrl(pageLink);
  url.search = "";
  url.hash = requireRoomCode(code) + (hostKey ? `&host=${hostKey}` : "");
  return url.href;
}

/** As `normaliseRoomCode`, but throws when there is no code. */
export function requireRoomCode(typed: string): string {
  const code = normaliseRoomCode(typed);
  if (!code) throw new LinkError("The room code is missing. In a link, it is the part after the #.");
  return code;
}

/** `URL.canParse` is newer than some headsets' browsers. */
export function isUrl(text: string): boolean {
  try {
    return Boolean(new URL(text));
  } catch {
    return false;
  }
}

function pageUrl(link: string): URL {
  if (/^\s*https?:\/\//i.test(link) && isUrl(link)) return new URL(link);
  throw new LinkError(`"${link}" is not a link to a room. One looks like http://localhost:8080/#abcd-efgh-jkmn-prst`);
}

function inGroups(letters: string): string {
  return letters.replace(/(.{4})(?=.)/g, "$1-");
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
