// Selecting changes and nodes in a view's plans, and the links between two plans.

const all = (root, selector) => [...root.querySelectorAll(selector)];

function wirePlans(view) {
  const plans = view.querySelector(".plans");
  if (!plans) return;
  const trees = all(plans, ".tree");
  const nodes = trees.map((tree) => new Map(all(tree, ".node").map((node) => [+node.dataset.node, node])));
  const links = plans.querySelector(".links");
  const inspector = plans.querySelector(".inspector");
  const sideOf = (element) => trees.indexOf(element.closest(".tree"));
  const partnerOf = (node) => nodes[1 - sideOf(node)]?.get(+node.dataset.partner);
  const isShown = (element) => !element.closest(".fold:not([open]) > :not(summary)");
  const unmark = (name) => all(plans, `.${name}`).forEach((node) => node.classList.remove(name));

  function reveal(node) {
    const fold = node.closest(".fold");
    if (fold) fold.open = true;
  }

  function drawLinks() {
    if (!links) return;
    const { top, width } = links.getBoundingClientRect();
    const height = (node) => node.getBoundingClientRect().top - top + 15;
    const paths = [...nodes[0].values()].flatMap((node) => {
      const partner = partnerOf(node);
      if (!partner || !isShown(node) || !isShown(partner)) return [];
      const [from, to] = [height(node), height(partner)];
      const path = document.createElementNS(links.namespaceURI, "path");
      path.setAttribute("d", `M3 ${from}C${width * 0.3} ${from} ${width * 0.7} ${to} ${width - 1} ${to}`);
      path.classList.toggle("changed", node.matches(".changed"));
      path.classList.toggle("lit", [node, partner].some((end) => end.matches(".selected, .concerned")));
      return [path];
    });
    links.replaceChildren(...paths.filter((path) => !path.matches(".lit")), ...paths.filter((path) => path.matches(".lit")));
  }

  function selectNode(node) {
    unmark("selected");
    inspector.hidden = !node;
    if (node) {
      const both = [node, partnerOf(node)].filter(Boolean);
      both.forEach((each) => (each.classList.add("selected"), reveal(each)));
      const key = trees.map((_, side) => `${both.find((each) => sideOf(each) === side)?.dataset.node ?? ""},`).join("");
      const sheet = plans.querySelector(`template[data-nodes="${key}"]`);
      inspector.lastElementChild.replaceChildren(sheet.content.cloneNode(true));
    }
    drawLinks();
  }

  function selectNote(note) {
    unmark("concerned");
    all(view, ".note").forEach((each) => each.setAttribute("aria-pressed", each === note));
    const ids = note ? JSON.parse(note.dataset.nodes) : [];
    const concerned = ids.flatMap((list, side) => list.map((id) => nodes[side]?.get(id))).filter(Boolean);
    concerned.forEach((node) => (node.classList.add("concerned"), reveal(node)));
    plans.classList.toggle("narrowed", concerned.length > 0);
    selectNode(null);
    if (concerned.length) enter(concerned.at(-1));
    for (const node of [concerned.at(-1), concerned[0]]) node?.scrollIntoView({ block: "nearest" });
  }

  // The inspector may lie over the foot of the window.
  function keepInSight(element) {
    element.scrollIntoView({ block: "nearest" });
    const [box, cover] = [element.getBoundingClientRect(), inspector.getBoundingClientRect()];
    if (!inspector.hidden && box.right > cover.left) scrollBy(0, Math.max(0, box.bottom + 16 - cover.top));
  }

  // The plans are one stop for the Tab key, and the arrow keys move within them.
  function enter(stop) {
    all(plans, '[tabindex="0"]').forEach((each) => (each.tabIndex = -1));
    stop.tabIndex = 0;
  }

  function neighbour(from, key) {
    const side = sideOf(from);
    const stops = (tree) => all(tree, ".node, summary").filter(isShown);
    const own = stops(trees[side]);
    const across = trees[side + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? NaN)];
    if (across) return partnerOf(from) ?? stops(across)[own.indexOf(from)] ?? stops(across).at(-1);
    const at = own.indexOf(from);
    return own[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: own.length - 1 }[key]];
  }

  view.addEventListener("click", ({ target }) => {
    const [note, node] = [target.closest(".note"), target.closest(".node")];
    if (note) selectNote(note.ariaPressed === "true" ? null : note);
    if (node) (selectNode(node), enter(node), keepInSight(node));
    if (target.closest(".close")) selectNode(null);
  });
  view.addEventListener("keydown", (event) => {
    const next = event.target.closest(".tree") && !event.altKey && neighbour(event.target, event.key);
    if (next) {
      event.preventDefault();
      if (next.matches(".node")) selectNode(next);
      enter(next);
      next.focus({ preventScroll: true });
      keepInSight(next);
    } else if (event.key === "Escape" && view.querySelector('.selected, .note[aria-pressed="true"]')) {
      event.stopPropagation();
      selectNote(null);
    }
  });
  // A fold opens and closes with its twin in the other plan.
  plans.addEventListener("toggle", ({ target: fold }) => {
    const twin = partnerOf(fold.previousElementSibling)?.nextElementSibling;
    if (twin?.matches(".fold")) twin.open = fold.open;
    drawLinks();
  }, true);
  addEventListener("resize", () => view.hidden || drawLinks());
  enter(nodes[0].get(0));
  drawLinks();
}
