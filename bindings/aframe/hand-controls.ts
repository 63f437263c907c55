import { HANDS } from "../../peer/types.ts";
import { disposeHand, drawController, drawHand, gestureOf, type HandModel, loadHand } from "./hand-model.ts";
import { warnOnce } from "./page.ts";
import { replicas } from "./replicas.ts";
import { addBuiltInTemplate } from "./schemas.ts";

const NAME = "networked-hand-controls";

/** A-Frame's own, which move the entity and emit the buttons' events. Their models would come from its CDN. */
const CONTROLS = ["meta-touch", "vive", "pico", "windows-motion", "hp-mixed-reality", "magicleap", "valve-index"];

/** A hand that follows a controller, and whose gesture others see. */
export function registerHandControls(): void {
  for (const hand of HANDS) {
    const html = `<a-entity ${NAME}="hand: ${hand}"></a-entity>`;
    addBuiltInTemplate(`#${hand}-hand-default-template`, html, ["position", "rotation", NAME]);
  }

  AFRAME.registerComponent(NAME, {
    schema: {
      color: { type: "color", default: "white" },
      hand: { default: "left", oneOf: [...HANDS] },
      handModelStyle: { default: "highPoly", oneOf: ["highPoly", "lowPoly", "toon", "controller"] },
      customHandModelURL: { default: "" },
      // These two are set from the controller, and are attributes so that they are shared.
      gesture: { default: "Open" },
      visible: { default: false },
    },
    model: undefined as HandModel | undefined,
    /** What the model was last made from. */
    look: "",
    isLocal: false,
    init() {
      const networked = this.el.closest("[networked]");
      this.isLocal = !(networked && replicas.byElement.get(networked)?.isRemote);
    },
    update() {
      const { hand, color, handModelStyle, customHandModelURL: url } = this.data;
      const look = JSON.stringify([hand, color, handModelStyle, url]);
      if (look === this.look) return;
      this.look = look;
      if (this.isLocal) this.followController();
      this.use(handModelStyle === "controller" ? drawController(color) : drawHand(hand, color));
      if (!url) return;
      loadHand(url, hand, color).then(
        (model) => (look === this.look ? this.use(model) : disposeHand(model)),
        (error) => warnOnce(`the hand model ${url} could not be loaded: ${error}`),
      );
    },
    followController() {
      const { hand } = this.data;
      const known = CONTROLS.map((maker) => `${maker}-controls`).filter((name) => name in AFRAME.components);
      for (const name of known) this.el.setAttribute(name, { hand, model: false });
      this.el.setAttribute("generic-tracked-controller-controls", { hand, defaultModel: false });
    },
    use(model: HandModel | undefined) {
      if (this.model) {
        this.el.removeObject3D("mesh");
        disposeHand(this.model);
      }
      this.model = model;
      if (!model) return;
      model.object.visible = this.data.visible;
      this.el.setObject3D("mesh", model.object);
    },
    tick(_timeMs: number, elapsedMs: number) {
      const tracked = this.el.components["tracked-controls"];
      if (this.isLocal && tracked) {
        const gamepad: Gamepad | undefined = tracked.controller?.gamepad;
        const [visible, gesture] = [Boolean(gamepad), gamepad ? gestureOf(gamepad.buttons) : "Open"];
        if (visible !== this.data.visible || gesture !== this.data.gesture)
          this.el.setAttribute(NAME, { visible, gesture });
      }
      if (!this.model) return;
      this.model.object.visible = this.data.visible;
      this.model.animate(this.data.gesture, elapsedMs);
    },
    remove() {
      this.look = "";
      this.use(undefined);
    },
  });
}
