// The browser's camera, with its picture, its on-off button and its choice of device.

import { byId, element, tell } from "./dom.js";

const WAITING = "Waiting for the camera…";
const FAULTS = {
  NotAllowedError: "The camera is blocked. Allow it in the browser's settings for this page.",
  NotFoundError: "No camera was found. Connect one, and try again.",
  NotReadableError: "The camera cannot start. Close any other program that uses it.",
};

export class Camera {
  #stream = null;
  #turn = 0;

  /** Uses the elements whose ids begin with `view`, and calls `changed` as it starts and stops. */
  constructor(view, changed) {
    for (const part of ["stage", "toggle", "device", "status"]) this[part] = byId(`${view}-${part}`);
    this.changed = changed;
    this.video = this.stage.querySelector("video");
    this.video.onresize = () => {
      this.stage.style.setProperty("--ratio", this.video.videoWidth / this.video.videoHeight || 1);
    };
    this.toggle.onclick = () => (this.isOn ? this.stop() : this.start());
    this.device.onchange = () => this.start();
  }

  get isOn() {
    return this.#stream !== null;
  }

  async start() {
    this.stop();
    const turn = this.#turn;
    tell(this.status, WAITING, "busy");
    try {
      if (!navigator.mediaDevices) {
        throw new Error("Browsers offer the camera only on localhost or over HTTPS.");
      }
      const deviceId = this.device.value ? { exact: this.device.value } : undefined;
      const stream = await navigator.mediaDevices.getUserMedia({ video: { deviceId, width: 1280 } });
      const [track] = stream.getTracks();
      if (turn !== this.#turn) return track.stop();
      this.#stream = this.video.srcObject = stream;
      track.onended = () => this.#fail("The camera was disconnected.");
      await Promise.all([this.video.play(), this.#listDevices(track)]);
      if (turn !== this.#turn) return;
      this.stage.classList.toggle("mirrored", track.getSettings().facingMode !== "environment");
      this.#announce();
    } catch (error) {
      if (turn === this.#turn) this.#fail(FAULTS[error.name] ?? (error.message || FAULTS.NotFoundError));
    }
  }

  stop() {
    this.#turn += 1;
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
    this.#stream = this.video.srcObject = null;
    this.device.hidden = true;
    this.#announce();
  }

  /** The picture now, never mirrored, and no longer than `side`. */
  async frame(side) {
    const { videoWidth, videoHeight } = this.video;
    const scale = Math.min(1, side / Math.max(videoWidth, videoHeight));
    const [width, height] = [videoWidth, videoHeight].map((length) => Math.round(scale * length));
    const canvas = element("canvas", { width, height });
    canvas.getContext("2d").drawImage(this.video, 0, 0, width, height);
    const jpeg = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
    return { jpeg, width, height };
  }

  #announce() {
    this.stage.hidden = !this.isOn;
    this.toggle.textContent = this.isOn ? "Stop the camera" : "Start the camera";
    if (this.status.textContent === WAITING) tell(this.status);
    this.changed(this.isOn);
  }

  #fail(message) {
    this.stop();
    this.device.replaceChildren();
    tell(this.status, message, "error");
  }

  async #listDevices(track) {
    const devices = await navigator.mediaDevices.enumerateDevices();
    const cameras = devices.filter(({ kind }) => kind === "videoinput");
    this.device.replaceChildren(...cameras.map(({ label, deviceId }) => new Option(label, deviceId)));
    this.device.value = track.getSettings().deviceId;
    this.device.hidden = cameras.length < 2 || !this.isOn;
  }
}
