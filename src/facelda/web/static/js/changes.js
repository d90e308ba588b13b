// The changes that cannot be undone. Each asks first, and reports in the given status line.

import * as api from "./api.js";
import { attempt, byId, counted, isBusy, isolated } from "./dom.js";
import { personNamed, refresh } from "./store.js";

const dialog = byId("confirm");
byId("confirm-yes").onclick = () => dialog.close("yes");
byId("confirm-no").onclick = () => dialog.close();

function confirmed(verb, what, consequence) {
  byId("confirm-title").textContent = `${verb} ${what}?`;
  byId("confirm-text").textContent = `${consequence} This cannot be undone.`;
  byId("confirm-yes").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function change(status, { verb, past, what, consequence }, request) {
  if (isBusy(status) || !(await confirmed(verb, what, consequence))) return;
  await attempt(status, "Learning and saving…", async () => {
    await request();
    await refresh();
    return `${past} ${what}.`;
  });
}

const REMOVE = { verb: "Remove", past: "Removed" };

export function removePerson(status, name) {
  const consequence = `The model loses their ${counted(personNamed(name).photos.length, "photo")}.`;
  return change(status, { ...REMOVE, what: isolated(name), consequence }, () => api.removePerson(name));
}

export function removePhoto(status, name, id) {
  const isLast = personNamed(name).photos.length === 1;
  const consequence = isLast ? "It is their only one, so they go too." : "Their other photos stay.";
  const what = `a photo of ${isolated(name)}`;
  return change(status, { ...REMOVE, what, consequence }, () => api.removePhoto(name, id));
}

export function merge(status, old, name) {
  const what = `${isolated(old)} into ${isolated(name)}`;
  const consequence = `The two become one person, called ${isolated(name)}.`;
  const words = { verb: "Merge", past: "Merged", what, consequence };
  return change(status, words, () => api.rename(old, name, true));
}
