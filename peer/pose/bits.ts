import type { Vec3 } from "../math.ts";

/** A vector's three numbers share a width, given in four bits. The top value stands for this wider one. */
const WIDEST = 27;
const LONGEST_NUMBER = 47;

const zigzag = (value: number): number => (value < 0 ? -2 * value - 1 : 2 * value);
const unzigzag = (value: number): number => (value % 2 === 1 ? -(value + 1) / 2 : value / 2);
/** For up to 31 bits. It stays a small integer, which takes no memory of its own. */
const unzigzagSmall = (value: number): number => (value >>> 1) ^ -(value & 1);
const powerOfTwo = (power: number): number => (power < 30 ? 1 << power : 2 ** power);
const widthOf = (value: number): number =>
  value < 2 ** 32 ? 32 - Math.clz32(value) : 32 + widthOf(Math.floor(value / 2 ** 32));

/** Writes most significant bit first. */
export class BitWriter {
  readonly #bytes: number[] = [];
  #pending = 0;
  #pendingBits = 0;

  get byteLength(): number {
    return this.#bytes.length + 1;
  }

  bits(value: number, count: number): void {
    if (count > 16) {
      this.bits(Math.floor(value / 0x10000), count - 16);
      this.bits(value % 0x10000, 16);
      return;
    }
    this.#pending = (this.#pending << count) | value;
    for (this.#pendingBits += count; this.#pendingBits >= 8; this.#pendingBits -= 8) {
      this.#bytes.push((this.#pending >>> (this.#pendingBits - 8)) & 0xff);
    }
    this.#pending &= 0xff;
  }

  flag(value: boolean): boolean {
    this.bits(Number(value), 1);
    return value;
  }

  /** Exponential-Golomb: a number below 2 ** `order` takes `order` + 1 bits, and each doubling two more. */
  unsigned(value: number, order: number): void {
    const shifted = value + (1 << order);
    this.bits(shifted, 2 * widthOf(shifted) - 1 - order);
  }

  signed(value: number, order: number): void {
    this.unsigned(zigzag(value), order);
  }

  difference(value: Vec3, base: Vec3): void {
    const x = zigzag(value[0] - base[0]);
    const y = zigzag(value[1] - base[1]);
    const z = zigzag(value[2] - base[2]);
    const needed = widthOf(x | y | z);
    const width = needed < 15 ? needed : WIDEST;
    this.bits(Math.min(needed, 15), 4);
    this.bits(x, width);
    this.bits(y, width);
    this.bits(z, width);
  }

  finish(): Uint8Array {
    this.bits(0, (8 - this.#pendingBits) % 8);
    return new Uint8Array(this.#bytes);
  }
}

/** Throws a `RangeError` past the end. */
export class BitReader {
  #at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get isSpent(): boolean {
    return this.bytes.length * 8 - this.#at < 8;
  }

  bits(count: number): number {
    let value = 0;
    for (let left = count; left > 0; ) {
      const byte = this.bytes[this.#at >>> 3];
      if (byte === undefined) throw new RangeError("the bits ran out");
      const unread = 8 - (this.#at & 7);
      const taken = Math.min(left, unread);
      value = value * (1 << taken) + ((byte >>> (unread - taken)) & ((1 << taken) - 1));
      this.#at += taken;
      left -= taken;
    }
    return value;
  }

  flag(): boolean {
    const byte = this.bytes[this.#at >>> 3];
    if (byte === undefined) throw new RangeError("the bits ran out");
    return ((byte >>> (7 - (this.#at++ & 7))) & 1) === 1;
  }

  unsigned(order: number): number {
    let width = order;
    while (!this.flag()) if (++width > LONGEST_NUMBER) throw new RangeError("a number is too long");
    return powerOfTwo(width) + this.bits(width) - (1 << order);
  }

  signed(order: number): number {
    return unzigzag(this.unsigned(order));
  }

  difference(base: Vec3): Vec3 {
    const stated = this.bits(4);
    const width = stated < 15 ? stated : WIDEST;
    return [
      base[0] + unzigzagSmall(this.bits(width)),
      base[1] + unzigzagSmall(this.bits(width)),
      base[2] + unzigzagSmall(this.bits(width)),
    ];
  }
}
