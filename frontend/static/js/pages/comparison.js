/** Fetches a comparison and both its versions, and puts their page together. */

import { allocationParts } from "../allocation/index.js";
import { request } from "../api.js";
import { keptFragment, Launcher, passForm } from "../compare/actions.js";
import { Diff } from "../compare/diff.js";
import { attachKeys } from "../compare/keys.js";
import { differenceTable, remarksCard, selectionCard } from "../compare/panel.js";
import { versionStores } from "../compare/stores.js";
import { comparisonViews } from "../compare/views.js";
import { byId, element, fill } from "../draw/dom.js";
import { followPlaces } from "../explorer/places.js";
import { stepThrough } from "../explorer/search.js";
import { keepInUrl, parseFragment, Store } from "../explorer/state.js";
import { showTabs } from "../explorer/tabs.js";
import { Timeline } from "../explorer/timeline.js";
import { fetchHistory } from "../history/data.js";
import { stepper, takeCarriedRow } from "../history/stepper.js";
import { fetchNotes, Notes } from "../sharing/notes.js";
import { attachShare, pictureOf } from "../sharing/share.js";

/** @import { Pass, Recipe } from "../compare/types.js" */

const root = byId("comparison");
const path = `/api/v1/comparisons/${root.dataset.comparison}`;
const addresses = [path + location.search, `${path}/before`, `${path}/after`, "/api/v1/passes"];
const steps = root.dataset.upload ? fetchHistory(root.dataset) : null;
const allocation = "allocation" in root.dataset ? request(`${path}/allocation`) : null;
Promise.all([
  steps,
  allocation,
  fetchNotes(),
  ...addresses.map((address) => request(address)),
]).then(
  ([history, report, notes, data, before, after, passes]) =>
    open(new Diff(data, [before, after]), passes, history, notes, report),
  (error) => fill(byId("status"), element("span", "notice error", error.message)),
);

/**
 * @param {Diff} diff
 * @param {Pass[]} passes
 * @param {import("../history/data.js").History | null} history if this is one step of a dump
 * @param {import("../sharing/notes.js").Note[]} linkNotes
 * @param {import("../allocation/types.js").Report | null} report if regalloc made the version after
 */
function open(diff, passes, history, linkNotes, report) {
  const notes = new Notes(linkNotes, (isBefore) => diff.models[isBefore ? 0 : 1]);
  for (const { number, span, text } of notes.placed) diff.addNote(span[0], `Note ${number}`, text);
  diff.data.chart.tracks.push(...notes.tracks);
  const { headline, caveats, differences, recipe, chart } = diff.data;
  const state = parseFragment(location.hash, diff.length);
  if (matchMedia("(width < 860px)").matches) state.options.layout ??= "unified";
  // A link that names a place or has notes is about the code.
  if (report && location.hash === "" && linkNotes.length === 0) state.view = "spills";
  const carried = takeCarriedRow(diff, state.options);
  const store = new Store(diff.length, {
    ...state,
    at: state.at ?? carried ?? notes.starts[0] ?? diff.changeStarts[0] ?? null,
  });
  const model = diff.models[1];
  followPlaces(model, store, (loop) => diff.gravestIn(loop));
  const page = { model, store, timeline: new Timeline(model, store, chart) };
  const versions = versionStores(diff, store);
  const parts = report && allocationParts({ path, diff, store, versions }, report);
  const [code, lifetimes] = comparisonViews(diff, versions);
  const views = parts ? [code, ...parts.views, lifetimes] : [code, lifetimes];
  const passSteps = history && stepper(history, root.dataset, diff, store, versions);
  const updateUrl = keepInUrl(store);

  byId("status").hidden = true;
  root.hidden = false;
  fill(
    byId("answer"),
    passSteps?.element,
    parts?.lead,
    element("p", parts ? "muted" : "lead", headline),
    caveats.length > 0 && element("p", "caveats", caveats.join(" ")),
  );
  byId("timeline").replaceWith(page.timeline.element);
  showTabs(page, views, byId("tabs"), byId("stage"));
  /** @type {(label: string, key: string, direction: 1 | -1) => HTMLElement} */
  const step = (label, key, direction) => {
    const onclick = () => stepThrough(store, diff.changeStarts, direction);
    const disabled = diff.changeStarts.length === 0;
    return element("button", { title: `Key: ${key}`, onclick, disabled }, label);
  };
  fill(byId("actions"), step("Previous change", "Shift-N", -1), step("Next change", "N", 1));
  fill(
    byId("side"),
    notes.attach(store, updateUrl, (span) => diff.isOnlyBefore(span)),
    parts?.card,
    differenceTable(differences),
    selectionCard(diff, store),
    recipe && remarksCard(diff, store),
    recipe && runAgain(passes, recipe, store),
  );
  attachShare(() => {
    updateUrl();
    const both = versions.map((store, side) => ({ store, model: diff.models[side] }));
    return pictureOf(both, store.state.view);
  });
  attachKeys(diff, page, views, passSteps ? [["Next, previous pass", passSteps.keys]] : []);
}

/**
 * @param {Pass[]} passes
 * @param {Recipe} recipe
 * @param {Store} store
 */
function runAgain(passes, recipe, store) {
  const launcher = new Launcher();
  return element(
    "section",
    "card",
    element("h2", {}, "Run again on the version before"),
    passForm(passes, recipe, (recipe) => launcher.run(`${path}/runs`, recipe, keptFragment(store))),
    launcher.status,
  );
}
