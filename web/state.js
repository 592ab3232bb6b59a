// SPDX-License-Identifier: BSD-2-Clause
// What the reader has chosen. It outlives the views, which are made anew with each set of data.

export const chosen = {
  /** @type {string | null} */
  rowKind: null,
  /** @type {string | null} */
  columnKind: null,
  search: '',
  focusedNode: '',
  outcome: '',
  extraRows: 0,
  showsEveryDomain: false,
};

export const redraws = new EventTarget();

export function redraw() {
  redraws.dispatchEvent(new Event('wanted'));
}

/** @param {Partial<typeof chosen>} changes */
export function choose(changes) {
  Object.assign(chosen, changes);
  redraw();
}
