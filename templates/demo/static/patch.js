// Brings the page up to date by replacing only what has changed, so typed text, focus and scroll stay as they are.
const sources = new WeakMap(); // each part's HTML as the server sent it

const hasParts = (element) => element.hasAttribute("data-parts");
const foldName = (fold) => fold.querySelector("summary")?.textContent.replace(/\d+|s\b/g, "");

export function remember(part) {
  sources.set(part, part.outerHTML);
  if (hasParts(part)) [...part.children].forEach(remember);
}

export function redraw(region, html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  const focused = document.activeElement;
  patch(region, [...fresh.content.children]);
  // A tick that the App has undone leaves the HTML as it was.
  for (const box of region.querySelectorAll("input")) box.checked = box.defaultChecked;
  const toFocus = focused.isConnected ? focused : document.getElementById(focused.id);
  if (toFocus !== document.activeElement) toFocus?.focus({ preventScroll: true });
}

function patch(parent, wanted) {
  const existing = new Map([...parent.children].map((part) => [part.id, part]));
  const parts = wanted.map((fresh) => updated(existing.get(fresh.id), fresh));
  const kept = new Set(parts);
  for (const part of [...parent.children]) if (!kept.has(part)) part.remove();
  let next = parent.firstElementChild;
  for (const part of parts) {
    if (part === next) next = next.nextElementSibling;
    else parent.insertBefore(part, next);
  }
}

function updated(old, fresh) {
  if (old && hasParts(old)) {
    patch(old, [...fresh.children]);
    return old;
  }
  if (old && sources.get(old) === fresh.outerHTML) return old;
  remember(fresh);
  const opened = [...(old?.querySelectorAll("details[open]") ?? [])].map(foldName);
  for (const fold of fresh.querySelectorAll("details")) fold.open ||= opened.includes(foldName(fold));
  return fresh;
}
