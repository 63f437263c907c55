import { toWorld } from "../../peer/math.ts";
import { gripOf, inHand, must, placeIn } from "../support/browser-driver.ts";
import { clickOn, friendSees, pageSees, type Seen, seenBy, setMicrophone, stayIn } from "./person.ts";

const site = Cypress.config("baseUrl");

const friendStartsRoom = () => cy.task<string>("friend startsRoom", site);
const inArchway = () => cy.contains("#task:not([hidden]) #title", "Archway");
const toolHolders = ({ view }: Seen) =>
  view.entities.find(({ kind }) => kind === "tool")?.holders.map(({ peer }) => peer);

function seeEachOther(): void {
  inArchway();
  cy.get("#people li").should("have.length", 2).and("contain", "Ada (you");
  cy.contains("#people li", "Bo").should("contain", "direct");
  friendSees(({ view, digest }, page) => {
    expect(view.avatars.map(({ id, name }) => [id, name])).to.deep.equal([[seenBy(page).me, "Ada"]]);
    expect(digest).to.equal(seenBy(page).digest);
  });
}

function joinFriend(): void {
  friendStartsRoom().then((code) => cy.visit(`?name=Ada#${code}`));
  seeEachOther();
}

function placeFoot(): void {
  clickOn("Take the foot", gripOf("foot-stack"));
  pageSees((seen) => expect(inHand(seen, "left")?.kind).to.equal("foot"));
  clickOn("Put the foot here", (seen) => placeIn(seen, "foot-1").pose.position);
  pageSees((seen) => expect(placeIn(seen, "foot-1").state).to.equal("done"));
}

function takeTool(): void {
  clickOn("Take the tool", gripOf("tool"));
  cy.get("#right-hand").should("contain", "drill");
  friendSees((seen, page) => expect(toolHolders(seen)).to.deep.equal([seenBy(page).me]));
}

describe("at a desk, a person", () => {
  it("starts a room, and a friend follows its invitation", () => {
    cy.visit("/");
    cy.get("#name").type("Ada");
    cy.contains("label", "Archway").click();
    cy.contains("#start button", "Start").click();
    inArchway();
    cy.get("#invitation")
      .invoke("val")
      .should("include", "#")
      .then((invitation) => {
        cy.url().should("equal", invitation);
        cy.task("friend joins", invitation);
      });
    seeEachOther();
  });

  it("joins by a link, which asks only for a name", () => {
    friendStartsRoom().then((code) => cy.visit(`#${code}`));
    cy.get("#name").should("be.visible");
    cy.get("#start").should("not.be.visible");
    cy.get("#name").type("Ada{enter}");
    seeEachOther();
  });

  it("joins by a code, typed as it was read aloud, and leaves", () => {
    cy.visit("/");
    cy.get("#name").type("Ada");
    friendStartsRoom().then((code) => cy.get("#code").type(code.toUpperCase().replaceAll("-", " ")));
    cy.contains("#join button", "Join").click();
    seeEachOther();

    cy.get("#leave").click();
    cy.get("#name").should("be.visible");
    friendSees(({ view }) => expect(view.avatars).to.deep.equal([]));
  });

  it("carries a post to its place with a bot", () => {
    joinFriend();
    placeFoot();
    clickOn("Take this end of the post", gripOf("post-stack"));
    pageSees((seen) => expect(inHand(seen, "left")?.kind).to.equal("post"));

    cy.task("friend works");
    friendSees((seen, page) => {
      expect(inHand(seenBy(page), "left")?.holders.map(({ peer }) => peer)).to.have.members([seen.me, seenBy(page).me]);
    });
    clickOn("Bring your end here", (_seen, page) => {
      const { pose, kind } = must(stayIn(page).peer.scene?.places.get("post-1"), "place for the post");
      return toWorld(pose, kind.grips[0]);
    });
    friendSees((seen, page) => {
      expect(placeIn(seen, "post-1").part).to.equal(must(placeIn(seenBy(page), "post-1").part, "post in its place"));
    });
  });

  it("takes the tool from a friend's hand, changes its attachment, and passes it back", () => {
    joinFriend();
    cy.task("friend takesTool").should("include", { ok: true });
    cy.task("friend movesHand", [0, 1.2, 3]);
    friendSees((seen, page) => {
      expect(toolHolders(seenBy(page))).to.deep.equal([seen.me]);
      expect(gripOf("tool")(seenBy(page))[2]).to.be.closeTo(3, 0.01);
    });

    takeTool();
    cy.realPress("t");
    cy.get("#right-hand").should("contain", "screwdriver");
    friendSees(({ view }) => expect(view.entities.find(({ id }) => id === "tool")?.attachment).to.equal("screwdriver"));

    cy.task("friend takesTool").should("deep.equal", { ok: true, entity: "tool" });
    cy.get("#right-hand").should("not.contain", "screwdriver");
    friendSees((seen, page) => {
      expect(inHand(seen, "right")?.attachment).to.equal("screwdriver");
      expect(toolHolders(seenBy(page))).to.deep.equal([seen.me]);
    });
  });

  it("reloads with nobody else there, finds the work kept, and goes on with a friend", () => {
    cy.visit("?scene=archway&name=Ada");
    inArchway();
    placeFoot();

    cy.reload();
    pageSees((seen) => expect(placeIn(seen, "foot-1").state).to.equal("done"));
    cy.url().then((invitation) => cy.task("friend joins", invitation));
    seeEachOther();
    friendSees((seen) => expect(placeIn(seen, "foot-1").state).to.equal("done"));
    takeTool();
  });

  it("is denied the microphone, is told so, and can do everything else", () => {
    setMicrophone("denied");
    joinFriend();
    cy.contains("button", /microphone/i).realClick();
    cy.get("#message").should("contain", "The microphone is blocked");
    cy.contains("button", /microphone/i).should("contain", "denied");

    cy.get("#open-chat").click();
    cy.focused().type("I cannot talk{enter}");
    friendSees(({ heard }) => expect(heard).to.deep.equal(["Ada: I cannot talk"]));
    takeTool();
  });
});
