// Enrolled faces. An <img> cannot send the token, so each is fetched as it comes into view.

import * as api from "./api.js";
import { element, showBlob } from "./dom.js";

const fetched = new Map();

const watcher = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => fill(target)),
  { rootMargin: "300px" },
);

async function fill(image) {
  const { id } = image.dataset;
  watcher.unobserve(image);
  if (!fetched.has(id)) fetched.set(id, api.portrait(id));
  try {
    showBlob(image, await fetched.get(id));
  } catch {
    fetched.delete(id); // its place stays blank, and the next drawing tries again
  }
}

export function portrait(id, alt = "") {
  const image = element("img", { className: "portrait", alt });
  image.dataset.id = id;
  watcher.observe(image);
  return image;
}
