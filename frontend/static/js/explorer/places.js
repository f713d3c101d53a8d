/** Links that name a place as the file does: `#line=120` or `#loop=bb.3`. */

/** @import { Span } from "../draw/numbers.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

/**
 * Turns such a place into the selection, now and whenever the address gets one.
 * @param {Model} model
 * @param {Store} store
 * @param {(loop: Span) => number | undefined} [focus] what to select in a loop, if not its start
 */
export function followPlaces(model, store, focus) {
  const follow = () => {
    const { line, loop, ...options } = store.state.options;
    if (line === undefined && loop === undefined) return;
    store.set({ options });
    const range = loop ? extentOf(model, loop) : null;
    if (range) store.select(focus?.(range) ?? range[0], { range });
    else if (/^\d+$/.test(line)) store.select(model.instructionNear(Number(line)));
  };
  follow();
  store.watch(["options"], follow);
}

/**
 * From the first instruction of the innermost loop around a block to its last.
 * @param {Model} model
 * @param {string} name
 * @returns {Span | null}
 */
function extentOf(model, name) {
  const { blocks } = model.data;
  const loop = blocks.loop[blocks.name.indexOf(name)] ?? -1;
  const inside = [...blocks.name.keys()].filter((block) => model.isInLoop(block, loop));
  if (inside.length === 0) return null;
  return [blocks.start[inside[0]], blocks.start[inside[inside.length - 1] + 1]];
}
