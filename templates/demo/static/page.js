import { redraw, remember } from "./patch.js";

const POLL_MS = 400;
const byId = (id) => document.getElementById(id);
const posts = () => [...document.querySelectorAll("main .post")];
const dialog = byId("dialog");
let revision = document.body.dataset.revision;
let following = null; // after an action: where it was taken, and the posts that were there before it

function follow(place) {
  following = { place, before: new Set(posts().map((post) => post.id)) };
}

// The result is the App's newest post where the visitor acted, or else elsewhere, or else the visitor's own comment.
function showResult() {
  if (!following) return;
  const added = posts().filter((post) => !following.before.has(post.id));
  const ours = added.filter((post) => post.matches(".ours"));
  const result = ours.findLast((post) => following.place.contains(post)) ?? ours[0] ?? added.at(-1);
  if (!result) return;
  following.place.querySelector(".reply")?.scrollIntoView({ block: "nearest" });
  const isTall = result.offsetHeight > innerHeight / 2;
  result.scrollIntoView({ block: isTall ? "start" : "nearest" });
}

// Only where the plan scrolls by itself. On a phone the summary comes first.
function showFirstFinding() {
  const line = byId("file").querySelector(".discussed");
  if (line && byId("file").scrollTop === 0) byId("file").scrollTop = line.offsetTop;
}

async function poll() {
  try {
    const changes = await (await fetch(`/changes?since=${revision}`)).json();
    if (changes.revision !== revision) {
      revision = changes.revision;
      const hadThreads = document.querySelector(".thread");
      for (const [id, html] of Object.entries(changes.regions)) redraw(byId(id), html);
      if (!hadThreads) showFirstFinding();
      showResult();
    }
    byId("stopped").hidden = true;
  } catch {
    byId("stopped").hidden = false;
  }
  setTimeout(poll, POLL_MS);
}

// The response, if it is a good one. Otherwise the visitor is shown why not.
async function request(path, options) {
  const response = await fetch(path, options).catch(() => null);
  byId("problem").hidden = !response || response.ok;
  if (response && !response.ok) byId("problem").textContent = await response.text();
  return response?.ok ? response : null;
}

function send(path, fields = {}) {
  return request(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) });
}

function say(form, body) {
  follow(form.closest(".thread") ?? byId("timeline"));
  return send("/comment", { body, thread: form.dataset.thread });
}

async function openSheet(address) {
  const response = await request(address);
  if (!response) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  dialog.replaceChildren(page.querySelector(".sheet"));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".sheet-body").focus();
  byId("cited")?.scrollIntoView({ block: "center" });
}

function visit(link, event) {
  const opensElsewhere = link.origin !== location.origin || event.ctrlKey || event.metaKey || event.shiftKey;
  if (opensElsewhere) return;
  if (link.pathname === "/") return dialog.close();
  event.preventDefault();
  openSheet(link.href);
}

async function press(button) {
  const thread = button.closest(".thread");
  if (thread) follow(thread);
  else byId("timeline").scrollTop = 0;
  await send(button.dataset.post);
}

async function sendOffer(button) {
  button.disabled = true;
  if (!(await say(button.form, button.textContent))) button.disabled = false;
}

document.addEventListener("click", (event) => {
  const { target } = event;
  byId("problem").hidden = true;
  if (target === dialog) dialog.close(); // its backdrop
  else if (target.closest("a[href]")) visit(target.closest("a"), event);
  else if (target.matches("[data-post]")) press(target);
  else if (target.matches("[data-say]")) sendOffer(target);
});

document.addEventListener("change", async ({ target }) => {
  if (target.type !== "checkbox") return;
  const [, comment, line] = target.id.split("-").map(Number);
  follow(target.closest(".thread") ?? byId("timeline"));
  if (!(await send("/tick", { comment, line, ticked: target.checked }))) target.checked = !target.checked;
});

document.addEventListener("submit", async (event) => {
  if (event.target.method === "dialog") return;
  event.preventDefault();
  const box = event.target.elements.body;
  const body = box.value;
  box.value = "";
  box.blur(); // a phone's keyboard would cover the result
  if (!(await say(event.target, body))) box.value = body + box.value;
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.form?.requestSubmit();
});

// The page stops moving by itself once the visitor does anything else.
for (const name of ["wheel", "pointerdown", "keydown"]) {
  document.addEventListener(name, () => (following = null), { capture: true, passive: true });
}

document.querySelectorAll("[data-parts]").forEach(remember);
if (!location.hash) showFirstFinding();
poll();
