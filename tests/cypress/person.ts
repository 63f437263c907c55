// The person at the page. These may read the page, but act only by mouse and keyboard.
import { clamp, toLocal, type Vec3 } from "../../peer/math.ts";
import type { Sight } from "../support/browser.ts";
import { must } from "../support/browser-driver.ts";

export type Seen = Pick<Sight, "me" | "view" | "digest">;
type SeenByFriend = Seen & { heard: string[] };

/** A guess at how far a drag turns the view. The person looks again after each. */
const PIXELS_PER_RADIAN = 240;
/** Near enough to the middle of the view to be clear of the panels. */
const AHEAD_RADIANS = 0.15;
const MOST_DRAGS = 20;

export const stayIn = (page: Window) => must(page.joinery, "room on the page");

export function seenBy(page: Window): Seen {
  const { peer } = stayIn(page);
  return { me: peer.id, view: peer.view(), digest: peer.digest() };
}

/** Waits until what the page sees passes the assertions. */
export const pageSees = (check: (seen: Seen) => void) => cy.window().should((page) => check(seenBy(page)));

/** Waits until what the Node peer sees passes the assertions, which may compare it with the page. */
export function friendSees(check: (seen: SeenByFriend, page: Window) => void): void {
  const lookUntil = (page: Window, deadline: number): void => {
    cy.task<SeenByFriend>("friend looks", null, { log: false }).then((seen) => {
      try {
        check(seen, page);
      } catch (error) {
        if (Date.now() > deadline) throw error;
        lookUntil(page, deadline);
      }
    });
  };
  cy.window().then((page) => lookUntil(page, Date.now() + Cypress.config("defaultCommandTimeout")));
}

export const tellBrowser = (command: string, params: object) =>
  cy.then(() => Cypress.automation("remote:debugger:protocol", { command, params }));

/** The browser's own setting for the site, as the padlock beside its address would change it. */
export function setMicrophone(setting: "prompt" | "denied"): void {
  tellBrowser("Browser.setPermission", { permission: { name: "microphone" }, setting });
}

const garden = () => cy.get("#stage canvas");

const afterAFrame = () =>
  cy.window().then(async (page) => {
    for (let frame = 0; frame < 2; frame++) await new Promise((resolve) => page.requestAnimationFrame(resolve));
  });

/** Drags the view round until the spot is near its middle, and clicks there once the page offers `label`. */
export function clickOn(label: string, spot: (seen: Seen, page: Window) => Vec3, dragsLeft = MOST_DRAGS): void {
  afterAFrame().then((page) => {
    const { camera, element } = stayIn(page).stage;
    const position = camera.getWorldPosition(camera.position.clone()).toArray();
    const orientation = camera.getWorldQuaternion(camera.quaternion.clone()).toArray();
    const [x, y, z] = toLocal({ position, orientation }, spot(seenBy(page), page));
    const [right, up] = [Math.atan2(x, -z), Math.atan2(y, Math.hypot(x, z))];
    const middle = { x: element.canvas.clientWidth / 2, y: element.canvas.clientHeight / 2 };

    if (Math.hypot(right, up) < AHEAD_RADIANS) {
      const focalLength = middle.y / Math.tan((camera.fov * Math.PI) / 360);
      const cursor = { x: middle.x + (x / -z) * focalLength, y: middle.y - (y / -z) * focalLength };
      garden().realMouseMove(cursor.x, cursor.y);
      // Cypress takes whatever lets clicks through for covered, and so for invisible.
      cy.contains("#aim:not([hidden])", label);
      garden().realClick(cursor);
      return;
    }
    expect(dragsLeft, `drags left to turn toward "${label}"`).to.be.above(0);
    const drag = (radians: number, room: number): number => clamp(radians * PIXELS_PER_RADIAN, -room, room);
    const end = { x: middle.x + drag(right, middle.x - 1), y: middle.y - drag(up, middle.y - 1) };
    garden().realMouseDown(middle).realMouseMove(end.x, end.y, { keepMouseDownButton: "left" }).realMouseUp(end);
    clickOn(label, spot, dragsLeft - 1);
  });
}
