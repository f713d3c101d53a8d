/** The Waits tab: the code, with an arc from each hazard's producer to its consumer. */

import { element, fill, link } from "../../draw/dom.js";
import { ink, Surface } from "../../draw/surface.js";
import { Listing } from "../listing.js";
import { whenLoaded } from "./loading.js";
import { stepper } from "./stepper.js";

/** @import { Context } from "../../draw/surface.js" */
/** @import { FunctionPage, Page, View } from "./index.js" */

/**
 * `mirscope_report::explorer::Waits`.
 * @typedef {{headline: string, arcs: Arc[]}} Waits
 *
 * @typedef {object} Arc
 * @property {number} producer
 * @property {number} consumer
 * @property {number | null} nop
 * @property {string} summary
 * @property {number} needed
 * @property {number} present
 * @property {boolean} is_fault
 * @property {string} description
 */

const BOW = 34;

/** @type {View<FunctionPage>} */
export const waitsView = {
  id: "waits",
  label: "Waits",
  applies: (model) => model.data.summary.used !== null,
  create: (page) => whenLoaded(page, "waits", "view", (data) => build(page, data)),
};

/**
 * @param {Page} page
 * @param {Waits} data
 */
function build({ model, store }, { headline, arcs }) {
  const answer = element("p", "view-answer", headline);
  if (arcs.length === 0) return [answer];

  // The page opens on the peak, where there may be no arc to see.
  if (store.state.at === model.data.peak && !arcs.some((arc) => involves(arc, store.state.at))) {
    const inLoop = arcs.find((arc) => model.loopOf(arc.consumer) >= 0);
    store.select((arcs.find((arc) => arc.is_fault) ?? inLoop ?? arcs[0]).consumer);
  }
  const listing = new Listing(model, store);
  const surface = new Surface("Arcs from producers to consumers", (context) =>
    paintArcs(context, surface, listing, arcs),
  );
  surface.canvas.className = "strip";
  listing.list.onScroll = () => surface.invalidate();
  const code = element("div", "waits-code", listing.list.element, surface.canvas);
  code.style.setProperty("--figures", `${model.data.pressure.length}`);

  const detail = element("p", { className: "view-detail", role: "status" });
  /**
   * @param {string} role
   * @param {number} at
   */
  const place = (role, at) => link(`${role}: line ${model.lineOf(at)}`, () => store.select(at));
  const explain = () => {
    const chosen = arcs.filter((arc) => involves(arc, store.state.at)).slice(0, 3);
    const hint = "Select an S_NOP, or either end of an arc, for its rule.";
    fill(
      detail,
      chosen.length === 0 && element("span", "muted", hint),
      ...chosen.flatMap((arc) => [
        element("span", {}, arc.description),
        place("Producer", arc.producer),
        place("Consumer", arc.consumer),
      ]),
    );
    surface.invalidate();
  };
  explain();
  store.watch(["at"], explain);

  const consumers = [...new Set(arcs.map(({ consumer }) => consumer))];
  const hint = "Each arc needs some wait states between its ends. Any instruction counts as one.";
  const tools = [...stepper(store, consumers, "hazard"), element("span", "muted", hint)];
  return [answer, element("div", "toolbar", ...tools), code, detail];
}

/**
 * @param {Arc} arc
 * @param {number | null} at
 */
function involves({ producer, consumer, nop }, at) {
  return at !== null && [producer, consumer, nop].includes(at);
}

/**
 * @param {Context} context
 * @param {Surface} surface
 * @param {Listing} listing
 * @param {Arc[]} arcs
 */
function paintArcs(context, { width, height }, { list, rowOf, store }, arcs) {
  /** @param {number} instruction */
  const yOf = (instruction) => list.offsetOf(rowOf[instruction] + 0.5);
  /** @type {Set<number>} */
  const labelled = new Set();
  const inView = arcs.filter(({ producer, consumer }) =>
    [yOf(producer), yOf(consumer)].some((y) => y > 0 && y < height),
  );
  const isChosen = (/** @type {Arc} */ arc) => involves(arc, store.state.at);
  for (const arc of inView.toSorted((a, b) => +isChosen(b) - +isChosen(a))) {
    const [from, to] = [yOf(arc.producer), yOf(arc.consumer)];
    const isShort = arc.present < arc.needed;
    const usual = isChosen(arc) ? "accent" : "muted";
    ink(context, arc.is_fault ? "error" : isShort ? "warning" : usual);
    context.lineWidth = isChosen(arc) ? 2 : 1;
    context.setLineDash(isShort ? [4, 2] : []);
    const bow = Math.min(14 + Math.abs(to - from) / 6, BOW);
    context.beginPath();
    context.moveTo(2, from);
    context.bezierCurveTo(bow, from, bow, to, 6, to);
    context.stroke();
    context.fill(new Path2D(`M1 ${to} l7 -4 v8 z`));
    if (labelled.has(arc.consumer)) continue;
    labelled.add(arc.consumer);
    const counts = `needs ${arc.needed}, has ${arc.present}`;
    const whole = `${counts} · ${arc.summary}`;
    context.fillText(BOW + context.measureText(whole).width < width ? whole : counts, BOW, to);
  }
}
