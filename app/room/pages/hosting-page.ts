import { isHelper, secretKeyOf } from "../../../peer/access/access.ts";
import { KEY_EXTENSION, writeKeyFile } from "../../../peer/access/key-file.ts";
import { flat } from "../../../peer/math.ts";
import type { Access, Role, Snapshot, Verdict } from "../../../peer/types.ts";
import type { Person } from "../../guide/company.ts";
import { shownName } from "../../guide/situation.ts";
import type { Item, Section } from "../../menu/menu.ts";
import { download } from "../../storage/files.ts";
import type { RoomSession } from "../session.ts";

const ROLES: Record<Role, string> = { host: "Host", member: "Member", viewer: "Viewer" };
const REASONS: Record<Snapshot["reason"], string> = {
  work: "",
  asked: " (kept)",
  "going back": " (before going back)",
};
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
/** More are shown on request. */
const SNAPSHOTS_SHOWN = 6;
const KEY_SHOWN = 4;

const note = (text: string): Item => ({ type: "note", text });

function nameOf({ atMs, label, reason }: Snapshot): string {
  const isToday = new Date(atMs).toDateString() === new Date().toDateString();
  return `${(isToday ? TIME : DAY).format(atMs)}: ${label}${REASONS[reason]}`;
}

/** The People page's part in hosting: the door, roles, going back, and the person's key. */
export class HostingPage {
  readonly #access: Access;
  #showsAllSnapshots = false;

  constructor(private readonly context: Pick<RoomSession, "peer" | "visit" | "menu" | "messages">) {
    this.#access = context.peer.access;
  }

  /** Above all else on the page. */
  door(): Section[] {
    const { waiting } = this.#access;
    const items = waiting.flatMap(({ id, name }): Item[] => {
      const who = this.#withKey(id, name);
      return [
        note(`${who} is knocking.`),
        this.#button(`Let ${who} in`, () => this.#access.admit(id)),
        this.#button(`Let ${who} watch`, () => this.#access.setRole(id, "viewer")),
        this.#button(`Turn ${who} away`, () => this.#access.remove(id)),
      ];
    });
    return [...(items.length > 0 ? [{ heading: "At the door", items }] : []), ...this.#hostsTools()];
  }

  /** Beside how that person is heard. */
  itemsFor({ id, name }: Person): Item[] {
    const access = this.#access;
    const role = access.roleOf(id);
    if (!access.hostKey || !role || isHelper(access, id)) return [];
    if (access.keyOf(id) === access.keyOf(this.context.peer.id)) return [note("They have your key, so they are you.")];
    if (access.role !== "host") return access.isMuted(id) ? [note("A host has muted them.")] : [];
    const question = `Remove ${name}? They cannot come back unless a host lets them, and the room will be locked.`;
    const remove = (): void => this.#report(access.remove(id), `${name} has been removed, and the room is locked`);
    return [
      {
        type: "choice",
        label: `Role of ${name}`,
        options: Object.entries(ROLES).map(([value, label]) => ({ value, label })),
        value: role,
        set: (value) => this.#report(access.setRole(id, value as Role)),
      },
      {
        type: "toggle",
        label: `Mute ${name} for everyone`,
        on: access.isMuted(id),
        set: (on) => this.#report(access.mute(on, id)),
      },
      {
        type: "button",
        label: `Remove ${name}`,
        press: () => this.context.menu.confirm(question, "Yes, remove them", remove, "Cancel"),
      },
    ];
  }

  /** Below the people. */
  rest(): Section[] {
    const access = this.#access;
    const removed = access.removed.map(({ id, name }) =>
      this.#button(`Let ${this.#withKey(id, name)} back in`, () => access.admit(id)),
    );
    return [...(removed.length > 0 ? [{ heading: "Removed", items: removed }] : []), ...this.#goingBack(), this.#key()];
  }

  #hostsTools(): Section[] {
    const [access, { peer }] = [this.#access, this.context];
    if (access.role !== "host") return [];
    const gather = (): void =>
      this.#report(access.gather(flat(peer.body.head.position)), "everyone has been called to you");
    const items: Item[] = [
      { type: "toggle", label: "Lock the room", on: access.isLocked, set: (on) => this.#report(access.lock(on)) },
      { type: "toggle", label: "Mute everyone", on: access.mutesEveryone, set: (on) => this.#report(access.mute(on)) },
      { type: "button", label: "Gather everyone here", press: gather, closes: true },
    ];
    return [{ heading: "You are a host", items }];
  }

  #goingBack(): Section[] {
    const access = this.#access;
    if (access.role !== "host") return [];
    const all = [...access.snapshots].reverse();
    const shown = this.#showsAllSnapshots ? all : all.slice(0, SNAPSHOTS_SHOWN);
    const ask = (snapshot: Snapshot): void =>
      this.context.menu.confirm(
        `Take everyone back to ${nameOf(snapshot)}? The room as it is now is kept in this list, so you can undo that.`,
        "Yes, go back",
        () => this.#report(access.goBack(snapshot)),
        "Cancel",
      );
    const showAll = (): void => {
      this.#showsAllSnapshots = true;
    };
    const items: Item[] = [
      note("Earlier states are kept in this browser as work goes on. Choose one to return the room to it."),
      ...shown.map((snapshot): Item => ({ type: "button", label: nameOf(snapshot), press: () => ask(snapshot) })),
      ...(shown.length < all.length ? [{ type: "button", label: "Show older ones", press: showAll } as const] : []),
      this.#button("Keep the present state", () => access.takeSnapshot()),
    ];
    return [{ heading: "Going back", items }];
  }

  #key(): Section {
    const [access, { peer, visit }] = [this.#access, this.context];
    const file = (): Uint8Array =>
      new TextEncoder().encode(writeKeyFile({ key: secretKeyOf(access), name: visit.name }));
    const text =
      `Others know you by a key that this browser keeps, which starts ${access.keyOf(peer.id)?.slice(0, KEY_SHOWN)}. ` +
      "To be you on another device, save it and open it in the lobby there. Keep the file to yourself.";
    return {
      heading: "Your key",
      items: [
        ...(access.hostKey ? [] : [note("This room has no host, so it is open to everyone who has its code.")]),
        note(text),
        { type: "button", label: "Save my key", press: () => download(file(), `my-key${KEY_EXTENSION}`) },
      ],
    };
  }

  /** Anyone can knock under any name. */
  #withKey(id: string, name: string): string {
    return shownName({ name, tag: this.#access.keyOf(id)?.slice(0, KEY_SHOWN) });
  }

  #button(label: string, act: () => Verdict): Item {
    return { type: "button", label, press: () => this.#report(act()) };
  }

  #report(verdict: Verdict, news?: string): void {
    this.context.messages.report(verdict);
    if (verdict.ok && news) this.context.messages.say(news, "news");
  }
}
