// The view of what the model has measured of itself, and of what looks wrong in it.

import { merge, removePhoto } from "./changes.js";
import { byId, counted, element, isolated } from "./dom.js";
import { portrait } from "./portraits.js";
import { model, personNamed, watch } from "./store.js";

const status = byId("accuracy-status");

const percent = (share, digits) => share.toLocaleString("en", { style: "percent", ...digits });
const measured = (share) => (share === null ? null : percent(share, { maximumFractionDigits: 1 }));

function figure(title, value, meaning) {
  return element(
    "div",
    { className: "card" },
    element("dt", {}, title),
    element("dd", { className: value ? "value" : "value unmeasured" }, value ?? "Not measured"),
    element("dd", { className: "quiet small" }, meaning),
  );
}

function figures({ accuracy, named_rightly: named, held_out: tried, false_accept_rate: rate }) {
  const photos = counted(tried, "photo");
  return [
    figure("Named rightly", measured(named), named === null
      ? "That takes two different photos of one person."
      : `Of ${photos}, each tried on a model that had not seen it, these got the right name.`),
    figure("Nearest person right", measured(accuracy), accuracy === null
      ? "That takes two people, and two different photos of one."
      : "The same, counting those whose score was too low for a name."),
    figure("Strangers who may get a name", percent(rate, { maximumSignificantDigits: 2 }),
      "The false accept rate that the threshold aims at. It is a setting, not a measurement."),
  ];
}

function row(pictures, sentence, detail, action, act) {
  const text = element("p", {}, sentence, element("span", { className: "quiet small" }, detail));
  const onclick = async () => {
    await act();
    if (!button.isConnected) byId("accuracy-view").querySelector("h1").focus();
  };
  const button = element("button", { onclick, ariaDescription: sentence }, action);
  return element("li", {}, ...pictures, text, button);
}

function doubtRow({ name, photo, reason }) {
  const origin = personNamed(name)?.photos.find(({ id }) => id === photo)?.origin ?? "";
  const file = origin.split(/[\\/]/).slice(-2).join("/");
  const sentence = `This photo of ${isolated(name)} ${reason}.`;
  const remove = () => removePhoto(status, name, photo);
  return row([portrait(photo, "The doubtful photo")], sentence, file, "Remove photo", remove);
}

function lookalikeRow([one, other]) {
  const people = [one, other].map(personNamed).filter(Boolean);
  const pictures = people.map(({ name, photos }) => portrait(photos[0].id, name));
  const sentence = `${isolated(one)} and ${isolated(other)} look like one person.`;
  return row(pictures, sentence, "", "Merge", () => merge(status, other, one));
}

/** The advice marks commands with backticks. */
function adviceItem(line) {
  const parts = line.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  return element("li", {}, ...parts);
}

function fill(id, items, otherwise) {
  const none = element("li", { className: "quiet" }, otherwise);
  byId(id).replaceChildren(...(items.length ? items : [none]));
}

watch(() => {
  const { doubts, lookalikes, advice, method, features, detector } = model.findings;
  const suspects = [...lookalikes.map(lookalikeRow), ...doubts.map(doubtRow)];
  byId("figures").replaceChildren(...figures(model.findings));
  fill("doubts", suspects, "No photo looks mislabelled, and no two names look like one person.");
  fill("advice", advice.map(adviceItem), model.people.length ? "Nothing for now." : "Enrol someone.");
  byId("settings").textContent = `Method ${method}, features ${features}, detector ${detector}.`;
});
