// The part of STUN (RFC 8489) and TURN (RFC 8656) that answering a Binding request and trying a relay need.
import { createHmac, randomBytes } from "node:crypto";
import { isIPv4, SocketAddress } from "node:net";

const HEADER_BYTES = 20;
const MAGIC_COOKIE = 0x2112a442;
const INTEGRITY_BYTES = 24;
const [IPV4, IPV6] = [1, 2];

/** A message's type is a method, with a class in its spare bits. */
export const Method = { binding: 0x1, allocate: 0x3, refresh: 0x4, data: 0x7, createPermission: 0x8 } as const;
export const Class = { request: 0x000, indication: 0x010, success: 0x100, error: 0x110 } as const;

export const Attribute = {
  username: 0x06,
  messageIntegrity: 0x08,
  errorCode: 0x09,
  lifetime: 0x0d,
  xorPeerAddress: 0x12,
  realm: 0x14,
  nonce: 0x15,
  xorRelayedAddress: 0x16,
  requestedTransport: 0x19,
  xorMappedAddress: 0x20,
} as const;

export interface StunMessage {
  type: number;
  transactionId: Buffer;
  attributes: Map<number, Buffer>;
}

export interface TransportAddress {
  address: string;
  port: number;
}

export const newTransactionId = (): Buffer => randomBytes(12);

/** With `integrityKey`, the message is signed. */
export function encodeMessage({ type, transactionId, attributes }: StunMessage, integrityKey?: Buffer): Buffer {
  const body = Buffer.concat([...attributes].map(([name, value]) => encodeAttribute(name, value)));
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt16BE(type, 0);
  header.writeUInt16BE(body.length + (integrityKey ? INTEGRITY_BYTES : 0), 2);
  header.writeUInt32BE(MAGIC_COOKIE, 4);
  header.set(transactionId, 8);
  if (!integrityKey) return Buffer.concat([header, body]);
  const signature = createHmac("sha1", integrityKey).update(header).update(body).digest();
  return Buffer.concat([header, body, encodeAttribute(Attribute.messageIntegrity, signature)]);
}

function encodeAttribute(name: number, value: Buffer): Buffer {
  const bytes = Buffer.alloc(4 + padded(value.length));
  bytes.writeUInt16BE(name, 0);
  bytes.writeUInt16BE(value.length, 2);
  bytes.set(value, 4);
  return bytes;
}

const padded = (length: number): number => Math.ceil(length / 4) * 4;

/** The length of the message that starts these bytes. Infinite until enough of it has come to tell. */
export function messageLength(bytes: Buffer): number {
  return bytes.length < HEADER_BYTES ? Number.POSITIVE_INFINITY : HEADER_BYTES + bytes.readUInt16BE(2);
}

/** Undefined unless the bytes are exactly one message. */
export function decodeMessage(bytes: Buffer): StunMessage | undefined {
  if (messageLength(bytes) !== bytes.length || bytes.length % 4 !== 0) return undefined;
  if (bytes.readUInt32BE(4) !== MAGIC_COOKIE) return undefined;
  const attributes = new Map<number, Buffer>();
  for (let at = HEADER_BYTES; at < bytes.length; ) {
    const end = at + 4 + bytes.readUInt16BE(at + 2);
    if (end > bytes.length) return undefined;
    attributes.set(bytes.readUInt16BE(at), bytes.subarray(at + 4, end));
    at = padded(end);
  }
  return { type: bytes.readUInt16BE(0), transactionId: bytes.subarray(8, HEADER_BYTES), attributes };
}

/** Such as 401. Zero when the message has none. */
export function errorCodeOf({ attributes }: StunMessage): number {
  const [, , hundreds = 0, rest = 0] = attributes.get(Attribute.errorCode) ?? [];
  return (hundreds & 7) * 100 + rest;
}

export function encodeXorAddress({ address, port }: TransportAddress, transactionId: Buffer): Buffer {
  const ip = isIPv4(address) ? address.split(".").map(Number) : ipv6Bytes(address);
  return masked(Buffer.from([0, ip.length === 4 ? IPV4 : IPV6, port >> 8, port & 0xff, ...ip]), transactionId);
}

/** Undefined when the message has no such attribute, or a malformed one. */
export function xorAddressOf({ attributes, transactionId }: StunMessage, name: number): TransportAddress | undefined {
  const value = masked(attributes.get(name) ?? Buffer.alloc(0), transactionId);
  const ip = value.subarray(4);
  if (value[1] === IPV4 && ip.length === 4) return { address: ip.join("."), port: value.readUInt16BE(2) };
  if (value[1] !== IPV6 || ip.length !== 16) return undefined;
  const inFull = ip.toString("hex").replace(/.{4}(?=.)/g, "$&:");
  return { address: new SocketAddress({ address: inFull, family: "ipv6" }).address, port: value.readUInt16BE(2) };
}

/** Its own inverse. Addresses are masked so that a NAT does not rewrite them. */
function masked(value: Buffer, transactionId: Buffer): Buffer {
  const mask = Buffer.concat([Buffer.alloc(8), transactionId]);
  mask.writeUInt16BE(MAGIC_COOKIE >>> 16, 2);
  mask.writeUInt32BE(MAGIC_COOKIE, 4);
  return Buffer.from(value.map((byte, index) => byte ^ (mask[index] ?? 0)));
}

function ipv6Bytes(address: string): number[] {
  // A URL spells a dotted ending in hexadecimal, and takes no zone.
  const canonical = new URL(`http://[${address.replace(/%.*/, "")}]`).hostname.slice(1, -1);
  const [head = [], tail = []] = canonical.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return groups.map((group) => Number.parseInt(group, 16)).flatMap((group) => [group >> 8, group & 0xff]);
}
