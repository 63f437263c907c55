/**
 * Runs in a page whose room has a prop with a model. Draws that prop, and then `reference` as three.js's own loader
 * reads it, in the same box and light. Gives the share of their pixels that differ plainly, and both pictures.
 */
export async function compareWithLoader({ prop, reference }) {
  const { stage, peer } = window.joinery;
  const { renderer, object3D: world } = stage.element;
  const { Box3, GLTFLoader, Group, PerspectiveCamera, Vector3 } = window.AFRAME.THREE;
  const { pose, size } = peer.scene.props[prop];
  const { scene: loaded } = await new GLTFLoader().parseAsync(
    Uint8Array.from(atob(reference), (letter) => letter.charCodeAt(0)).buffer,
    "",
  );
  const bounds = new Box3().setFromObject(loaded, true);
  loaded.position.sub(bounds.getCenter(new Vector3()));
  const fitted = new Group().add(loaded);
  fitted.scale.fromArray(size).divide(bounds.getSize(new Vector3()));
  fitted.position.fromArray(pose.position);
  const camera = new PerspectiveCamera(30, 1, 0.1, 4 * Math.max(...size));
  camera.position
    .set(0.7, 0.8, 2.2)
    .multiplyScalar(Math.max(...size))
    .add(fitted.position);
  camera.lookAt(fitted.position);

  const [OURS, THEIRS, SIDE] = [5, 6, 200];
  fitted.traverse((each) => each.layers.set(THEIRS));
  world.add(fitted).traverse((each) => {
    if (each.isLight) each.layers.enableAll();
    if (each.geometry?.name === "model") each.layers.enable(OURS);
  });
  const wasVisible = world.visible;
  const [ours, theirs] = [OURS, THEIRS].map((layer) => {
    const pen = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE }).getContext("2d");
    camera.layers.set(layer);
    Object.assign(world, { visible: true }).traverse(
      (each) => each.isLight && Object.assign(each, { castShadow: false }),
    );
    renderer.setSize(SIDE, SIDE, false);
    renderer.render(world, camera);
    pen.drawImage(renderer.domElement, 0, 0, SIDE, SIDE);
    return { pixels: pen.getImageData(0, 0, SIDE, SIDE).data, picture: pen.canvas.toDataURL() };
  });
  world.remove(fitted).visible = wasVisible;
  const apart = (a, at, b, from) =>
    Math.max(...[0, 1, 2].map((channel) => Math.abs(a[at + channel] - b[from + channel])));
  let [covered, differing] = [0, 0];
  for (let at = 0; at < ours.pixels.length; at += 4) {
    if (apart(theirs.pixels, at, theirs.pixels, 0) > 8) covered++;
    if (apart(ours.pixels, at, theirs.pixels, at) > 32) differing++;
  }
  return { differing: differing / covered, pictures: [ours.picture, theirs.picture] };
}
