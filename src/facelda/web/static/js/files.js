// The ways in which photos arrive: chosen, dropped anywhere on the page, or pasted.

import { byId } from "./dom.js";

/** Uses the elements whose ids begin with `view`. */
export function offerChoice(view, take) {
  const input = byId(`${view}-file`);
  const invitation = byId(`${view}-well`).querySelector(".invitation");
  byId(`${view}-choose`).onclick = invitation.onclick = () => input.click();
  input.onchange = () => {
    if (input.files.length) take([...input.files]);
    input.value = ""; // so that the same file can be chosen again
  };
}

export function onFiles(take) {
  const highlight = (on) => document.body.classList.toggle("dragging", on);
  const receive = (event, { files }) => {
    highlight(false);
    if (!files.length) return;
    event.preventDefault();
    take([...files]);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    highlight(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || highlight(false));
  addEventListener("drop", (event) => receive(event, event.dataTransfer));
  addEventListener("paste", (event) => receive(event, event.clipboardData));
}
