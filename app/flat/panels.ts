import { element, make, part, setText } from "../dom.ts";
import { type Company, labelOf, type Person } from "../guide/company.ts";
import { countOf, type Status } from "../guide/status.ts";
import { DESKTOP_CONTROLS } from "../input/desktop/controls.ts";
import type { Aim } from "../input/desktop/desktop.ts";
import { colourOf } from "../room/colours.ts";

function rowOf(person: Person, everyone: Person[]): HTMLElement {
  const drawn = everyone.filter(({ role }) => role !== "keeper" && role !== "unseen");
  const who = make("span", { className: "who", textContent: labelOf(person) });
  if (drawn.includes(person)) who.style.background = colourOf(person.id, drawn);
  const row = make("li");
  row.append(who);
  if (!person.reach) return row;
  const reach = make("span", { className: "reach", textContent: person.reach });
  reach.dataset.reach = person.reach;
  row.append(" ", reach);
  return row;
}

/** The flat panels over the garden. Whatever people typed goes in as text, never as markup. */
export class Panels {
  #shown = "";
  #shownPeople = "";
  #shownWarnings = "";

  /** The panels are emptied, and stop listening, on `signal`. */
  constructor(
    code: string,
    invitation: string,
    private readonly signal: AbortSignal,
    actions: { copied(copied: boolean): void; save(): void },
  ) {
    part("room-code").textContent = code;
    part("controls").replaceChildren(
      ...DESKTOP_CONTROLS.flatMap(([control, action]) => [
        make("dt", { textContent: control }),
        make("dd", { textContent: action }),
      ]),
    );
    const field = element("invitation", HTMLInputElement);
    const copy = async (): Promise<void> => {
      try {
        await navigator.clipboard.writeText(invitation);
        actions.copied(true);
      } catch {
        field.focus();
        actions.copied(false);
      }
    };
    field.value = invitation;
    field.addEventListener("focus", () => field.select(), { signal });
    part("copy").addEventListener("click", copy, { signal });
    part("save").addEventListener("click", actions.save, { signal });
    signal.addEventListener("abort", () => {
      for (const id of ["task", "aim", "crosshair", "enter-vr"]) part(id).hidden = true;
      for (const id of ["room-code", "people", "warnings", "message", "left-hand", "right-hand"]) setText(part(id), "");
      element("save", HTMLButtonElement).disabled = true;
      field.value = "";
    });
  }

  showCompany({ people, warnings, waiting }: Company): void {
    part("waiting").hidden = !waiting;
    setText(part("waiting"), waiting ?? "");
    const [wantedPeople, wantedWarnings] = [JSON.stringify(people), JSON.stringify(warnings)];
    if (wantedPeople !== this.#shownPeople) part("people").replaceChildren(...people.map((one) => rowOf(one, people)));
    if (wantedWarnings !== this.#shownWarnings) {
      part("warnings").replaceChildren(
        ...warnings.map(({ text, urgent }) => make("p", { textContent: text, className: urgent ? "urgent" : "" })),
      );
    }
    this.#shownPeople = wantedPeople;
    this.#shownWarnings = wantedWarnings;
  }

  offerHeadset(enter: () => void): void {
    part("enter-vr").hidden = this.signal.aborted;
    part("enter-vr").addEventListener("click", enter, { signal: this.signal });
  }

  show(status: Status): void {
    const wanted = JSON.stringify(status);
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    const { title, step, progress, message, hands } = status;
    part("task").hidden = false;
    part("waiting").hidden = true;
    element("save", HTMLButtonElement).disabled = false;
    setText(part("title"), title);
    setText(part("step"), step);
    setText(part("count"), countOf(progress));
    Object.assign(element("progress", HTMLProgressElement), {
      max: progress.total || 1,
      value: progress.done,
      hidden: progress.total === 0,
    });
    setText(part("message"), message?.text ?? "");
    part("message").className = message?.tone ?? "";
    const holding = (side: string, thing: string | undefined, key: string): string =>
      thing ? `${side}: ${thing} (${thing === status.attachment ? "T changes, " : ""}${key} lets go)` : "";
    setText(part("left-hand"), holding("Left", hands.left, "Q"));
    setText(part("right-hand"), holding("Right", hands.right, "E"));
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
