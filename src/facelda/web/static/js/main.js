// Which view is shown, and what all views share.

import "./accuracy.js";
import { byId, counted, onSubmit, setText, tell } from "./dom.js";
import * as enrol from "./enrol.js";
import { onFiles } from "./files.js";
import * as live from "./live.js";
import "./people.js";
import * as photo from "./photo.js";
import { model, refresh, watch } from "./store.js";
import { forgetToken, keepToken, takeTokenFromLink, token } from "./token.js";

const views = { photo, live, enrol };
const links = [...byId("views").children];
let current = null;

function show(name) {
  if (name !== current) {
    views[current]?.leave?.();
    for (const dialog of document.querySelectorAll("dialog")) dialog.close();
    for (const view of document.querySelectorAll("main > section")) {
      view.hidden = view.id !== `${name}-view`;
    }
    for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    const heading = byId(`${name}-view`).querySelector("h1");
    document.title = `${heading.textContent} · facelda`;
    if (current) heading.focus();
    current = name;
  }
  byId("views").hidden = byId("size").hidden = name === "locked";
  offerToEnrol();
}

function offerToEnrol() {
  const isEmpty = model.findings && !model.people.length;
  byId("nobody").hidden = !isEmpty || ["enrol", "locked"].includes(current);
}

/** Shows the view that the address names, with whatever has changed on the server. */
async function update() {
  takeTokenFromLink();
  if (!token()) return show("locked");
  const name = links.some((link) => link.hash === location.hash) ? location.hash.slice(1) : "photo";
  if (model.findings && current !== "locked") show(name);
  let trouble = "";
  try {
    await refresh();
    if (!current || current === "locked") show(name);
  } catch (error) {
    if (error.status !== 401) trouble = error.message;
  }
  byId("trouble").hidden = !trouble;
  setText(byId("trouble-text"), trouble);
}

watch(() => {
  const { people, findings } = model;
  const photos = people.reduce((sum, person) => sum + person.photos.length, 0);
  byId("size").textContent = `${counted(people.length, "person", "people")} · ${counted(photos, "photo")}`;
  byId("threshold").textContent = `A name takes a score of ${findings.threshold.toFixed(1)} or more.`;
  offerToEnrol();
});

onSubmit(byId("unlock"), () => {
  keepToken(byId("token").value);
  byId("unlock").reset();
  tell(byId("unlock-status"));
  update();
});

addEventListener("token-refused", () => {
  forgetToken();
  show("locked");
  tell(byId("unlock-status"), "The server refused that token.", "error");
});

onFiles((files) => views[current]?.take?.(files));
byId("retry").onclick = update;
addEventListener("hashchange", update);
addEventListener("focus", update);
update();
