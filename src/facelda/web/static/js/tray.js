// The photos that wait to be enrolled. Each is looked at as it arrives, to warn of a poor one.

import * as api from "./api.js";
import { byId, counted, element, showBlob, tile } from "./dom.js";

const THUMBNAIL_SIDE = 256;

const tiles = new Map();
const heading = byId("enrol-count");
let looking = Promise.resolve();

export const files = () => [...tiles.keys()];

export function add(file) {
  const image = element("img", { className: "portrait", alt: file.name });
  const item = tile(image, `Leave out ${file.name}`, () => {
    remove([file]);
    heading.focus();
  });
  item.title = file.name;
  tiles.set(file, item);
  byId("enrol-tray").append(item);
  count();
  // In turn, so that a hundred photos do not hold up the rest of the page.
  looking = looking.then(async () => {
    if (tiles.has(file)) item.querySelector(".flag").textContent = await warningFor(file, image);
  });
}

export function remove(some) {
  for (const file of some) {
    tiles.get(file)?.remove();
    tiles.delete(file);
  }
  count();
}

function count() {
  heading.textContent = tiles.size ? `${counted(tiles.size, "photo")} to enrol` : "No photos yet";
}

async function warningFor(file, image) {
  try {
    showBlob(image, (await api.preview(file, THUMBNAIL_SIDE)).jpeg);
    const { length } = await api.identify(file);
    return length === 1 ? "" : length ? `${length} faces` : "No face";
  } catch (error) {
    return { 413: "Too large", 422: "Unreadable" }[error.status] ?? "Not checked";
  }
}
