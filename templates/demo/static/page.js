const POLL_MS = 400;
const byId = (id) => document.getElementById(id);
const shown = new Map();
let revision = document.body.dataset.revision;
let following = false; // after a comment, the timeline scrolls to what comes of it

const foldKey = (fold) => `${fold.closest("article").id} ${fold.querySelector("summary")?.textContent.split(" ")[0]}`;

// The comment box is in no region, so typed text is safe. Folds, focus and scroll are carried over.
function redraw(region, html) {
  const folds = new Map([...region.querySelectorAll("details")].map((fold) => [foldKey(fold), fold.open]));
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  const top = region.scrollTop;
  const entries = region.children.length;
  const hadThreads = region.querySelector(".thread");
  region.innerHTML = html;
  for (const fold of region.querySelectorAll("details")) fold.open = folds.get(foldKey(fold)) ?? fold.open;
  region.scrollTop = top;
  if (focused) byId(focused)?.focus({ preventScroll: true });
  if (region.id === "timeline" && following && region.children.length > entries) region.scrollTop = region.scrollHeight;
  if (!hadThreads && top === 0) showFirstThread(region);
}

function showFirstThread(region) {
  const line = region.querySelector(".discussed");
  if (line) region.scrollTop = (line.previousElementSibling ?? line).offsetTop;
}

async function poll() {
  try {
    const changes = await (await fetch(`/changes?since=${revision}`)).json();
    revision = changes.revision;
    for (const [id, html] of Object.entries(changes.regions)) {
      if (shown.get(id) !== html) redraw(byId(id), html);
      shown.set(id, html);
    }
    byId("stopped").hidden = true;
  } catch {
    byId("stopped").hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

async function send(path, fields = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) };
  const response = await fetch(path, request).catch(() => null);
  byId("problem").hidden = !response || response.ok;
  if (response && !response.ok) byId("problem").textContent = await response.text();
  return Boolean(response?.ok);
}

document.addEventListener("click", ({ target }) => {
  byId("problem").hidden = true;
  if (!target.matches("button[data-press]")) return;
  following = false;
  byId("timeline").scrollTop = 0;
  send(`/press/${target.id}`);
});

document.addEventListener("change", async ({ target }) => {
  if (target.type !== "checkbox") return;
  const [, comment, line] = target.id.split("-").map(Number);
  if (!(await send("/tick", { comment, line, ticked: target.checked }))) target.checked = !target.checked;
});

byId("composer").addEventListener("submit", async (event) => {
  event.preventDefault();
  const box = event.target.elements.body;
  const body = box.value;
  box.value = "";
  following = true;
  if (!(await send("/comment", { body }))) box.value = body + box.value;
});

showFirstThread(byId("file"));
poll();
