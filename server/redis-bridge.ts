import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { createClient } from "@redis/client";
import { limits } from "../peer/limits.ts";
import type { Bridge, Entry } from "./rooms.ts";

const RETRY_MS = 500;
const CONNECT_MS = 5_000;
/** A Redis that has stopped answering holds up nobody for longer than this. */
const ANSWER_MS = 2_000;
const UPKEEP_MS = 3_000;
/** The places of a server that has died are free again after this. */
const PLACE_MS = 4 * UPKEEP_MS;

/** A room's places are a sorted set, scored by expiry on Redis's own clock. One script, so two cannot take the last. */
const TAKE_PLACE = `
local now = redis.call("TIME")[1] * 1000
redis.call("ZREMRANGEBYSCORE", KEYS[1], 0, now)
local taken = redis.call("ZCARD", KEYS[1])
if taken < tonumber(ARGV[1]) then return "site key needed" end
if taken >= tonumber(ARGV[2]) then return "room is full" end
for index = 4, #ARGV do redis.call("ZADD", KEYS[1], now + ARGV[3], ARGV[index]) end
redis.call("PEXPIRE", KEYS[1], ARGV[3])
return "in"`;

const channelOf = (name: string): string => `joinery:${name}`;
const placesOf = (topic: string): string => `joinery:places:${topic}`;

/** Rejects if Redis cannot be reached now. After that it reconnects for ever, and logs each loss and return. */
export async function connectRedis(url: string, log: (line: string) => void): Promise<Bridge> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new Error("--redis takes an address such as redis://localhost:6379 or rediss://:password@example.org:6380.");
  }
  // The URL may hold a password, so messages name only the host.
  const { host } = new URL(url);
  let hasConnected = false;
  const open = () =>
    createClient({
      url,
      // A signal that waited for Redis to return would be stale.
      disableOfflineQueue: true,
      commandsQueueMaxLength: limits.redisBacklog,
      // Pings make a silent socket a dead one, which is then replaced.
      pingInterval: UPKEEP_MS,
      socket: {
        connectTimeout: CONNECT_MS,
        socketTimeout: 3 * UPKEEP_MS,
        reconnectStrategy: (_retries, cause) => (hasConnected ? RETRY_MS : cause),
      },
    });
  const [commands, subscriber] = [open(), open()];
  const clients = [commands, subscriber];
  const isConnected = (): boolean => clients.every((client) => client.isReady);
  const destroy = (): void => {
    for (const client of clients) if (client.isOpen) client.destroy();
  };

  const self = randomUUID();
  const places = new Map<string, Set<string>>();
  const receivers = new Map<string, (text: string) => void>();
  let wasConnected = false;

  function noteState(): void {
    if (!hasConnected || wasConnected === isConnected()) return;
    wasConnected = isConnected();
    log(
      wasConnected
        ? `Redis at ${host} is back.`
        : `Redis at ${host} is lost. Until it is back, this server works alone.`,
    );
    upkeep();
  }

  function receive(message: string, channel: string): void {
    if (!message.startsWith(self)) receivers.get(channel)?.(message.slice(self.length));
  }

  function seat(topic: string, ids: string[], capacity: number, least = 0): Promise<Entry> {
    const given = [`${least}`, `${capacity}`, `${PLACE_MS}`, ...ids];
    return commands.eval(TAKE_PLACE, { keys: [placesOf(topic)], arguments: given }) as Promise<Entry>;
  }

  /** Renews places, and makes up for whatever was missed while Redis was away. The client skips repeated subscriptions. */
  function upkeep(): void {
    if (!isConnected()) return;
    for (const [topic, ids] of places) void attempt(seat(topic, [...ids], Number.MAX_SAFE_INTEGER));
    if (receivers.size > 0) void attempt(subscriber.subscribe([...receivers.keys()], receive));
  }

  for (const client of clients) client.on("error", noteState).on("ready", noteState);
  try {
    await Promise.all(clients.map((client) => client.connect()));
    // Shows now, and not on the first visit, if this user may not run scripts or use the channels.
    await Promise.all([seat(self, [], 1), commands.publish(channelOf(self), "")]);
  } catch (cause) {
    destroy();
    const { message, code } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot use Redis at ${host} (${message || code}). Start it, or leave out --redis.`, { cause });
  }
  hasConnected = wasConnected = true;
  const timer = setInterval(upkeep, UPKEEP_MS);

  return {
    get isConnected() {
      return isConnected();
    },
    async listen(name, onMessage) {
      receivers.set(channelOf(name), onMessage);
      if (isConnected()) await attempt(subscriber.subscribe(channelOf(name), receive));
    },
    stopListening(name) {
      receivers.delete(channelOf(name));
      if (subscriber.isOpen) void attempt(subscriber.unsubscribe(channelOf(name)));
    },
    publish(name, text) {
      commands.publish(channelOf(name), self + text).catch(noteState);
    },
    async takePlace(topic, id, least, capacity) {
      const entry = await attempt(seat(topic, [id], capacity, least));
      if (!entry || entry === "in") places.set(topic, (places.get(topic) ?? new Set<string>()).add(id));
      return entry;
    },
    leavePlace(topic, id) {
      if (!places.get(topic)?.delete(id)) return;
      if (places.get(topic)?.size === 0) places.delete(topic);
      commands.zRem(placesOf(topic), id).catch(noteState);
    },
    async close() {
      clearInterval(timer);
      hasConnected = false;
      await Promise.all(Array.from(places, ([topic, ids]) => attempt(commands.zRem(placesOf(topic), [...ids]))));
      destroy();
    },
  };
}

/** Undefined if Redis is away or slow. */
function attempt<Reply>(command: Promise<Reply>): Promise<Reply | undefined> {
  return Promise.race([command.catch(() => undefined), delay(ANSWER_MS, undefined, { ref: false })]);
}
