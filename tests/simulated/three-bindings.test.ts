import { Group, Object3D, PerspectiveCamera, Quaternion, Scene, Vector3 } from "three";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { bindRoom } from "../../bindings/three/index.ts";
import { simulateRoom } from "../../testing.ts";

// Objects and avatars, with no renderer. Input is tested in browsers, in tests/real/sofa-three.test.ts.

beforeEach(() => void vi.stubGlobal("document", Object.assign(new EventTarget(), { hidden: false })));
afterEach(() => void vi.unstubAllGlobals());

const at = (...position) => ({ position, orientation: [0, 0, 0, 1] });
const near = (...position) => position.map((each) => expect.closeTo(each, 2));
const whereIs = (object) => object.getWorldPosition(new Vector3()).toArray();

function pageOf(room, options = {}) {
  const space = () => new Group();
  const xr = Object.assign(new Group(), {
    getController: space,
    getControllerGrip: space,
    getHand: space,
    getSession() {},
  });
  const [scene, camera] = [new Scene(), new PerspectiveCamera()];
  const binding = bindRoom(room, { scene, camera, renderer: { xr, domElement: new EventTarget() }, ...options });
  room.on("frame", binding.update);
  return { room, scene, camera, binding };
}

async function twoPages(options) {
  const network = await simulateRoom({ network: "transatlantic" });
  const [ada, ben] = ["Ada", "Ben"].map((name) => pageOf(network.join({ name }), options));
  network.advance(2_000);
  return { network, ada, ben };
}

test("an owner's object moves its entity, and anyone else's is put back", async () => {
  const { network, ada, ben } = await twoPages();
  const [mine, theirs] = [ada, ben].map(({ room, binding }) =>
    binding.bind(room.declare("crate", { pose: at(1, 0, 0) }), new Object3D()),
  );
  ada.room.entity("crate").claim();
  mine.position.set(2, 1, 0);
  theirs.position.set(9, 9, 9);
  network.advance(3_000);
  expect([whereIs(mine), whereIs(theirs)]).toEqual([near(2, 1, 0), near(2, 1, 0)]);
  expect(ada.room.digest()).toBe(ben.room.digest());
});

test("an object is at its entity's pose in the world, under any parents, in the same frame", async () => {
  const { network, ada } = await twoPages();
  const table = ada.room.spawn({ pose: at(1, 0, 0) });
  const cup = ada.room.spawn({ parent: table, pose: at(0, 1, -1) });
  const [stage, tableObject, cupObject] = [new Group(), new Object3D(), new Object3D()];
  stage.rotateY(1).translateX(3).scale.setScalar(2);
  ada.scene.add(stage.add(tableObject.add(cupObject)));
  ada.binding.bind(cup, cupObject);
  ada.binding.bind(table, tableObject);
  const turned = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Math.PI / 2);
  table.move({ position: [2, 0, 0], orientation: turned.toArray() });
  ada.binding.update();
  expect(whereIs(cupObject)).toEqual(near(1, 1, 0));
  expect(cupObject.getWorldQuaternion(new Quaternion()).angleTo(turned)).toBeCloseTo(0, 2);

  cupObject.position.set(0, 0, -1);
  network.advance(2_000);
  expect(cup.readLocalPose().position).toEqual(near(0, 0, -2));
});

test("what others spawn gets an object, which goes when it is despawned", async () => {
  const createObject = (entity) => Object.assign(new Object3D(), { name: entity.get("shape") });
  const { network, ada, ben } = await twoPages({ createObject });
  const ball = ada.room.spawn({ pose: at(0, 2, 0), props: { shape: "ball" } });
  ada.binding.bind(ball, new Object3D());
  network.until(() => ben.scene.getObjectByName("ball"));
  expect(whereIs(ben.scene.getObjectByName("ball"))).toEqual(near(0, 2, 0));
  expect(ada.scene.getObjectByName("ball")).toBeUndefined();
  ball.despawn();
  network.until(() => !ben.scene.getObjectByName("ball"));
});

test("an avatar follows the other's camera, hides hands that are not tracked, and goes with them", async () => {
  const { network, ada, ben } = await twoPages();
  new Group().translateX(4).add(ada.camera.translateY(1.6));
  network.advance(2_000);
  const [head, left, right] = ben.scene.children;
  expect([whereIs(head), head.visible, left.visible, right.visible]).toEqual([near(4, 1.6, 0), true, false, false]);
  ada.room.leave();
  expect(ada.scene.children).toEqual([]);
  network.until(() => ben.scene.children.length === 0);
});

test("bad arguments are named", async () => {
  const { ada } = await twoPages();
  expect(() => bindRoom(Promise.resolve(ada.room), {})).toThrow("await joinRoom");
  expect(() => bindRoom(ada.room, { scene: ada.scene })).toThrow("scene, camera, renderer");
  expect(() => ada.binding.bind(new Object3D(), ada.room.declare("a"))).toThrow("an entity first");
  expect(() => ada.binding.bind(ada.room.declare("a"), {})).toThrow("not an Object3D");
});
