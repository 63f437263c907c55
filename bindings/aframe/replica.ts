import type { Vec3 } from "../../peer/math.ts";
import type { Entity, Room } from "../../peer/types.ts";
import type { AEntity } from "./page.ts";
import { PoseSync } from "./pose-sync.ts";
import { PropertySync } from "./property-sync.ts";
import { schemas } from "./schemas.ts";
import type { Xyz } from "./types.ts";

/** The attributes of `networked`. */
export interface NetworkedData {
  template: string;
  attachTemplateToLocal: boolean;
  persistent: boolean;
  networkId: string;
  owner: string;
  creator: string;
}

/** networked-aframe's name for the owner and creator of what belongs to the page, and to nobody in the room. */
export const SCENE = "scene";

/** One element, and the entity of the room that it shows. */
export class Replica {
  /** Undefined while there is no connection. */
  entity: Entity | undefined;
  readonly #properties: PropertySync;
  readonly #pose: PoseSync;
  #clientId = "";
  #stops: (() => void)[] = [];
  /** Before there is an entity: this page will own it. */
  #wantsOwnership: boolean;
  readonly #isOfScene: boolean;

  /** `isRemote` if the bindings made the element for an entity, and not the page. */
  constructor(
    readonly el: AEntity,
    readonly data: NetworkedData,
    readonly isRemote: boolean,
  ) {
    this.#properties = new PropertySync(el, schemas.getComponents(data.template));
    this.#pose = new PoseSync(el.object3D, this.#properties.pose);
    this.#isOfScene = data.owner === SCENE;
    this.#wantsOwnership = !isRemote && !this.#isOfScene;
  }

  /** It has one entity for all pages that name it, and that entity lasts. */
  get isDeclared(): boolean {
    return this.data.persistent || this.#isOfScene;
  }

  isMine(): boolean {
    return this.entity ? this.entity.owner === this.#clientId : this.#wantsOwnership;
  }

  takeOwnership(): boolean {
    const { entity } = this;
    if (!entity) this.#wantsOwnership = true;
    if (!entity || entity.claim().ok) return true;
    // Pages change the element without asking whether this worked, and would then differ from everyone else's.
    queueMicrotask(() => this.#properties.applyAll(entity));
    return false;
  }

  /** Makes the entity for an element of this page's. Throws if the core refuses it. */
  publish(room: Room, parent: Entity | undefined): void {
    const { networkId, template } = this.data;
    const grips = this.el.components["networked-grabbable"]?.data.grips.map(({ x, y, z }: Xyz): Vec3 => [x, y, z]);
    const init = { parent, grips, pose: structuredClone(this.#pose.read()) };
    if (!this.isDeclared || parent?.transient) {
      const props = { ...this.#properties.values(), networkId, template };
      this.bind(room, room.spawn({ ...init, props, transient: true }));
      return;
    }
    const entity = room.declare(networkId, { ...init, props: this.#properties.values() });
    if (this.#wantsOwnership && entity.owner === undefined && entity.claim().ok) {
      // Another page may declare this id too, with other initial values. These are changes, and so they win.
      this.#pose.send(entity);
      for (const [key, value] of Object.entries(this.#properties.values())) entity.set(key, value);
      if (!this.#isOfScene)
        for (const [key, value] of Object.entries({ creator: room.id, template })) entity.set(key, value);
    }
    this.bind(room, entity);
  }

  bind(room: Room, entity: Entity): void {
    this.entity = entity;
    this.#clientId = room.id;
    this.#stops = [
      entity.on("change", (key) => {
        if (key === "creator") this.#describe(entity);
        // The owner's element is the truth, and the next check writes it back.
        if (!this.isMine()) this.#properties.apply(entity, key);
      }),
      entity.on("owner", () => this.#onOwner(entity)),
    ];
    this.#describe(entity);
    this.show();
  }

  unbind(): void {
    for (const stop of this.#stops.splice(0)) stop();
    this.entity = undefined;
    this.#wantsOwnership = !this.isRemote && !this.#isOfScene;
  }

  /** Sets all that is shared from the entity. */
  show(): void {
    if (!this.entity) return;
    this.#pose.show(this.entity);
    if (this.isRemote || this.isDeclared) this.#properties.applyAll(this.entity);
  }

  /** `isCheckDue` at `NAF.options.updateRate`. */
  tick(isCheckDue: boolean): void {
    if (!this.entity) return;
    const isMine = this.isMine();
    this.#pose.tick(this.entity, isMine);
    if (isMine) this.#properties.send(this.entity, isCheckDue ? "changed" : "transforms");
  }

  /** Pages read these from the component's data. */
  #describe(entity: Entity): void {
    const creator = entity.creator ?? entity.get("creator");
    this.data.owner = entity.owner ?? SCENE;
    this.data.creator = typeof creator === "string" ? creator : SCENE;
    this.el.setAttribute("networked", { ...this.data });
  }

  #onOwner(entity: Entity): void {
    const { el } = this;
    const oldOwner = this.data.owner;
    this.#describe(entity);
    const newOwner = this.data.owner;
    if (newOwner === oldOwner) return;
    if (newOwner === this.#clientId) {
      this.#properties.send(entity, "all");
      el.emit("ownership-gained", { el, oldOwner });
    } else if (oldOwner === this.#clientId) {
      this.#properties.applyAll(entity);
      el.emit("ownership-lost", { el, newOwner });
    }
    el.emit("ownership-changed", { el, oldOwner, newOwner });
  }
}
