// The dialog that shows one person's photos, and renames or removes them.

import * as api from "./api.js";
import { merge, removePerson, removePhoto } from "./changes.js";
import { attempt, byId, isolated, onSubmit, tell, tile } from "./dom.js";
import { beginWith } from "./enrol.js";
import { portrait } from "./portraits.js";
import { doubtsOf, personNamed, refresh, watch } from "./store.js";

const dialog = byId("person");
const status = byId("person-status");
const nameField = byId("person-new-name");
let shown = null;
let outerStatus = null;

/** Resolves when the dialog closes. What ends the person's stay is reported in `outer`. */
export function openPerson(name, outer) {
  [shown, outerStatus, nameField.value] = [name, outer, name];
  tell(status);
  tell(outer);
  draw();
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = resolve));
}

function draw() {
  const [name, person] = [shown, personNamed(shown)];
  if (!person) return dialog.close();
  const doubts = doubtsOf(name);
  const tiles = person.photos.map(({ id, origin }, index) => {
    const isDoubtful = doubts.some((doubt) => doubt.photo === id);
    const image = Object.assign(portrait(id, `Photo ${index + 1}`), { title: origin });
    const remove = () => act(removePhoto(status, name, id));
    return tile(image, `Remove photo ${index + 1}`, remove, isDoubtful ? "Doubtful" : "");
  });
  const hadFocus = byId("person-photos").contains(document.activeElement);
  byId("person-name").textContent = name;
  byId("person-photos").replaceChildren(...tiles);
  if (hadFocus) byId("person-close").focus();
}

async function act(change) {
  await change;
  if (!dialog.open) tell(outerStatus, status.textContent, status.classList[1]);
}

async function rename() {
  const [old, name] = [shown, nameField.value.trim()];
  if (name === old) return;
  let isTaken = false;
  await attempt(status, "Learning and saving…", async () => {
    try {
      await api.rename(old, name);
    } catch (error) {
      isTaken = error.status === 409;
      if (isTaken) return "";
      throw error;
    }
    await refresh();
    return `Renamed ${isolated(old)} to ${isolated(name)}.`;
  });
  if (isTaken) await merge(status, old, name);
}

onSubmit(byId("person-rename"), () => act(rename()));
byId("person-remove").onclick = () => act(removePerson(status, shown));
byId("person-add").onclick = () => beginWith(shown);
byId("person-close").onclick = () => dialog.close();
watch(() => dialog.open && draw());
