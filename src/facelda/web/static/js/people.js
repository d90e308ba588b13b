// The view that lists everyone enrolled.

import { byId, counted, element, tell } from "./dom.js";
import { openPerson } from "./person.js";
import { portrait } from "./portraits.js";
import { doubtsOf, model, watch } from "./store.js";

const search = byId("people-search");
const list = byId("people-list");
const status = byId("people-status");

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
const inOrder = new Intl.Collator(undefined, { numeric: true }).compare;

function card({ name, photos }) {
  const doubts = doubtsOf(name);
  const sound = photos.find(({ id }) => !doubts.some((doubt) => doubt.photo === id)) ?? photos[0];
  const button = element(
    "button",
    { value: name, ariaHasPopup: "dialog", onclick: () => visit(name) },
    portrait(sound.id),
    element("bdi", {}, name),
    element("span", { className: "quiet small" }, counted(photos.length, "photo")),
    doubts.length && element("span", { className: "doubted small" }, `${doubts.length} doubtful`),
  );
  return element("li", {}, button);
}

async function visit(name) {
  await openPerson(name, status);
  // The button that opened the dialog may have been drawn anew, or be gone.
  const button = [...list.querySelectorAll("button")].find(({ value }) => value === name);
  (button ?? byId("people-view").querySelector("h1")).focus();
}

function draw() {
  const wanted = plain(search.value.trim());
  const found = model.people.filter(({ name }) => plain(name).includes(wanted));
  list.replaceChildren(...found.sort((one, other) => inOrder(one.name, other.name)).map(card));
  search.hidden = !model.people.length;
  return found.length;
}

search.oninput = () => tell(status, draw() ? "" : "No name matches.");
watch(draw);
