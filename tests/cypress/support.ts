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
  setMicrophone("prompt");
});

afterEach(() => {
  cy.task("friend leaves");
  cy.then(() => expect(loggedErrors, "errors that the page logged").to.deep.equal([]));
});
