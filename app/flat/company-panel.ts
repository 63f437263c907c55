import type { Peer } from "../../assembly/api.ts";
import { isWriter } from "../../peer/access/policy.ts";
import { byId, element, make, setText } from "../dom.ts";
import { colourOf } from "../guide/colours.ts";
import { labelOf, type Person } from "../guide/company.ts";
import type { Messages } from "../guide/messages.ts";
import { adviceOnInvitation } from "../guide/network-advice.ts";
import type { Visit } from "../lobby/visit.ts";
import type { Menu } from "../menu/menu.ts";
import type { Settings } from "../menu/settings.ts";
import type { SessionEvents } from "../session-events.ts";
import type { Voices } from "../sound/voices.ts";
import { download } from "../storage/files.ts";

function rowOf(person: Person, isSpeaking: boolean): HTMLElement {
  const who = make("span", { className: "who", textContent: labelOf(person) });
  if (person.colour !== undefined) who.style.background = colourOf(person);
  if (isSpeaking) who.append(make("span", { className: "speaking", role: "img", ariaLabel: "speaking" }));
  const row = make("li");
  row.append(who);
  if (!person.reach) return row;
  const reach = make("span", { className: "reach", textContent: person.reach });
  reach.dataset.reach = person.reach;
  row.append(" ", reach);
  return row;
}

export interface CompanyPanelContext {
  peer: Peer;
  visit: Visit;
  invitation: string;
  messages: Messages;
  voices: Voices;
  helpers: { add(): void; lesson: unknown };
  menu: Menu;
  settings: Settings;
  events: SessionEvents;
  signal: AbortSignal;
}

function offerSharing(context: CompanyPanelContext): void {
  const { peer, visit, messages, events, signal } = context;
  const field = element("invitation", HTMLInputElement);
  const caveat = adviceOnInvitation(context.invitation);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(context.invitation);
      messages.say(caveat ? "copied, but it works on this machine alone" : "invitation copied", "news");
    } catch {
      field.focus();
      messages.say("copy the selected link by hand");
    }
  };
  setText(byId("room-code"), visit.code);
  setText(byId("invitation-caveat"), caveat ?? "");
  field.value = context.invitation;
  // Someone who typed the code learns the host's key later.
  events.on("company", () => {
    if (field.value !== context.invitation && !signal.aborted) field.value = context.invitation;
  });
  field.addEventListener("focus", () => field.select(), { signal });
  byId("copy").addEventListener("click", copy, { signal });
  byId("save").addEventListener("click", () => peer.scene && download(peer.save(), `${peer.scene.name}.joinery`), {
    signal,
  });
  signal.addEventListener("abort", () => {
    setText(byId("room-code"), "");
    setText(byId("invitation-caveat"), "");
    field.value = "";
  });
}

function offerFolding({ settings, signal }: Pick<CompanyPanelContext, "settings" | "signal">): void {
  const button = byId("fold");
  const show = (): void => {
    const { foldsRoomPanel } = settings.values;
    byId("company").classList.toggle("folded", foldsRoomPanel);
    button.ariaExpanded = String(!foldsRoomPanel);
    setText(button, foldsRoomPanel ? "Show the room's panel" : "Fold away");
  };
  const toggle = (): void => {
    settings.set({ foldsRoomPanel: !settings.values.foldsRoomPanel });
    show();
  };
  button.addEventListener("click", toggle, { signal });
  show();
}

/** The invitation, who is here, and what is wrong. Whatever people typed goes in as text, never as markup. */
export function startCompanyPanel(context: CompanyPanelContext): void {
  const { peer, voices, helpers, menu, events, signal } = context;
  const [save, addHelper] = [element("save", HTMLButtonElement), byId("add-helper")];
  let shown = { people: "", warnings: "" };
  offerSharing(context);
  offerFolding(context);
  const bringHelper = (): void => {
    addHelper.hidden = true;
    helpers.add();
  };
  addHelper.addEventListener("click", bringHelper, { signal });

  events.on("company", ({ people, warnings, recording, waiting }) => {
    setText(byId("recording"), recording ?? "");
    byId("waiting").hidden = !waiting;
    setText(byId("waiting"), waiting ?? "");
    save.disabled = !peer.scene;
    const { done, total } = peer.view().progress;
    // With no plan, a tool means free building.
    const hasWork = total > 0 ? done < total : Boolean(peer.scene?.tools.length);
    const isAlone = people.filter(({ role }) => role !== "keeper").length === 1;
    // The menu's first page has a button of its own.
    // A lesson offers its helpers in the menu, where asking one counts as a hint.
    const isOffered = hasWork && !helpers.lesson;
    addHelper.hidden = !isAlone || !isOffered || !isWriter(peer.access.role) || menu.page === "Room";
    const wanted = { people: JSON.stringify([people, [...voices.speaking]]), warnings: JSON.stringify(warnings) };
    if (wanted.people !== shown.people) {
      byId("people").replaceChildren(...people.map((one) => rowOf(one, voices.speaking.has(one.id))));
    }
    if (wanted.warnings !== shown.warnings) {
      byId("warnings").replaceChildren(
        ...warnings.map(({ text, urgent }) => make("p", { textContent: text, className: urgent ? "urgent" : "" })),
      );
    }
    shown = wanted;
  });
  signal.addEventListener("abort", () => {
    for (const id of ["people", "warnings", "recording"]) byId(id).replaceChildren();
    save.disabled = true;
    addHelper.hidden = true;
  });
}
