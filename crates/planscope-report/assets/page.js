// Shows the view that the address names, and handles the keys that work everywhere.

const home = document.querySelector(".view");
const table = document.querySelector(".queries");
const listed = table ? wireTable(table) : () => all(document, ".view[id]").map((view) => `#${view.id}`);
const wired = new WeakSet();
let [current, homeScroll] = [home, 0];

async function unpack(view) {
  const bytes = Uint8Array.from(atob(view.dataset.packed), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  const markup = await new Response(stream).text();
  if (view.isConnected) view.outerHTML = markup;
}

async function route() {
  const named = () => document.getElementById(location.hash.slice(1))?.closest(".view") ?? home;
  while (named().dataset.packed) await unpack(named());
  const [view, left] = [named(), current];
  if (left === home) homeScroll = scrollY;
  left.hidden = true;
  view.hidden = false;
  current = view;
  if (!wired.has(view)) (wired.add(view), wirePlans(view));
  if (view === left) return;
  scrollTo(0, view === home ? homeScroll : 0);
  const origin = view === home && all(home, "td a").find((link) => link.hash === `#${left.id}`);
  (origin || view.querySelector("h1"))?.focus({ preventScroll: true });
}

function step(by) {
  const links = listed();
  const next = links[links.indexOf(`#${current.id}`) + by];
  if (next) location.hash = next;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  // Inside a notebook's frame, the browser would resolve the link against the notebook's address.
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    location.hash = link.getAttribute("href");
  }
  const button = event.target.closest("[data-step]");
  if (button) step(+button.dataset.step);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (event.key === "j") step(1);
  if (event.key === "k") step(-1);
  if (event.key === "Escape" && current !== home) location.hash = "#all";
  if (event.key === "/" && current === home && table) (event.preventDefault(), document.getElementById("filter").focus());
});

document.getElementById("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("DOMContentLoaded", route);
route();
