import type { JoinOptions } from "../../core.ts";
import type { Room } from "../../peer/types.ts";

// Only the DOM's types appear here, so that a project needs no types for A-Frame to use these.

/** A component of a template's root, by name, or one that is described in full. */
export type SchemaComponent =
  | string
  | {
      component: string;
      /** Finds a child of the root. */
      selector?: string;
      /** Shares only this property of the component. */
      property?: string;
      /** Makes a function that says whether a value has changed enough to be sent. */
      requiresNetworkUpdate?: () => (value: never) => boolean;
    };

export interface Schema {
  /** The selector, spelled as in `networked`. */
  template: string;
  components: SchemaComponent[];
}

export interface Xyz {
  x: number;
  y: number;
  z: number;
}

export type DataListener = (senderId: string, dataType: string, data: unknown) => void;

export interface NafAdapter {
  enableMicrophone(isEnabled: boolean): void;
  /** Resolves once there is a voice line to that client. */
  getMediaStream(clientId: string, type?: string): Promise<MediaStream>;
  getServerTime(): number;
  /** These three only warn. */
  enableCamera(isEnabled: boolean): void;
  addLocalMediaStream(stream: MediaStream, name: string): void;
  removeLocalMediaStream(name: string): void;
}

export interface NafConnection {
  readonly adapter: NafAdapter;
  /** The core's room, for all that networked-aframe has no name for. */
  readonly room: Room | undefined;
  isConnected(): boolean;
  /** By client id. */
  getConnectedClients(): Record<string, { roomJoinTime: number }>;
  /** The room clock. */
  getServerTime(): number;
  subscribeToDataChannel(dataType: string, listener: DataListener): void;
  unsubscribeToDataChannel(dataType: string): void;
  broadcastData(dataType: string, data?: unknown): void;
  broadcastDataGuaranteed(dataType: string, data?: unknown): void;
  sendData(clientId: string, dataType: string, data?: unknown): void;
  sendDataGuaranteed(clientId: string, dataType: string, data?: unknown): void;
}

export interface NafOptions {
  /** How often a second components are checked for changes. Positions, rotations and scales go on every frame. */
  updateRate: number;
  /** Accepted and ignored: motion is always predicted. */
  useLerp: boolean;
  /** Replace it before the scene connects, to add options of the core or to supply a room of your own. */
  joinRoom(options: JoinOptions): Promise<Room>;
}

/** networked-aframe's global object. */
export interface Naf {
  /** These three are empty while there is no connection. */
  readonly clientId: string;
  readonly app: string;
  readonly room: string;
  readonly options: NafOptions;
  readonly connection: NafConnection;
  readonly schemas: {
    add(schema: Schema): void;
    hasTemplate(template: string): boolean;
    getComponents(template: string): SchemaComponent[];
    remove(template: string): void;
    clear(): void;
  };
  readonly entities: {
    /** By network id. */
    readonly entities: Record<string, HTMLElement>;
    getEntity(networkId: string): HTMLElement | null;
    hasEntity(networkId: string): boolean;
  };
  /** Each call that takes an element acts on the nearest one, itself or above it, that has `networked`. */
  readonly utils: {
    getNetworkedEntity(el: Element): Promise<HTMLElement>;
    takeOwnership(el: Element): boolean;
    isMine(el: Element): boolean;
    getNetworkId(el: Element): string | null;
    getNetworkOwner(el: Element): string | null;
    getCreator(el: Element): string | null;
    createNetworkId(): string;
    almostEqualVec3(a: Xyz, b: Xyz, epsilon: number): boolean;
    vectorRequiresUpdate(epsilon: number): () => (value: Xyz) => boolean;
  };
  /** An adapter's script may still register itself. It is never used. */
  readonly adapters: { register(name: string, adapter: unknown): void };
}
