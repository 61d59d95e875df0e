// Tables, controls and charts. Text reaches the page only as text nodes, and plotly only through `inert`.

const INK = "#1c2430", MUTED = "#5a6675", RULE = "#e4e8ee", SLATE = "#5b7299";
const FONT = getComputedStyle(document.body).fontFamily;
const FEW_MODELS = 40, FEW_ROWS = 12, MORE_ROWS = 200;
const narrow = matchMedia("(max-width: 640px)");

function h(tag, properties, ...children) {
  const { style, ...rest } = properties ?? {};
  const element = Object.assign(document.createElement(tag), rest);
  Object.assign(element.style, style);
  element.append(...children.flat(Infinity).filter(child => child || child === 0));
  return element;
}

const note = (...text) => h("p", { className: "note" }, text);
const view = (title, caption, ...body) => h("div", { className: "view" }, h("h3", null, title), caption && note(caption), body);
const grid = (...cells) => h("div", { className: "grid" }, cells);
const button = (text, onclick) => h("button", { type: "button", onclick }, text);
const legend = entries => h("ul", { className: "legend" },
  entries.map(([name, background]) => h("li", null, h("i", { style: { background } }), name)));

/** A menu of [value, text] options, or plain text where there is no choice. */
function menu(title, options, current, choose) {
  if (options.length < 2) return h("span", { className: "control" }, h("span", null, title), h("b", null, options[0]?.[1]));
  const select = h("select", { name: title, onchange: () => { choose(options[select.selectedIndex][0]); render(); } },
    options.map(([value, text]) => h("option", { selected: value === current }, text)));
  return h("label", { className: "control" }, h("span", null, title), select);
}

const toggle = (title, key) => h("label", { className: "toggle" },
  h("input", { type: "checkbox", name: key, checked: state[key], onchange: () => { state[key] = !state[key]; render(); } }), title);
const controls = (...items) => items.flat().some(Boolean) && h("div", { className: "controls" }, items);

function csvCell(value) {
  if (typeof value !== "string") return known(value) ? String(Number.isInteger(value) ? value : +value.toPrecision(7)) : "";
  // A spreadsheet would run these as formulas.
  return `"${(/^\s*[=+\-@]|^[\t\r]/.test(value) ? "'" + value : value).replaceAll('"', '""')}"`;
}

function download(name, lines) {
  const text = "\ufeff" + lines.map(cells => cells.map(csvCell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const text = (title, value, className = "") => ({ title, value, className });
const figure = (title, value, show = whole) => ({ title, value, show, className: "figure" });

/** A table that sorts and exports. A column has `title` and `value`, and may have `show`, `paint` and `keep`. */
function table(name, columns, rows, { detail, first = FEW_ROWS } = {}) {
  const filled = value => typeof value === "string" ? value !== "" : known(value);
  const exported = columns.filter(column => column.keep || rows.some(row => filled(column.value(row))));
  const shown = exported.filter(column => !column.hidden);
  const root = h("div", { className: "table", id: `table-${name}` });
  const compare = new Intl.Collator("en", { numeric: true }).compare;
  let limit = first, sorted = null, sign = 1;

  function sortBy(column) {
    sign = sorted === column ? -sign : column.show ? -1 : 1;
    sorted = column;
    rows = rows.map(row => [column.value(row), row]).sort(([a], [b]) =>
      filled(b) - filled(a) || sign * (typeof a === "string" ? compare(a, b) : a - b)).map(([, row]) => row);
    const left = root.firstChild.scrollLeft;
    draw();
    root.firstChild.scrollLeft = left;
    root.querySelector("[aria-sort] button").focus({ preventScroll: true });
  }

  function line(row) {
    const cells = shown.map(column => h("td", { className: column.className, style: column.paint?.(row), title: column.hint?.(row) ?? "" },
      column.show ? column.show(column.value(row), row) : column.value(row)));
    if (!detail) return h("tr", null, cells);
    const more = h("tr", { hidden: true, className: "detail" }, h("td", { colSpan: shown.length + 1 }, detail(row)));
    const open = button("command", () => { more.hidden = !more.hidden; open.ariaExpanded = !more.hidden; });
    return [h("tr", null, cells, h("td", { className: "last" }, open)), more];
  }

  function draw() {
    const header = shown.map(column => h("th", { className: column.className, ariaSort: column !== sorted ? null : sign > 0 ? "ascending" : "descending" },
      button(column.title, () => sortBy(column))));
    const lines = () => [exported.map(column => column.title), ...rows.map(row => exported.map(column => column.value(row)))];
    root.replaceChildren(
      h("div", { className: "scroll" }, h("table", null,
        h("thead", null, h("tr", null, header, detail && h("th", { className: "last" }))), h("tbody", null, rows.slice(0, limit).map(line)))),
      h("div", { className: "foot" },
        rows.length > limit && [`${whole(limit)} of ${whole(rows.length)} rows`, button("Show more", () => { limit += MORE_ROWS; draw(); })],
        button("Export CSV", () => download(name, lines()))));
  }
  draw();
  return root;
}

/** Plotly reads tags in any text it is given. */
const inert = value => String(value).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const tip = (...lines) => lines.flat().filter(Boolean).map(inert).join("<br>");

function short(name, most = narrow.matches ? 22 : 34) {
  return inert(name.length <= most ? name : `${name.slice(0, most / 2 - 1)}…${name.slice(1 - most / 2)}`);
}

const undrawn = new Map();

/** A chart, drawn once it is on the page. `x` and `y` are plotly axes with a plain `title`. */
function chart(traces, { x, y, height = 320, ...layout }) {
  const axis = ({ title, ...rest }) => ({
    automargin: true, fixedrange: true, zeroline: false, gridcolor: RULE, linecolor: RULE, ticklabelstandoff: 4,
    title: { text: inert(title ?? ""), standoff: 10, font: { size: 12, color: MUTED } }, ...rest,
  });
  const element = h("div", { className: "chart", role: "img", style: { height: `${height}px` },
    ariaLabel: `Chart: ${[y.title, x.title].filter(Boolean).join(" against ")}` });
  undrawn.set(element, () => Plotly.newPlot(element, traces.map(trace => ({ hoverinfo: "text", ...trace })), {
    xaxis: axis(x), yaxis: axis(y), showlegend: false, hovermode: "closest", margin: { l: 8, r: 16, t: 8, b: 8 },
    font: { family: FONT, size: 12, color: INK }, hoverlabel: { align: "left", bgcolor: "white", font: { color: INK } },
    ...layout,
  }, { displayModeBar: false, responsive: true }));
  return element;
}

/** Horizontal bars, one line for each name. Positions, not categories, so that a name is never read as a date. */
function bars(names, traces, x) {
  const places = names.map((_, place) => place);
  return chart(traces.map(trace => ({ type: "bar", orientation: "h", y: places, ...trace })), {
    x, y: { tickvals: places, ticktext: names.map(name => short(name)), range: [names.length - 0.5, -0.5], showgrid: false },
    height: 62 + (names.length > 16 ? 19 : 24) * Math.max(names.length, 1.5), minreducedheight: 24, barmode: "stack", bargap: 0.25,
  });
}

/** The x axis over the values of a setting: logarithmic where they span much, with ticks at real values. */
function settingAxis(axis, values) {
  const sorted = [...new Set(values)].sort((a, b) => a - b), last = sorted.at(-1);
  if (axis.labels) {
    const ticks = spread(sorted, 8);
    return { title: axis.title, tickvals: ticks, ticktext: ticks.map(value => short(axis.labels[value], 18)), showgrid: false };
  }
  const log = sorted[0] > 0 && last / sorted[0] >= 8 && sorted[sorted.length >> 1] < 0.4 * last;
  const size = value => value >= 2 ** 20 && value % 2 ** 20 === 0 && value < 1e9 ? `${value / 2 ** 20}M`
    : value >= 1024 && value % 1024 === 0 && value < 1e9 ? `${value / 1024}k`
    : value >= 1e9 ? value.toExponential().replace("+", "") : exactly(value);
  const ticks = sorted.length <= 12 ? { tickvals: sorted, ticktext: sorted.map(size) } : { tickformat: "~s" };
  return { title: axis.title, type: log ? "log" : "linear", ...ticks };
}

/** Menus for the values at which the charts hold each setting. */
function heldControls(points, wanted = () => true) {
  const followers = [...groupBy(DATA.axes.filter(axis => axis.noted && wanted(axis)), axis => axis.follows)]
    .map(([leader, axes]) => note(`Set by the ${words(leader)}: ${axes.map(axis => axis.title).join(", ")}.`));
  const menus = FREE_AXES.filter(wanted).map(axis => {
    const held = state.held[axis.key];
    if (!DATA.wholeGrid) return menu(axis.title, [[held, axisLabel(axis, held)]]);
    const values = spread(distinct(points, point => point[axis.key]).sort((a, b) => a - b), 300);
    const options = [...new Set([...values, ...held === BEST ? [] : [held]])].map(value => [value, axisLabel(axis, value)]);
    if (axis.name !== "convention") options.push([BEST, "the best of all"]);
    return menu(axis.title, options, held, value => { state.held[axis.key] = value; });
  });
  return [...menus, ...followers];
}

/** The model or device that a view looks at closely, and its menu. By default, the one with most points that run. */
function focus(points, column) {
  const groups = [...groupBy(points, point => point[column])];
  const names = groups.map(([name]) => name);
  const merit = rows => sum(rows, isOk) + (column === "model" ? distinct(LAYERS_OF.get(rows[0].workload) ?? [], row => row.component).length / 100 : 0);
  const name = names.includes(state[column]) ? state[column]
    : groups.map(([name, rows]) => [name, merit(rows)]).sort((a, b) => b[1] - a[1])[0]?.[0];
  return [name, names.length > 1 && menu(column, names.map(name => [name, name]), name, value => { state[column] = value; })];
}

/** The points of as many models as a chart can hold, and a switch for the rest. */
function someModels(points) {
  if (points.length <= 1.25 * FEW_MODELS) return [points, null];
  const shown = spread(points, state.everyModel ? 500 : FEW_MODELS);
  return [shown, controls(note(`${whole(shown.length)} of ${whole(points.length)} models, evenly spaced.`), toggle("Show more", "everyModel"))];
}

/** Names the models that a view leaves out, as happens where runs of different grids are joined. */
function heldNote(points, held) {
  const present = new Set(held.map(point => point.model)), absent = distinct(points, point => point.model).filter(name => !present.has(name));
  return absent.length > 0 && note(!held.length ? "No point has these settings. Choose others, or change the filters."
    : `Without a point at these settings: ${absent.slice(0, FEW_ROWS).join(", ")}${absent.length > FEW_ROWS ? " and more" : ""}.`);
}
