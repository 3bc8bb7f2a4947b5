"use strict";

const $ = (id) => document.getElementById(id);

/** Build an element. Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const { style, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.style, style);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const percent = (fraction) => `${100 * fraction}%`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
