// The view that names whoever is at the camera. One frame is under way at a time, so none lags.

import * as api from "./api.js";
import { Camera } from "./camera.js";
import { byId, tell } from "./dom.js";
import { FaceDisplay, summary } from "./faces.js";

const FRAME_SIDE = 960;
const FRAME_MS = 66;
const RETRY_MS = 1500;
const LINGER_MS = 300; // boxes outlast a frame or two in which no face was found
const SETTLE_MS = 800; // a summary must hold this long before it is announced

const status = byId("live-status");
const display = new FaceDisplay(byId("live-stage"), byId("live-faces"));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let session = null;

const camera = new Camera("live", (isOn) => {
  session = isOn ? { stream: crypto.randomUUID(), lastFace: 0, summary: "", since: 0 } : null;
  display.clear();
  tell(status, isOn ? "Looking for faces…" : "Names appear here.");
  if (isOn) run(session);
});

export const leave = () => camera.stop();

async function run(own) {
  while (own === session) {
    const next = pause(FRAME_MS);
    try {
      if (!document.hidden) {
        const frame = await camera.frame(FRAME_SIDE);
        const faces = await api.track(own.stream, frame.jpeg);
        if (own === session) draw(faces, frame);
      }
    } catch (error) {
      if (own !== session) return;
      display.clear();
      tell(status, error.message, "error");
      await pause(RETRY_MS);
    }
    await next;
  }
}

function draw(faces, frame) {
  const now = performance.now();
  if (faces.length) session.lastFace = now;
  else if (now - session.lastFace < LINGER_MS) return;
  display.show(faces, frame);
  const text = summary(faces) || "No face in view.";
  if (text !== session.summary) Object.assign(session, { summary: text, since: now });
  if (now - session.since >= SETTLE_MS) tell(status, text);
}
