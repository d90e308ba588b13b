// What the server last said of its model. Views draw it, and `refresh` tells them when to.

import * as api from "./api.js";

export const model = { people: [], findings: null };

const watchers = [];
let latest = 0;

export const watch = (draw) => watchers.push(draw);
export const personNamed = (name) => model.people.find((person) => person.name === name);
export const doubtsOf = (name) => model.findings.doubts.filter((doubt) => doubt.name === name);

export async function refresh() {
  const turn = ++latest;
  const [people, findings] = await Promise.all([api.people(), api.findings()]);
  const isSame = JSON.stringify({ people, findings }) === JSON.stringify(model);
  if (isSame || (turn !== latest && model.findings)) return;
  Object.assign(model, { people, findings });
  for (const draw of watchers) draw();
}
