// The server's answer for a picture, as boxes on it and a list beside it.

import { counted, element, isolated, setText } from "./dom.js";

const STRANGER = "Not recognised";
const CROWD = 3;

export class FaceDisplay {
  #shown = [];

  constructor(stage, list) {
    Object.assign(this, { stage, list });
  }

  /** Elements are kept from one answer to the next, so that boxes glide and nothing blinks. */
  show(faces, { width, height }) {
    const isMirrored = this.stage.classList.contains("mirrored");
    const placed = faces.map((face) => {
      const [x, y, w, h] = face.box;
      const left = isMirrored ? width - x - w : x;
      return { face, left: left / width, top: y / height, width: w / width, height: h / height };
    });
    placed.sort((one, other) => one.left - other.left);
    // With a face more or fewer, a kept box would carry its name across to someone else.
    if (placed.length !== this.#shown.length) {
      this.clear();
      this.#shown = placed.map((_, index) => entry(index + 1));
    }
    placed.forEach((place, index) => this.#shown[index].draw(place));
    for (const { box, row } of this.#shown.filter(({ box }) => !box.isConnected)) {
      this.stage.append(box);
      this.list.append(row);
    }
    this.stage.classList.toggle("crowded", faces.length > CROWD);
  }

  clear() {
    for (const { box } of this.#shown.splice(0)) box.remove();
    this.list.replaceChildren();
  }
}

function entry(number) {
  const [label, title] = [element("bdi"), element("bdi")];
  const detail = element("span", { className: "quiet small" });
  const tag = element("span", { className: "tag" }, `${number}`, label);
  const box = element("div", { className: "box", ariaHidden: "true" }, tag);
  const badge = element("span", { className: "number" }, `${number}`);
  const row = element("li", {}, badge, element("strong", {}, title), detail);

  function draw({ face, ...place }) {
    for (const [side, share] of Object.entries(place)) box.style[side] = `${100 * share}%`;
    box.classList.toggle("low", place.top + place.height > 0.88);
    for (const node of [box, row]) node.classList.toggle("stranger", face.name === null);
    for (const node of [label, title]) setText(node, face.name ?? STRANGER);
    setText(detail, evidence(face));
  }
  return { box, row, draw };
}

function evidence({ name, nearest, score }) {
  if (score === undefined) return name === null ? "No steady match" : "Steady match";
  // Rounded down, so that a score just short of the threshold does not seem to reach it.
  const figure = (Math.floor(10 * score) / 10).toFixed(1);
  if (name !== null) return `Score ${figure}`;
  return nearest === null ? "Nobody to compare with" : `Score ${figure}, too low for a name`;
}

/** One sentence for the whole picture, which is what a screen reader announces. */
export function summary(faces) {
  const names = faces.filter((face) => face.name !== null).map((face) => isolated(face.name));
  const strangers = faces.length - names.length;
  const known = names.length > CROWD ? counted(names.length, "face") : names.sort().join(", ");
  return [known && `Recognised ${known}.`, strangers && `${counted(strangers, "face")} not recognised.`]
    .filter(Boolean)
    .join(" ");
}
