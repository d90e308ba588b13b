// The view that adds a person, or more photos of one, from the camera or from files.

import * as api from "./api.js";
import { Camera } from "./camera.js";
import { attempt, byId, counted, element, isBusy, isolated, onSubmit, setText, tell } from "./dom.js";
import { offerChoice } from "./files.js";
import { model, personNamed, refresh, watch } from "./store.js";
import * as tray from "./tray.js";

const SHOT_SIDE = 1280;
const FORM_BYTES = 2000; // at most, around each file and the name
const MOST_FILES = 500;
const POSES = [
  "Look straight at the camera",
  "Turn a little to your left",
  "Turn a little to your right",
  "Lift your chin a little",
  "Lower your chin a little",
  "Smile, or change your glasses",
];

const status = byId("enrol-status");
const nameField = byId("enrol-name");
let shots = 0;

const camera = new Camera("enrol", (isOn) => {
  byId("enrol-shoot").hidden = !isOn;
  if (isOn) byId("enrol-shoot").focus();
  guide();
});

export const leave = () => camera.stop();

export function take(files) {
  if (!isBusy(status)) tell(status);
  files.forEach(tray.add);
}

export function beginWith(name) {
  nameField.value = name;
  byId("enrol-consent").checked = false;
  mentionIfKnown();
  location.hash = "enrol";
}

function guide() {
  const next = POSES[shots] && `${shots + 1} of ${POSES.length}: ${POSES[shots]}`;
  setText(byId("enrol-pose"), next ?? "That is enough to enrol. More, in other light, will help.");
}

async function shoot() {
  const { jpeg } = await camera.frame(SHOT_SIDE);
  shots += 1;
  take([new File([jpeg], `Camera photo ${shots}`)]);
  guide();
}

function mentionIfKnown() {
  const person = personNamed(nameField.value.trim().replace(/\s+/g, " ").normalize());
  const has = person && counted(person.photos.length, "photo");
  const text = person && `Already enrolled, with ${has}. For someone else, use another name.`;
  setText(byId("enrol-known"), text ?? "");
}

/** As few uploads as the server's limit allows. */
function batches(files, limit) {
  const all = [];
  let room = 0;
  for (const file of files) {
    if (file.size + FORM_BYTES > room || all.at(-1).length === MOST_FILES) {
      all.push([]);
      room = limit;
    }
    all.at(-1).push(file);
    room -= file.size + FORM_BYTES;
  }
  return all;
}

function enrolled(name, added) {
  const doubts = model.findings.doubts.filter(({ photo }) => added.includes(photo));
  const warning = `${counted(doubts.length, "photo")} may show someone else; see Accuracy.`;
  const count = `Enrolled ${counted(added.length, "new photo")} of ${isolated(name.trim())}.`;
  return doubts.length ? [count, warning] : [count];
}

async function enrol() {
  const name = nameField.value;
  if (!tray.files().length) throw new Error("Take or choose at least one photo first.");
  const [added, skipped, failures] = [[], [], []];
  for (const batch of batches(tray.files(), (await api.limits()).upload_bytes)) {
    try {
      const answer = await api.enrol(name, batch);
      added.push(...answer.added);
      skipped.push(...answer.skipped.map(({ file, reason }) => `Skipped ${file}: ${reason}.`));
      tray.remove(batch);
    } catch (error) {
      failures.push(error.message);
    }
  }
  if (added.length) await refresh();
  const outcome = [...enrolled(name, added), ...skipped];
  if (failures.length) throw new Error([...(added.length ? outcome : []), ...new Set(failures)].join("\n"));
  byId("enrol-form").reset();
  shots = 0;
  guide();
  mentionIfKnown();
  return outcome.join("\n");
}

onSubmit(byId("enrol-form"), async () => {
  byId("enrol-submit").ariaDisabled = "true";
  await attempt(status, "Learning and saving…", enrol);
  byId("enrol-submit").ariaDisabled = `${isBusy(status)}`;
});
offerChoice("enrol", take);
byId("enrol-shoot").onclick = shoot;
nameField.oninput = mentionIfKnown;

watch(() => {
  byId("enrol-names").replaceChildren(...model.people.map(({ name }) => element("option", { value: name })));
  mentionIfKnown();
});
