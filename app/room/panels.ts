import type { TransportStatus } from "../../peer/transport/webrtc.ts";
import { element, make, setText } from "../dom.ts";
import type { Status } from "../guide/status.ts";
import { DESKTOP_CONTROLS } from "../input/controls.ts";
import type { Aim } from "../input/desktop/desktop.ts";
import { colourOf } from "./colours.ts";

const part = (id: string): HTMLElement => element(id, HTMLElement);

/** The flat panels over the garden. Whatever people typed goes in as text, never as markup. */
export class Panels {
  #shown = "";

  constructor(code: string, invitation: string, onCopied: (copied: boolean) => void) {
    part("room-code").textContent = code;
    part("controls").append(
      ...DESKTOP_CONTROLS.flatMap(([control, action]) => [
        make("dt", { textContent: control }),
        make("dd", { textContent: action }),
      ]),
    );
    const field = element("invitation", HTMLInputElement);
    field.value = invitation;
    field.addEventListener("focus", () => field.select());
    part("copy").addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(invitation);
        onCopied(true);
      } catch {
        field.focus();
        onCopied(false);
      }
    });
  }

  showWaiting(): void {
    setText(part("waiting"), "Waiting for someone who is in this room. If nobody comes, check the code.");
  }

  showConnection({ server }: TransportStatus): void {
    setText(
      part("connection"),
      server === "unreachable" ? "The server cannot be reached, so nobody new can join." : "",
    );
  }

  offerHeadset(enter: () => void): void {
    part("enter-vr").hidden = false;
    part("enter-vr").addEventListener("click", enter);
  }

  show(status: Status): void {
    const wanted = JSON.stringify(status);
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    const { title, step, progress, message, people, hands } = status;
    part("waiting").hidden = true;
    part("task").hidden = false;
    setText(part("title"), title);
    setText(part("step"), step);
    setText(part("count"), `${progress.done} of ${progress.total}`);
    Object.assign(element("progress", HTMLProgressElement), { max: progress.total, value: progress.done });
    setText(part("message"), message?.text ?? "");
    part("message").className = message?.tone ?? "";
    const holding = (side: string, thing: string | undefined, key: string): string =>
      thing ? `${side}: ${thing} (${thing === status.attachment ? "T changes, " : ""}${key} lets go)` : "";
    setText(part("left-hand"), holding("Left", hands.left, "Q"));
    setText(part("right-hand"), holding("Right", hands.right, "E"));
    part("people").replaceChildren(
      ...people.map(({ id, name }, index) => {
        const item = make("li", { textContent: index === 0 ? `${name} (you)` : name });
        item.style.background = colourOf(id, people);
        return item;
      }),
    );
  }

  showAim(aim: Aim | undefined): void {
    const label = part("aim");
    part("crosshair").hidden = !aim?.atCentre;
    part("stage").classList.toggle("aiming", Boolean(aim?.label));
    label.hidden = !aim?.label;
    if (!aim?.label) return;
    setText(label, aim.label);
    label.style.left = `${(1 + aim.pointer.x) * 50}%`;
    label.style.top = `${(1 - aim.pointer.y) * 50}%`;
  }
}
