// The view that names the faces in one photo.

import * as api from "./api.js";
import { byId, showBlob, tell } from "./dom.js";
import { FaceDisplay, summary } from "./faces.js";
import { offerChoice } from "./files.js";

const PREVIEW_SIDE = 1400;

const stage = byId("photo-stage");
const status = byId("photo-status");
const display = new FaceDisplay(stage, byId("photo-faces"));
let latest = null;

export async function take([file, ...others]) {
  latest = file;
  display.clear();
  stage.hidden = true;
  byId("photo-name").textContent = file.name + (others.length ? " (one photo at a time)" : "");
  tell(status, "Looking for faces…", "busy");
  try {
    const [faces, preview] = await Promise.all([api.identify(file), api.preview(file, PREVIEW_SIDE)]);
    if (file !== latest) return;
    showBlob(stage.querySelector("img"), preview.jpeg);
    stage.style.setProperty("--ratio", preview.width / preview.height);
    stage.hidden = false;
    display.show(faces, preview);
    tell(status, summary(faces) || "No face found. Try a photo in which it is larger and turned to the camera.");
  } catch (error) {
    if (file === latest) tell(status, error.message, "error");
  }
  if (file === latest) status.scrollIntoView({ block: "nearest" });
}

offerChoice("photo", take);
