import "cypress-real-events";
import { hideGardenOnArrival } from "../support/undrawn-garden.ts";
import { setMicrophone, tellBrowser } from "./person.ts";

let loggedErrors: string[] = [];

Cypress.on("window:before:load", (page) => {
  page.eval(`(${hideGardenOnArrival})()`);
  page.console.error = (...parts) => loggedErrors.push(parts.join(" "));
});

beforeEach(() => {
  loggedErrors = [];
  // Cypress clears the other kinds of storage by itself.
  tellBrowser("Storage.clearDataForOrigin", { origin: location.origin, storageTypes: "indexeddb" });
  // With no default route, Chromium offers WebRTC its addresses only once it may use the microphone.
  setMicrophone("granted");
});

afterEach(() => {
  cy.task("friend leaves");
  cy.then(() => expect(loggedErrors, "errors that the page logged").to.deep.equal([]));
});
