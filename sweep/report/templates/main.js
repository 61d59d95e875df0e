// The filters, and drawing the page.

const SECTIONS = { ranking: rankingSection, families: familiesSection, layers: layersSection, conventions: conventionsSection, trust: trustSection };
const MOST_OPTIONS = 300;
const byId = id => document.getElementById(id);

function filter(column, chosen) {
  const names = distinct([...POINTS, ...REJECTED], row => row[column]).filter(Boolean).sort(new Intl.Collator("en", { numeric: true }).compare);
  if (names.length < 2) return null;
  const count = h("b", null, "all"), list = h("div", { className: "options" });
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${column}`, oninput: listOptions });
  const matching = () => names.filter(name => name.toLowerCase().includes(search.value.trim().toLowerCase()));

  function changed() {
    count.textContent = !chosen.size ? "all" : chosen.size > 1 ? `${chosen.size} of ${names.length}` : [...chosen][0];
    render();
  }
  function listOptions() {
    const found = matching();
    list.replaceChildren(...found.slice(0, MOST_OPTIONS).map(name => h("label", null,
      h("input", { type: "checkbox", value: name, checked: chosen.has(name), onchange: () => { if (!chosen.delete(name)) chosen.add(name); changed(); } }), name)),
      found.length > MOST_OPTIONS ? note("Search to see the rest.") : "");
  }
  const set = wanted => () => { chosen.clear(); wanted().forEach(name => chosen.add(name)); listOptions(); changed(); };
  listOptions();
  return h("details", { className: "filter", id: `filter-${column}` }, h("summary", null, column, " ", count),
    h("div", null, search, list, h("div", { className: "foot" }, button("Only these", set(matching)), button("Clear", set(() => [])))));
}

let drawing = 0;

async function render() {
  const turn = ++drawing, points = filtered(POINTS), { scrollY } = window;
  const active = document.activeElement, within = active?.closest("section");
  document.body.ariaBusy = true;
  undrawn.clear();
  document.querySelectorAll(".js-plotly-plot").forEach(element => Plotly.purge(element));
  byId("nothing").hidden = points.length + filtered(REJECTED).length > 0;
  for (const [id, build] of Object.entries(SECTIONS)) {
    const content = points.length || id === "trust" ? build(points).flat(Infinity).filter(Boolean) : [];
    byId(id).querySelector("div").replaceChildren(...content);
    byId(id).hidden = !content.length && id !== "trust";
  }
  byId("contents").replaceChildren(...[...document.querySelectorAll("section:not([hidden])")]
    .map(section => h("a", { href: `#${section.id}` }, section.dataset.name)));
  [...within?.querySelectorAll("[name]") ?? []].find(control => control.name === active.name)?.focus({ preventScroll: true });
  scrollTo({ top: scrollY });

  // One chart at a time, the nearest to the reader first. The rest follow unasked, so that the page prints whole.
  const distance = chart => Math.abs(chart.getBoundingClientRect().top - innerHeight / 3);
  while (turn === drawing && undrawn.size) {
    await new Promise(resume => setTimeout(resume, window.Plotly ? 0 : 50));
    if (!window.Plotly) document.body.append(h("script", { text: byId("plotly").text }));
    if (turn !== drawing) return;
    const nearest = [...undrawn.keys()].reduce((a, b) => distance(b) < distance(a) ? b : a), draw = undrawn.get(nearest);
    undrawn.delete(nearest);
    await draw();
  }
  if (turn === drawing) document.body.ariaBusy = false;
}

byId("static").remove();
byId("filters").append(...Object.entries(state.filters).map(entry => filter(...entry)).filter(Boolean));
const closeFilters = but => document.querySelectorAll(".filter").forEach(menu => { menu.open &&= menu.contains(but); });
document.addEventListener("pointerdown", event => closeFilters(event.target));
document.addEventListener("keydown", event => event.key === "Escape" && closeFilters(null));
render();
