import { version } from "../../package.json";
import { byId, element, setText } from "../dom.ts";
import type { Graphics } from "../graphics.ts";
import { signallingAddress } from "../signalling-address.ts";
import { listed, type Probe } from "./probe.ts";
import { SoundProbe } from "./sound-probe.ts";

const [start, report] = [element("start", HTMLButtonElement), element("report", HTMLTextAreaElement)];
const [startInVr, finishNow, prompt] = [byId("start-vr"), byId("finish"), byId("prompt")];
const heard = element("heard", HTMLInputElement);
const errors = new Set<string>();
let hasHeadset = false;

addEventListener("error", ({ message }) => errors.add(message));
addEventListener("unhandledrejection", ({ reason }) => errors.add(String(reason)));

function showReport(probes: Probe[]): void {
  const findings: Record<string, string> = Object.assign(
    {
      Joinery: version,
      Browser: navigator.userAgent,
      Window: `${innerWidth} by ${innerHeight}, at ${devicePixelRatio} pixels to one`,
      "Secure page": isSecureContext ? "yes" : "no, so there can be no headset or microphone",
      Headset: hasHeadset ? "available" : "none found",
    },
    ...probes.map((probe) => probe.findings()),
    { Errors: listed(errors) },
  );
  const write = (): void => {
    const all = { ...findings, "Chimes heard": heard.checked ? "yes" : "not confirmed" };
    report.value = Object.entries(all)
      .map(([label, finding]) => `${label}: ${finding}`)
      .join("\n");
  };
  heard.onchange = write;
  write();
  document.body.classList.remove("running");
  finishNow.hidden = true;
  byId("result").hidden = false;
  setText(prompt, "Here is the report.");
}

async function check(graphics: Graphics, inVr: boolean): Promise<void> {
  const running = new AbortController();
  const { signal } = running;
  const sound = new SoundProbe(signal);
  start.hidden = startInVr.hidden = true;
  if (element("with-microphone", HTMLInputElement).checked) {
    setText(prompt, "Answer the browser's question about the microphone.");
    await sound.listen();
  }
  const { runCheck } = await import("./run.ts");
  const finish = (): void => {
    showReport([...probes, sound]);
    running.abort();
  };
  document.body.classList.add("running");
  const probes = runCheck({
    graphics,
    signalling: signallingAddress(),
    sound,
    prompt: (text) => setText(prompt, text),
    finish,
    signal,
  });
  finishNow.hidden = false;
  finishNow.onclick = finish;
  if (!inVr) return;
  // A slow answer about the microphone uses up the press, and then the button is needed again.
  const enter = async (): Promise<void> => {
    try {
      await graphics.stage.element.enterVR();
      startInVr.hidden = true;
    } catch {
      startInVr.hidden = signal.aborted;
    }
  };
  startInVr.onclick = enter;
  await enter();
}

byId("copy").onclick = async () => {
  report.select();
  await navigator.clipboard?.writeText(report.value);
  setText(prompt, navigator.clipboard ? "The report is copied." : "Copy the selected report by hand.");
};

async function prepare(): Promise<void> {
  hasHeadset = (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ?? false;
  const graphics = await (await import("../graphics.ts")).openGraphics();
  start.onclick = () => check(graphics, false).catch(giveUp);
  startInVr.onclick = () => check(graphics, true).catch(giveUp);
  start.disabled = false;
  startInVr.hidden = !hasHeadset;
  setText(prompt, "");
}

/** A device on which Joinery cannot start is the one that most needs a report. */
function giveUp(error: unknown): void {
  errors.add(String(error));
  showReport([]);
}

prepare().catch(giveUp);
