// Sorting and filtering the table of queries.

// Returns a function that lists the links of the matching queries, in the table's order.
function wireTable(table) {
  const [filter, more, nothing] = ["filter", "more", "nothing"].map((id) => document.getElementById(id));
  const chips = all(document, ".chip");
  const linkOf = (element) => (element.querySelector("a") ?? element).getAttribute("href");
  const points = new Map(all(document, ".board .point").map((point) => [linkOf(point), point]));
  const rows = [...table.tBodies[0].rows];
  let [matching, limit] = [rows, +table.dataset.firstRows];

  function apply() {
    const verdicts = chips.filter((chip) => chip.ariaPressed === "true").map((chip) => chip.dataset.verdict);
    const words = filter.value.toLowerCase().split(/\s+/);
    const matches = (row) =>
      (!verdicts.length || verdicts.some((verdict) => row.classList.contains(verdict))) &&
      words.every((word) => `${row.cells[0].textContent} ${row.dataset.words ?? ""}`.toLowerCase().includes(word));
    matching = rows.filter(matches);
    const [kept, shown] = [new Set(matching), new Set(matching.slice(0, limit))];
    for (const row of rows) {
      row.hidden = !shown.has(row);
      points.get(linkOf(row))?.classList.toggle("out", !kept.has(row));
    }
    nothing.hidden = matching.length > 0;
    more.hidden = matching.length <= limit;
    more.textContent = `Show all ${matching.length.toLocaleString("en")} queries`;
  }

  function sort(header) {
    const column = header.cellIndex;
    const ascending = header.ariaSort ? header.ariaSort === "descending" : column === 0;
    all(table, "th").forEach((each) => each.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const names = new Intl.Collator("en", { numeric: true });
    const figure = (row) => +row.cells[column].dataset.sort;
    const name = (row) => row.querySelector("a").textContent;
    const order = (a, b) => (column === 0 ? names.compare(name(a), name(b)) : figure(a) - figure(b));
    // A row without the figure comes last in either direction.
    rows.sort((a, b) => isNaN(figure(a)) - isNaN(figure(b)) || (ascending ? order(a, b) : order(b, a)) || 0);
    table.tBodies[0].append(...rows);
    apply();
  }

  table.addEventListener("click", ({ target }) => {
    if (target.closest("th")) sort(target.closest("th"));
    else if (!target.closest("a") && getSelection().isCollapsed) target.closest("tr")?.querySelector("a").click();
  });
  table.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = matching[matching.indexOf(event.target.closest("tr")) + step];
    if (next) (event.preventDefault(), next.querySelector("a").focus());
  });
  for (const type of ["mouseover", "mouseout", "focusin", "focusout"]) {
    table.tBodies[0].addEventListener(type, ({ target }) => {
      points.get(linkOf(target.closest("tr") ?? target))?.classList.toggle("lit", /over|in$/.test(type));
    });
  }
  for (const chip of chips) {
    chip.addEventListener("click", () => (chip.setAttribute("aria-pressed", chip.ariaPressed !== "true"), apply()));
  }
  filter.addEventListener("input", apply);
  more.addEventListener("click", () => ((limit = Infinity), apply()));
  apply();
  return () => matching.map(linkOf);
}
