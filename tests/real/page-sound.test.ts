/** @module-tag long */
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../lab/connect.ts";
import { add, distance, rotate, subtract, type Vec3, yaw } from "../../peer/math.ts";
import { newRoomCode } from "../../peer/transport/link.ts";
import type { Sight, Tab } from "../support/browser.ts";
import { DesktopDriver } from "../support/browser-desktop.ts";
import { gripOf, must } from "../support/browser-driver.ts";
import { HeadsetDriver } from "../support/browser-headset.ts";
import { audioPacketsSent, type Levels, levelsWhen, openMenuAt, tapSound } from "../support/browser-sound.ts";
import { sharedSite } from "../support/site.ts";

// "Lift your end now", synthesised by eSpeak NG. Chromium plays it in a loop, with no pause as long as a measurement.
const SPEECH = fileURLToPath(new URL("../fixtures/speech.wav", import.meta.url));
const site = sharedSite(["--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${SPEECH}`]);

const AUDIBLE = 0.01;
const SILENT = 0.0001;

async function enter(name: string, code: string): Promise<Tab> {
  const tab = await site.open();
  await tab.page.context().grantPermissions(["microphone"]);
  await tab.page.addInitScript(tapSound);
  await tab.page.goto(site.link(`?scene=archway&name=${name}#${code}`));
  await tab.inRoom();
  return tab;
}

async function set(tab: Tab, label: string, on: boolean): Promise<void> {
  const menu = await openMenuAt(tab, "People");
  const box = menu.getByRole("checkbox", { name: label, exact: true });
  await box.click();
  await box.and(menu.getByRole("checkbox", { checked: on })).waitFor();
  await menu.getByRole("button", { name: "Close" }).click();
}

async function says(tab: Tab, text: string | RegExp): Promise<void> {
  const menu = await openMenuAt(tab, "People");
  await menu.getByText(text).waitFor();
  await menu.getByRole("button", { name: "Close" }).click();
}

const both = ({ left, right }: Levels): number => Math.hypot(left, right);
/** Against what arrives, since one stretch of speech is louder than another. */
const gainOf = (levels: Levels): number => both(levels) / levels.arriving;
const isSpeech = (levels: Levels): boolean => levels.arriving > AUDIBLE && both(levels) > 10 * SILENT;
const hears = (tab: Tab) => levelsWhen(tab, "speech is heard", isSpeech);
const hearsNothing = (tab: Tab) => levelsWhen(tab, "all is silent", (now) => both(now) < SILENT);
const headOfOther = ({ view }: Sight): Vec3 => must(view.avatars[0], "other person").head.position;
const apart = (sight: Sight): number => distance(headOfOther(sight), sight.body.head.position);

function turnSoThatOtherIs(side: "left" | "right", tab: Tab): Promise<void> {
  const turn = yaw(side === "left" ? -Math.PI / 2 : Math.PI / 2);
  return new DesktopDriver(tab).pointAt((sight) => {
    const { position } = sight.body.head;
    return add(position, rotate(subtract(headOfOther(sight), position), turn));
  });
}

const ORDERS = [
  ["the speaker joins", "the speaker unmutes", "the listener joins"],
  ["the listener joins", "the speaker joins", "the speaker unmutes"],
];

async function expectVoiceFromTheHead(order: (typeof ORDERS)[number]): Promise<void> {
  const code = newRoomCode();
  const tabs: { speaker?: Tab; listener?: Tab } = {};
  for (const step of order) {
    if (step === "the speaker joins") tabs.speaker = await enter("Ada", code);
    else if (step === "the listener joins") tabs.listener = await enter("Ben", code);
    else {
      if (tabs.listener) await tabs.listener.until("they are linked", ({ view }) => view.avatars.length > 0);
      expect(await audioPacketsSent(must(tabs.speaker, "speaker"))).toBe(0);
      await set(must(tabs.speaker, "speaker"), "Microphone", true);
    }
  }
  const [speaker, listener] = [must(tabs.speaker, "speaker"), must(tabs.listener, "listener")];
  await says(listener, /^Speaking/);

  await listener.until("they stand apart", (sight) => apart(sight) > 1);
  await turnSoThatOtherIs("left", listener);
  const near = await levelsWhen(listener, "it is on the left", (now) => isSpeech(now) && now.left > 1.3 * now.right);

  await listener.page.keyboard.down("d");
  await listener.until("they are well apart", (sight) => apart(sight) > 5.5);
  await listener.page.keyboard.up("d");
  await turnSoThatOtherIs("right", listener);
  const far = await levelsWhen(listener, "it is on the right", (now) => isSpeech(now) && now.right > 1.3 * now.left);
  expect(gainOf(far)).toBeLessThan(0.7 * gainOf(near));

  await set(speaker, "Microphone", false);
  await hearsNothing(listener);
  const sent = await audioPacketsSent(speaker);
  await says(listener, /^Not speaking/);
  await hearsNothing(listener);
  expect(sent).toBeGreaterThan(0);
  expect(await audioPacketsSent(speaker)).toBe(sent);
}

test.for(ORDERS)("a voice comes from the speaker's head when %s, %s and %s", expectVoiceFromTheHead);

test("voice goes both ways, outlasts its link, obeys the listener, and leaves a Node peer alone", {}, async () => {
  const code = newRoomCode();
  const [ada, ben] = await Promise.all([enter("Ada", code), enter("Ben", code)]);
  const bot = await connect(site.link(`#${code}`), { name: "Bot" });
  onTestFinished(() => bot.leave());
  await says(ada, "No voice: a bot");
  await set(ben, "Microphone", true);
  await hears(ada);
  await set(ben, "Push to talk", true);
  await hearsNothing(ada);

  await set(ada, "Microphone", true);
  const usual = await hears(ben);
  const linesCut = await ada.page.evaluate(() => {
    const open = window.connections.filter(({ connectionState }) => connectionState === "connected");
    const withAudio = open.filter((connection) => connection.remoteDescription?.sdp.includes("m=audio"));
    for (const connection of withAudio) connection.close();
    return withAudio.length;
  });
  expect(linesCut).toBe(1);
  await ada.until("the new link carries her voice", async () => (await audioPacketsSent(ada)) > 0);
  await hears(ben);

  await (await openMenuAt(ben, "People")).getByLabel("Volume of Ada").fill("25");
  expect(gainOf(await hears(ben))).toBeLessThan(0.5 * gainOf(usual));

  const isShutOut = (now: Levels): boolean => now.arriving > AUDIBLE && both(now) < SILENT;
  await set(ben, "Mute Ada", true);
  await ada.page.reload();
  await ada.inRoom();
  await set(ada, "Microphone", true);
  await says(ben, "Speaking. Muted for you.");
  await levelsWhen(ben, "she is still muted after her reload", isShutOut);
  await set(ben, "Mute Ada", false);
  await hears(ben);
  await set(ben, "Hide Ada", true);
  await levelsWhen(ben, "she is hidden", isShutOut);
  expect(await ben.page.evaluate(() => [...(window.joinery?.voices.hidden ?? [])])).toEqual([(await ada.look()).me]);
});

test("with the microphone denied the person is told why, can work and hear it, and can ask again", async () => {
  const ada = await enter("Ada", newRoomCode());
  await ada.page.context().clearPermissions();
  await ada.page.context().grantPermissions([]);
  await set(ada, "Microphone", false);
  await says(ada, /The microphone is blocked\. Allow it/);

  expect((await hearsNothing(ada)).soFar).toBe(0);
  await new DesktopDriver(ada).take("right", gripOf("tool"));
  await levelsWhen(ada, "taking the tool has made a sound", ({ soFar }) => soFar > 0);

  await ada.page.context().grantPermissions(["microphone"]);
  await set(ada, "Microphone", true);
  await says(ada, "You are speaking.");
});

/** Puts a socket between the page and the fake microphone, and counts how often the page asks for it. */
async function socketFor({ page }: Tab) {
  const socket = await page.evaluateHandle(() => {
    const state = { requests: 0, isEmpty: false, tracks: [] as MediaStreamTrack[] };
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wish) => {
      state.requests++;
      if (state.isEmpty) throw new DOMException("unplugged", "NotFoundError");
      const stream = await open(wish);
      state.tracks.push(...stream.getTracks());
      return stream;
    };
    return state;
  });
  return {
    requests: () => socket.evaluate(({ requests }) => requests),
    unplug: () =>
      socket.evaluate((state) => {
        state.isEmpty = true;
        for (const track of state.tracks.splice(0)) {
          track.stop();
          track.dispatchEvent(new Event("ended"));
        }
      }),
    plugIn: () =>
      socket.evaluate((state) => {
        state.isEmpty = false;
        navigator.mediaDevices.dispatchEvent(new Event("devicechange"));
      }),
  };
}

test("a microphone that is plugged in again comes back as it was, unless its permission has gone", async () => {
  const code = newRoomCode();
  const [ada, ben] = await Promise.all([enter("Ada", code), enter("Ben", code)]);
  const socket = await socketFor(ada);
  const replug = async (): Promise<void> => {
    await socket.unplug();
    await says(ada, "The microphone was unplugged");
    await hearsNothing(ben);
    await socket.plugIn();
  };
  await set(ada, "Microphone", true);
  await says(ben, /^Speaking/);
  await replug();
  await hears(ben);

  await set(ada, "Microphone", false);
  await replug();
  await says(ada, "You are muted");

  const requests = await socket.requests();
  await ada.page.context().clearPermissions();
  await socket.unplug();
  await socket.plugIn();
  await says(ada, "needs your permission to start");
  expect(await socket.requests()).toBe(requests);
});

test("in an emulated headset, only the controller that takes something vibrates", async () => {
  const tab = await site.open();
  const person = await HeadsetDriver.enter(tab, site.link(`?scene=archway&name=Ada#${newRoomCode()}`));

  expect([await person.vibration("left"), await person.vibration("right")]).toEqual([0, 0]);
  await person.take("right", gripOf("tool"));
  await expect.poll(() => person.vibration("right")).toBeGreaterThan(0);
  expect(await person.vibration("left")).toBe(0);
});
