// Building the page. Text only ever enters it as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** A name within a sentence, kept from reordering the words around it. */
export const isolated = (name) => `\u2068${name}\u2069`;

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** Writing the same text again would make a screen reader repeat it. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** `kind` is "busy", "done" or "error". */
export function tell(status, text = "", kind = "") {
  status.className = `status ${kind}`;
  setText(status, text);
}

export const isBusy = (status) => status.classList.contains("busy");

/** Runs `work` unless other work is under way, and shows its progress, outcome or failure. */
export async function attempt(status, doing, work) {
  if (isBusy(status)) return;
  tell(status, doing, "busy");
  try {
    const outcome = await work();
    tell(status, outcome, outcome ? "done" : "");
  } catch (error) {
    tell(status, error.message, "error");
  }
  status.scrollIntoView({ block: "nearest" });
}

export function showBlob(image, blob) {
  const url = URL.createObjectURL(blob);
  image.onload = image.onerror = () => URL.revokeObjectURL(url);
  image.src = url;
}

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

/** A picture with a button that removes it, and room for a word of warning. */
export function tile(image, removal, remove, warning = "") {
  const button = element("button", { type: "button", ariaLabel: removal, onclick: remove }, "×");
  return element("li", {}, image, element("span", { className: "flag" }, warning), button);
}
