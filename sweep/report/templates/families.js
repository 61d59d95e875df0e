// How do the families compare?

// Paul Tol's colour-blind safe hues, in an order that keeps neighbours apart. Markers differ too.
const LINE_COLOURS = ["#332288", "#ee7733", "#117733", "#cc3377", "#33bbee", "#999933", "#882255", "#44aa99", "#aa66cc", "#222222"];
const LINE_MARKERS = ["circle", "square", "diamond", "triangle-up", "x", "triangle-down", "star"];
const MOST_LINES = 60, UNNAMED = "#cfd5de";
const lineStyles = new Map();

/** Styles for the lines that are named. A name keeps its style on every chart, unless two on one would clash. */
function styleLines(names) {
  const taken = new Set(), styles = new Map();
  for (const name of [...names].sort((a, b) => lineStyles.has(b) - lineStyles.has(a))) {
    let place = lineStyles.get(name) ?? lineStyles.size;
    while (taken.has(place % LINE_COLOURS.length)) place++;
    taken.add(place % LINE_COLOURS.length);
    lineStyles.set(name, place);
    styles.set(name, { color: LINE_COLOURS[place % LINE_COLOURS.length], symbol: LINE_MARKERS[place % LINE_MARKERS.length] });
  }
  return styles;
}

function matrix(name, points) {
  const { show } = MEASURES[state.measure];
  const cells = new Map([...groupBy(points, point => point.model)].map(([model, rows]) => [model, bestBy(rows, point => point.hardware)]));
  const top = points.reduce((most, point) => Math.max(most, point[state.measure] || 0), 0);
  const columns = distinct(points, point => point.hardware).map(device => {
    const cell = model => cells.get(model).get(device), value = model => cell(model)?.[state.measure] ?? NaN;
    return {
      title: device, value, className: "figure heat", keep: true,
      show: (_, model) => !cell(model) ? "" : show(value(model)) || h("small", null, words(cell(model).status)),
      hint: model => cell(model) && (cell(model).reason || describe(cell(model)).join(", ")),
      paint: model => known(value(model)) && { background: `rgb(91 114 153 / ${(value(model) / top) ** 2 * 0.6 + 0.03})` },
    };
  });
  const family = model => cells.get(model).values().next().value.family;
  return table(name, [text("model", model => model, "name"), text("family", family, "aside"), ...columns], [...cells.keys()], { first: 2 * FEW_ROWS });
}

function measureBars(points) {
  const { show, axis, ticks } = MEASURES[state.measure], value = point => point[state.measure];
  const [shown, more] = someModels(ranked(points, state.measure));
  const ends = shown.map(point => rangeOf(point, state.measure).map(end => Math.abs(end - value(point)) || 0));
  return [bars(shown.map(point => point.model), [{
    x: shown.map(value), marker: { color: "#9fb0cc" }, hovertext: shown.map(point => tip(show(value(point)), describe(point))),
    error_x: { symmetric: false, arrayminus: ends.map(end => end[0]), array: ends.map(end => end[1]), color: INK, thickness: 1, width: 2 },
  }], { title: axis, tickformat: ticks, rangemode: "tozero" }), more];
}

function curve(axis, lines, styles, top) {
  const measure = MEASURES[state.measure];
  const along = rows => [...bestBy(rows, point => point[axis.key]).values()].sort((a, b) => a[axis.key] - b[axis.key]);
  const trace = (points, color, width, marker) => ({
    x: points.map(point => point && point[axis.key]), y: points.map(point => point && isOk(point) ? point[state.measure] : null),
    mode: marker ? "lines+markers" : "lines", marker: { color, ...marker }, line: { color, width, dash: axis.labels ? "dot" : "solid" },
    hovertext: points.map(point => point && tip(measure.show(point[state.measure]), `${axis.title}: ${axisLabel(axis, point[axis.key])}`, describe(point))),
  });
  const named = [...styles].filter(([name]) => lines.has(name)).map(([name, { color, symbol }]) => {
    const points = along(lines.get(name));
    return trace(points, color, axis.labels ? 1 : 2, { symbol, size: points.length <= 24 ? 7 : 3 });
  });
  // The unnamed lines are one trace with gaps, which plotly draws far sooner than many.
  const rest = [...lines].filter(([name]) => !styles.has(name)).flatMap(([, rows]) => [...along(rows), null]);
  const x = settingAxis(axis, [...lines.values()].flat().map(point => point[axis.key]));
  return chart([trace(rest, UNNAMED, 1), ...named], { x, y: { title: measure.axis, tickformat: measure.ticks, range: [0, 1.08 * top] }, height: 290 });
}

function curves(points, byDevice) {
  const key = point => byDevice ? point.hardware : point.model;
  const varying = FREE_AXES.filter(axis => axis.name !== "convention").map(axis => [axis, atHeld(points, axis.name)])
    .filter(([axis, rows]) => rows.some(isOk) && [...groupBy(rows, key).values()].some(line => distinct(line, point => point[axis.key]).length > 1));
  if (!varying.length) return null;
  const best = ranked(varying.flatMap(([, rows]) => rows), state.measure), running = distinct(best, key);
  const drawn = new Set(spread(running, MOST_LINES)), named = spread([...drawn], LINE_COLOURS.length), styles = styleLines(named);
  const others = drawn.size > named.length ? [[`${drawn.size - named.length} more: hover or filter to name them`, UNNAMED]] : [];
  return [
    legend([...named.map(name => [name, styles.get(name).color]), ...others]),
    grid(varying.map(([axis, rows]) => curve(axis, groupBy(rows.filter(point => drawn.has(key(point))), key), styles, best[0]?.[state.measure]))),
    running.length > drawn.size && note(`${drawn.size} of ${whole(running.length)} lines are drawn, evenly spaced by rank.`),
  ];
}

function familiesSection(points) {
  const charted = points.filter(point => point.charted), held = atHeld(charted);
  const measured = DATA.source === "predicted" ? points.filter(point => point.mfu_source === "measured") : [];
  if (!(charted.length > 1 && charted.some(isOk)) && measured.length < 2) return [];
  const title = `${DATA.source} ${MEASURES[state.measure].title}`.replace(/^./, letter => letter.toUpperCase());
  const models = distinct(charted, point => point.model).length, devices = distinct(charted, point => point.hardware).length;

  // A condensed page may have curves for only some of the devices.
  const [device, deviceMenu] = focus(charted, "hardware");
  const onDevice = charted.filter(point => point.hardware === device);
  const compared = [...bestBy(atHeld(onDevice), point => point.model).values()].filter(isOk);
  const shared = held.length > distinct(held, point => `${point.model}\n${point.hardware}`).length;
  const tuned = points.filter(point => point.mfu_source === DATA.source && point.ranked);
  const lines = curves(models > 1 ? onDevice : charted, models === 1);
  const views = [
    heldNote(charted, held),
    devices > 1 && held.length > 0 && view(`${title} by model and hardware`,
      state.tuned ? "Each cell is the best ranked set-up of its pair, so the settings differ. Hover to see them." : shared && "Where several points share a cell, it shows the best.",
      controls(FREE_AXES.length > 0 && toggle("Each pair at its own best settings", "tuned")), matrix("hardware", state.tuned ? tuned : held)),
    models > 1 && controls(deviceMenu),
    compared.length > 1 && view(`${title} on ${device}`, DATA.source === "predicted" ? "Whiskers span the 80% range." : "The best run of each model. Whiskers span its spread.", measureBars(compared)),
    lines ? view(`${title} over each axis, ${models > 1 ? `on ${device}` : `for ${charted[0].model}`}`,
      "One setting varies, and the others stay as above. A gap is a point that cannot run.", lines)
      : !DATA.wholeGrid && note("This condensed page has no curves for this choice. Sweep it alone to get them."),
    measured.length > 1 && view(`Measured ${MEASURES[state.measure].title} by model and hardware`,
      "The best run of each pair, whatever its settings.", matrix("measured-hardware", measured)),
  ].filter(Boolean);
  const measures = ["mfu", "tokens_per_s_per_device"].map(name => [name, MEASURES[name].title]);
  return views.length ? [controls(menu("show", measures, state.measure, value => { state.measure = value; }), heldControls(charted)), views] : [];
}
