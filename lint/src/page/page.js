"use strict";
const all = (root, selector) => [...root.querySelectorAll(selector)];
const graphs = all(document, ".graph");

function wire(graph) {
  const table = graph.querySelector(".grid table");
  if (!table) return;
  const buttons = all(table, "button");
  const byKey = (key) => buttons.find((button) => button.dataset.pick === key);
  const column = (heading) => [...table.rows].map((row) => row.cells[heading.cellIndex]);

  function fold(button, isOpen) {
    button.setAttribute("aria-expanded", isOpen);
    for (const part of all(table, `[data-inside=${button.dataset.pick}]`)) {
      for (const each of part.cells ? [part] : column(part)) each.hidden = !isOpen;
    }
    for (const cell of column(button.parentNode)) cell.classList.toggle("open", isOpen);
  }

  function pick(button) {
    const key = button.dataset.pick;
    for (const old of all(graph, ".picked")) old.classList.remove("picked");
    for (const cell of column(button.parentNode)) cell.classList.add("picked");
    graph.querySelector(`.strip [data-pick=${key}]`)?.classList.add("picked");
    for (const panel of all(graph, "[data-details]")) panel.hidden = panel.dataset.details !== key;
    // The grid is one stop for Tab, however many steps it has.
    for (const other of buttons) other.tabIndex = other === button ? 0 : -1;
  }

  function go(button) {
    const heading = button.parentNode;
    if (heading.hidden) fold(byKey(heading.dataset.inside), true);
    pick(button);
    button.focus({ preventScroll: true });
    reveal(heading);
  }

  // scrollIntoView would leave it under the sticky names.
  function reveal(heading) {
    const grid = table.parentNode;
    const left = heading.offsetLeft - table.rows[0].cells[0].offsetWidth;
    const right = heading.offsetLeft + heading.offsetWidth - grid.clientWidth;
    grid.scrollLeft = Math.min(left, Math.max(right, grid.scrollLeft));
    const used = column(heading).slice(1).filter((cell) => cell.firstChild && cell.offsetHeight);
    if (!used.length) return;
    const top = used[0].offsetTop - heading.offsetHeight;
    const bottom = used.at(-1).offsetTop + used.at(-1).offsetHeight - grid.clientHeight;
    grid.scrollTop = Math.min(top, Math.max(bottom, grid.scrollTop));
  }

  graph.addEventListener("click", ({ target }) => {
    const key = target.closest("[data-pick]")?.dataset.pick;
    const button = key ? byKey(key) : buttons[target.closest(".grid td")?.cellIndex - 1];
    if (!button) return;
    if (!key) return pick(button);
    const expanded = button.getAttribute("aria-expanded");
    if (expanded) fold(button, expanded === "false");
    go(button);
  });

  table.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const shown = buttons.filter((button) => !button.parentNode.hidden);
    const at = shown.indexOf(event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: shown.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (shown[to]) go(shown[to]);
  });

  const costliest = all(graph, ".strip span").reduce((a, b) => (+b.style.flexGrow > +a.style.flexGrow ? b : a));
  const first = byKey(costliest.dataset.pick);
  pick(byKey(first.parentNode.dataset.inside) ?? first);
  graph.addEventListener("shown", () => reveal(table.querySelector("th.picked")));
}

function showGraph() {
  const named = graphs.find((graph) => `#${graph.id}` === location.hash);
  const chosen = named ?? graphs.find((graph) => !graph.hidden);
  graphs.forEach((graph, index) => {
    graph.hidden = graph !== chosen;
    document.querySelector("nav").children[index].setAttribute("aria-current", graph === chosen);
  });
  chosen?.dispatchEvent(new Event("shown"));
  if (named) scrollTo(0, 0);
}

graphs.forEach(wire);
showGraph();
addEventListener("hashchange", showGraph);
