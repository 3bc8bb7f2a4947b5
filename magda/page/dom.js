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

/** Replace what a node holds. As in `element`, what is false is left out. */
const fill = (node, ...children) => node.replaceChildren(...children.flat().filter(Boolean));
const notice = (...content) => element("p", { className: "notice" }, ...content);
const button = (text, onclick, ariaLabel = null) => element("button", { type: "button", onclick, ariaLabel }, text);

const percent = (fraction) => `${100 * fraction}%`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** A time on the hospital's own clock, as a DICOM or a record states it. */
const statedTime = (time) => time.slice(0, 16).replace("T", " ");
/** An instant, on the reader's clock. */
const clockTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
