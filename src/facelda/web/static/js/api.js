// The server's routes. A failure is an Error whose message can be shown as it is.

import { token } from "./token.js";

async function send(method, path, body, headers = {}) {
  let response;
  try {
    const authorized = { ...headers, Authorization: `Bearer ${token()}` };
    response = await fetch(`api/${path}`, { method, body, headers: authorized });
  } catch {
    throw new Error("The server does not answer. Check that facelda serve is still running.");
  }
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("token-refused"));
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `The server failed with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

const json = async (...request) => (await send(...request)).json();

// The server trims the space, which keeps a name such as ".." from being read as a step up.
const personPath = (name) => `people/${encodeURIComponent(`${name} `)}`;

export const people = async () => (await json("GET", "people")).people;
export const findings = () => json("GET", "model");
export const limits = () => json("GET", "limits");
export const portrait = async (id) => (await send("GET", `photos/${id}`)).blob();
export const identify = async (photo) => (await json("POST", "identify?top=1", photo)).faces;
export const track = async (stream, frame) => (await json("POST", `track/${stream}`, frame)).faces;
export const removePerson = (name) => json("DELETE", personPath(name));
export const removePhoto = (name, id) => json("DELETE", `${personPath(name)}?photo=${id}`);

export function rename(old, name, merge = false) {
  const body = JSON.stringify({ name, merge });
  return json("PATCH", personPath(old), body, { "Content-Type": "application/json" });
}

export function enrol(name, files) {
  const form = new FormData();
  form.append("name", name);
  for (const file of files) form.append("photos", file);
  return json("POST", "people", form);
}

/** Browsers cannot show every format, nor do they all turn photos upright as the server does. */
export async function preview(photo, side) {
  const response = await send("POST", `preview?side=${side}`, photo);
  const [width, height] = response.headers.get("Photo-Size").split("x").map(Number);
  return { jpeg: await response.blob(), width, height };
}
