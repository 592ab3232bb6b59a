// SPDX-License-Identifier: BSD-2-Clause
// Views describe elements, and draw() changes only what differs, so that focus and selections
// outlive a frame. A string only ever becomes a text node or an attribute's value, never markup.

/** @typedef {{tag: string, props: Record<string, any>, children: (Shape | string)[]}} Shape */
/** @typedef {Shape | string | number | false | null | undefined} Part */

/** @type {WeakMap<Node, Shape>} */
const drawnShapes = new WeakMap();

/**
 * @param {string} tag
 * @param {Record<string, any> | null} [props] attributes, `style` as an object, and on* handlers
 * @param {...(Part | Part[] | Part[][])} parts
 * @returns {Shape}
 */
export function h(tag, props, ...parts) {
  // What is left out keeps its place, so that its siblings keep their elements.
  const children = parts.flat(2).map((part) => (part === 0 ? '0' : part || ''));
  return {
    tag,
    props: props ?? {},
    children: children.map((part) => (typeof part === 'number' ? String(part) : part)),
  };
}

/** @type {(element: HTMLElement, name: string, value: any) => void} */
function setProp(element, name, value) {
  if (name === 'style') {
    element.removeAttribute('style');
    for (const key in value) element.style.setProperty(key, value[key]);
  } else if (name.startsWith('on') || (name === 'value' && element.localName !== 'option')) {
    Reflect.set(element, name, value ?? null);
  } else if (value === undefined || value === null || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value);
  }
}

/** @type {(parent: Element, node: ChildNode | undefined, shape: Shape | string) => ChildNode} */
function update(parent, node, shape) {
  if (typeof shape === 'string') {
    if (!(node instanceof Text)) return new Text(shape);
    if (node.data !== shape) node.data = shape;
    return node;
  }
  const drawn = node && drawnShapes.get(node);
  if (node && drawn === shape) return node;

  const before = drawn?.tag === shape.tag ? drawn.props : null;
  const space = shape.tag === 'svg' ? 'http://www.w3.org/2000/svg' : parent.namespaceURI;
  const element = /** @type {HTMLElement} */ (
    before ? node : document.createElementNS(space, shape.tag)
  );
  draw(element, shape.children);
  for (const name in { ...before, ...shape.props })
    if (before?.[name] !== shape.props[name]) setProp(element, name, shape.props[name]);
  drawnShapes.set(element, shape);
  return element;
}

/** @type {(parent: Element, shapes: (Shape | string)[]) => void} */
export function draw(parent, shapes) {
  const nodes = [...parent.childNodes];
  shapes.forEach((shape, index) => {
    const node = update(parent, nodes[index], shape);
    if (!nodes[index]) parent.append(node);
    else if (node !== nodes[index]) nodes[index].replaceWith(node);
  });
  for (const node of nodes.slice(shapes.length)) node.remove();
}

/** @type {(title: string, tools: Part | Part[], ...body: (Part | Part[])[]) => Shape} */
export function card(title, tools, ...body) {
  const heading = h('header', null, h('h2', null, title), h('div', { class: 'tools' }, tools));
  return h('section', { class: 'card', 'aria-label': title }, heading, ...body);
}

/**
 * @param {string[]} headings those of numeric columns start with ">"
 * @param {(Part | Part[])[][]} rows
 */
export function table(headings, rows) {
  const align = headings.map((heading) => (heading.startsWith('>') ? { class: 'number' } : null));
  const head = headings.map((heading, i) => h('th', align[i], heading.replace(/^>/, '')));
  const body = rows.map((row) =>
    h(
      'tr',
      null,
      row.map((cell, i) => h('td', align[i], cell)),
    ),
  );
  return h(
    'div',
    { class: 'scrolls' },
    h('table', null, h('thead', null, h('tr', null, head)), h('tbody', null, body)),
  );
}

/**
 * @param {string} label
 * @param {[string, string][]} options each one's value and text
 * @param {string} value
 * @param {(value: string) => void} choose
 */
export function choice(label, options, value, choose) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ event) => choose(event.target.value);
  const items = options.map(([key, text]) => h('option', { value: key }, text));
  return h(
    'label',
    null,
    `${label} `,
    h('select', { value, onchange, 'aria-label': label }, items),
  );
}

/** @type {(text: string, onclick: () => void, label?: string) => Shape} */
export function button(text, onclick, label) {
  return h('button', { type: 'button', onclick, 'aria-label': label, title: label }, text);
}

/** @type {(...parts: Part[]) => Shape} */
export function note(...parts) {
  return h('p', { class: 'note' }, parts);
}
