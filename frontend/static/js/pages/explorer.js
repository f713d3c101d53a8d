/** Fetches one function's data and puts the explorer together. */

import { request } from "../api.js";
import { compareView } from "../compare/explorer-tab.js";
import { byId, element, fill } from "../draw/dom.js";
import { budget } from "../explorer/budget.js";
import { showAnswer, showTarget } from "../explorer/header.js";
import { inspector } from "../explorer/inspector.js";
import { attachKeys } from "../explorer/keys.js";
import { LiveList } from "../explorer/live-list.js";
import { Model } from "../explorer/model.js";
import { followPlaces } from "../explorer/places.js";
import { attachSearch } from "../explorer/search.js";
import { keepInUrl, parseFragment, Store } from "../explorer/state.js";
import { showTabs } from "../explorer/tabs.js";
import { Timeline } from "../explorer/timeline.js";
import { views } from "../explorer/views/index.js";
import { fetchNotes, Notes } from "../sharing/notes.js";
import { attachShare, pictureOf } from "../sharing/share.js";

const root = byId("explorer");
const query = new URLSearchParams(location.search);
query.delete("fn");
query.delete("notes");
const address = `/api/v1/uploads/${root.dataset.upload}/functions/${root.dataset.function}`;
Promise.all([request(`${address}?${query}`), fetchNotes()]).then(open, (error) =>
  fill(byId("status"), element("span", "notice error", error.message)),
);

/** @param {[import("../explorer/types.js").Explorer, import("../sharing/notes.js").Note[]]} replies */
function open([data, linkNotes]) {
  const model = new Model(data);
  const notes = new Notes(linkNotes, () => model);
  model.linkNotes = notes.placed;
  data.chart.tracks.push(...notes.tracks);
  const state = parseFragment(location.hash, model.length);
  const start = data.peak ?? (data.summary.partial && model.length > 0 ? 0 : null);
  const store = new Store(model.length, { ...state, at: state.at ?? notes.starts[0] ?? start });
  followPlaces(model, store);
  /** @param {string} resource */
  const load = (resource) => request(`${address}/${resource}?${query}`);
  const page = { model, store, timeline: new Timeline(model, store), load };
  const tabs = views.filter((view) => view.applies?.(model) ?? true);
  const here = { upload: `${root.dataset.upload}`, function: Number(root.dataset.function) };
  tabs.push(compareView(here, query, store, byId("actions")));
  const updateUrl = keepInUrl(store);

  byId("status").hidden = true;
  root.hidden = false;
  showAnswer(model, store, byId("answer"));
  showTarget(model, byId("target"), updateUrl);
  byId("timeline").replaceWith(page.timeline.element);
  showTabs(page, tabs, byId("tabs"), byId("stage"));
  fill(
    byId("side"),
    notes.attach(store, updateUrl),
    budget(page),
    inspector(model, store),
    new LiveList(model, store).element,
  );
  attachSearch(page, /** @type {HTMLInputElement} */ (byId("search")));
  attachShare(() => {
    updateUrl();
    return pictureOf([page], store.state.view);
  });
  attachKeys(page, tabs);
}
