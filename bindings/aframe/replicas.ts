import type { Scene } from "aframe";
import type { Entity, Room } from "../../peer/types.ts";
import { connection, options } from "./connection.ts";
import { type AEntity, warnOfError, warnOnce, whenLoaded } from "./page.ts";
import { type NetworkedData, Replica, SCENE } from "./replica.ts";
import { instantiate } from "./schemas.ts";
import { Succession } from "./succession.ts";

/** Every networked element: gives the page's own an entity each, and makes an element for each of the others'. */
class Replicas {
  scene: Scene | undefined;
  readonly byElement = new Map<Element, Replica>();
  /** The page's own, loaded and waiting for a connection or for their parent's entity. */
  readonly #unpublished = new Set<Replica>();
  /** Entities that have no element yet. A child waits here for its parent's. */
  readonly #unshown = new Set<Entity>();
  #succession: Succession | undefined;
  #stops: (() => void)[] = [];
  #checkedAtMs = Number.NEGATIVE_INFINITY;
  #isSettleQueued = false;

  constructor() {
    connection.events.on("open", (room) => this.#open(room));
    connection.events.on("close", () => this.#close());
  }

  /** Takes an element of the page's, which is shared once `loaded` resolves. */
  add(replica: Replica, loaded: Promise<unknown>): void {
    // networked-aframe leaves it to the page to make each persistent element, so the page's replaces any made here.
    const twin = this.#declaredAs(replica.data.networkId);
    if (twin && replica.isDeclared) this.#discard(twin);
    this.byElement.set(replica.el, replica);
    void loaded.then(() => {
      if (this.byElement.get(replica.el) !== replica) return;
      this.#unpublished.add(replica);
      this.#settle();
    });
  }

  /** The page has removed the element, or its `networked`. Only its creator or its owner removes it for everyone. */
  remove(replica: Replica): void {
    if (this.byElement.get(replica.el) !== replica) return;
    const { entity } = replica;
    const mayDespawn = replica.isMine() || replica.data.creator === connection.room?.id;
    this.#forget(replica);
    if (mayDespawn) entity?.despawn();
  }

  /** The page has moved the element to another parent. */
  reparent(replica: Replica): void {
    const verdict = replica.isMine() ? replica.entity?.setParent(this.#parentOf(replica)?.entity) : undefined;
    if (verdict?.ok === false) warnOnce(`an entity's new parent is not being shared: ${verdict.reason}.`);
  }

  tick(timeMs: number): void {
    const isCheckDue = timeMs - this.#checkedAtMs >= 1000 / options.updateRate;
    if (isCheckDue) this.#checkedAtMs = timeMs;
    for (const replica of this.byElement.values()) {
      if (isCheckDue && replica.entity) this.#succession?.check(replica.entity);
      try {
        replica.tick(isCheckDue);
      } catch (error) {
        // One exception in a frame would stop the page's drawing for good.
        warnOfError(`the entity ${replica.data.networkId} is not being shared`, error);
      }
    }
  }

  #open(room: Room): void {
    this.#succession = new Succession(room);
    const notice = (entity: Entity): void => {
      this.#unshown.add(entity);
      // A declared entity's template may come after it.
      if (!entity.transient) entity.on("change", (key) => key === "template" && this.#settleSoon());
      this.#settleSoon();
    };
    this.#stops = [
      room.on("spawn", notice),
      room.on("despawn", (entity) => {
        this.#unshown.delete(entity);
        const replica = this.#showing(entity);
        if (replica) this.#discard(replica);
      }),
    ];
    for (const entity of room.entities()) notice(entity);
    this.#settle();
  }

  #close(): void {
    for (const stop of this.#stops.splice(0)) stop();
    this.#unshown.clear();
    for (const replica of [...this.byElement.values()]) {
      if (replica.isRemote) this.#discard(replica);
      else if (replica.entity) this.#unpublished.add(replica);
      replica.unbind();
    }
  }

  /** "spawn" fires inside `room.spawn` too, before the page's element has been bound to the entity. */
  #settleSoon(): void {
    if (this.#isSettleQueued) return;
    this.#isSettleQueued = true;
    queueMicrotask(() => {
      this.#isSettleQueued = false;
      this.#settle();
    });
  }

  /** Parents come before their children, so it goes round until nothing more can be done. */
  #settle(): void {
    for (let before = -1; before !== this.#unpublished.size + this.#unshown.size; ) {
      const room = connection.room;
      if (!room) return;
      before = this.#unpublished.size + this.#unshown.size;
      for (const replica of this.#unpublished) this.#publish(room, replica);
      for (const entity of this.#unshown) this.#show(room, entity);
    }
  }

  #publish(room: Room, replica: Replica): void {
    const parent = this.#parentOf(replica);
    const isParentWaiting = parent ? !parent.entity : replica.el.parentElement?.hasAttribute("networked");
    if (isParentWaiting) return;
    this.#unpublished.delete(replica);
    try {
      replica.publish(room, parent?.entity);
    } catch (error) {
      warnOfError(`the entity ${replica.data.networkId} is not being shared`, error);
    }
    // It was declared, and has been removed for good.
    if (replica.entity && !room.entity(replica.entity.id)) this.#discard(replica);
  }

  #show(room: Room, entity: Entity): void {
    const template = entity.get("template");
    if (typeof template !== "string") return;
    if (this.#declaredAs(entity.id) || this.#showing(entity)) return void this.#unshown.delete(entity);
    const parent = entity.parent ? this.#showing(entity.parent)?.el : this.scene;
    if (!parent) return;
    this.#unshown.delete(entity);
    const el = instantiate(template) as AEntity | undefined;
    if (!el?.object3D) return;
    const networkId = String(entity.get("networkId") ?? entity.id);
    const persistent = !entity.transient;
    const data: NetworkedData = {
      template,
      networkId,
      persistent,
      attachTemplateToLocal: false,
      owner: "",
      creator: SCENE,
    };
    const replica = new Replica(el, data, true);
    this.byElement.set(el, replica);
    el.id = `naf-${networkId}`;
    // Components start with the shared values. Those that set their own as they start are then overruled.
    replica.bind(room, entity);
    void whenLoaded(el).then(() => replica.show());
    entity.on("parent", () => this.#remake(replica));
    parent.append(el);
  }

  /** A-Frame's components do not survive a move to another parent. */
  #remake({ el }: Replica): void {
    for (const replica of [...this.byElement.values()]) {
      if (!replica.isRemote || !replica.entity || !el.contains(replica.el)) continue;
      this.#unshown.add(replica.entity);
      this.#forget(replica);
    }
    el.parentNode?.removeChild(el);
    this.#settleSoon();
  }

  #discard(replica: Replica): void {
    this.#forget(replica);
    replica.el.parentNode?.removeChild(replica.el);
  }

  #forget(replica: Replica): void {
    this.byElement.delete(replica.el);
    this.#unpublished.delete(replica);
    replica.unbind();
  }

  #parentOf({ el }: Replica): Replica | undefined {
    return el.parentElement ? this.byElement.get(el.parentElement) : undefined;
  }

  #declaredAs(networkId: string): Replica | undefined {
    return this.#find(({ isDeclared, data }) => isDeclared && data.networkId === networkId);
  }

  #showing(entity: Entity): Replica | undefined {
    return this.#find((replica) => replica.entity?.id === entity.id);
  }

  #find(matches: (replica: Replica) => boolean): Replica | undefined {
    for (const replica of this.byElement.values()) if (matches(replica)) return replica;
    return undefined;
  }
}

export const replicas = new Replicas();
