// Where do the FLOPs and the time go?

// After Okabe and Ito: blues for attention, greens for recurrence, warm for feed-forward. The first match counts.
const PARTS = [
  ["vision tower", "#cc79a7", /^vision/],
  ["attention projections", "#8ccbf0", /^attention_(?!core)/],
  ["attention core", "#0072b2", /^attention_core/],
  ["sparse indexer", "#1f2d6b", /^indexer/],
  ["recurrence projections", "#8fd9bf", /^recurrence_proj/],
  ["recurrence and convolution", "#00795a", /^recurrence|^convolution/],
  ["dense MLP", "#f0dd62", /^mlp/],
  ["routed experts", "#e69f00", /^routed/],
  ["shared expert and router", "#b84a00", /^shared|^router|expert/],
  ["hyper-connections and layer inputs", "#b9a5dc", /^hyper_connection|^per_layer_input/],
  ["LoRA", "#772255", /^lora/],
  ["embedding and head", "#a3a9b3", /^head|^embedding/],
  ["multi-token prediction", "#4d535c", /^mtp/],
  ["model's own count", "#7d8ca3", /^own_count/],
  ["other", "#dcdfe4", /^/],
].map(([name, colour, pattern]) => ({ name, colour, pattern }));
const PART_OF = new Map(distinct(LAYERS, row => row.component).map(name => [name, PARTS.find(part => part.pattern.test(name))]));

const TIME_COLOURS = {
  matmul: "#c9b98a", attention: "#0072b2", memory_bound: "#6fc2c9", recompute: "#9970ab",
  communication: "#cc5566", bubble: "#e3d5e8", optimizer: "#3b3b3b",
};
const BYTES_PER_ELEMENT = 2, SMALL_MULTIPLES = 6;

const layersOf = point => LAYERS_OF.get(point.workload) ?? [];
const flopsOf = rows => sum(rows, row => row.count * row.train_flops);
const hasLayers = point => flopsOf(layersOf(point)) > 0;
const shareOf = (rows, part) => flopsOf(rows.filter(row => PART_OF.get(row.component) === part)) / flopsOf(rows);
const partsIn = points => PARTS.filter(part => points.some(point => shareOf(layersOf(point), part) > 0));
const partsLegend = parts => legend(parts.map(part => [part.name, part.colour]));
const SHARE_AXIS = { tickformat: ".0%", range: [0, 1] };

function shareBars(points, parts, share, title) {
  const described = points.map(describe);
  const traces = parts.map(part => {
    const x = points.map(point => share(point, part));
    return { x, marker: { color: part.colour }, hovertext: described.map((lines, i) => tip(`${part.name}: ${percent(x[i])}`, lines)) };
  });
  return [partsLegend(parts), bars(points.map(point => point.model), traces, { ...SHARE_AXIS, title })];
}

function sharesOverLength(points) {
  const axis = FREE_AXES.find(axis => axis.name === "seq_len");
  const lines = !axis ? [] : [...groupBy(atHeld(points, axis.name).filter(hasLayers), point => point.model).values()]
    .map(rows => [...bestBy(rows, point => point.seq_len).values()].sort((a, b) => a.seq_len - b.seq_len)).filter(line => line.length > 1);
  if (!lines.length) return null;
  // One of each make-up first, so that six panels show six kinds of model.
  const kinds = [...groupBy(lines, line => partsIn(line.slice(0, 1)).map(part => part.name).join()).values()];
  const shown = [...new Set([...spread(kinds, SMALL_MULTIPLES).map(kind => kind[0]), ...lines])].slice(0, SMALL_MULTIPLES);
  const panels = shown.map(line => {
    const x = line.map(point => point.seq_len);
    const traces = partsIn(line).map(part => {
      const y = line.map(point => shareOf(layersOf(point), part));
      return { x, y, stackgroup: "all", mode: "lines", line: { width: 0, color: part.colour }, fillcolor: part.colour,
        hovertext: y.map((share, i) => tip(`${part.name}: ${percent(share)}`, `${whole(x[i])} tokens`)) };
    });
    return h("div", null, h("h4", null, line[0].model),
      chart(traces, { x: settingAxis(axis, x), y: { ...SHARE_AXIS, title: "share of training FLOPs" }, height: 220 }));
  });
  return view("FLOPs against sequence length", lines.length > shown.length && `${shown.length} of ${whole(lines.length)} models. Filter to see others.`,
    partsLegend(partsIn(shown.flat())), h("div", { className: "grid small" }, panels));
}

function strip(point) {
  const layers = [];
  for (const row of layersOf(point).filter(row => row.layers)) {
    for (const [first, last = first] of row.layers.split(",").map(span => span.split("-").map(Number))) {
      for (let index = first; index <= last; index++) (layers[index] ??= []).push(row);
    }
  }
  const cost = rows => sum(rows, row => row.train_flops), tallest = layers.reduce((most, rows) => Math.max(most, cost(rows)), 0);
  const cells = layers.map((rows, index) => {
    let reached = 0;
    const shares = PARTS.map(part => [part, cost(rows.filter(row => PART_OF.get(row.component) === part)) / cost(rows)]).filter(([, share]) => share > 0);
    const stops = shares.map(([part, share]) => `${part.colour} ${reached}% ${reached += 100 * share}%`);
    return h("i", {
      title: [`layer ${index}: ${rounded(cost(rows) / 1e12)} TFLOPs a step`, ...shares.map(([part, share]) => `${part.name} ${percent(share)}`)].join("\n"),
      style: { height: `${100 * cost(rows) / tallest}%`, background: `linear-gradient(to top, ${stops})` },
    });
  });
  return layers.length > 0 && h("div", { className: "strip" }, h("span", null, point.model, " ", h("small", null, plural(layers.length, "layer"))),
    h("div", { style: { gap: layers.length > 128 ? "0" : "1px" } }, cells));
}

function roofline(point) {
  const ridge = 1000 * point.peak_tflops / point.memory_bw_gbs, passes = point.global_batch / (point.micro_batch || 1);
  const roof = intensity => point.peak_tflops * Math.min(1, intensity / ridge), work = rows => sum(rows, row => row.count * row.hardware_flops);
  const marks = [...groupBy(layersOf(point), row => PART_OF.get(row.component))].map(([part, rows]) => ({
    part, share: work(rows) / work(layersOf(point)),
    intensity: work(rows) / (BYTES_PER_ELEMENT * sum(rows, row => row.count * (row.activations_moved + passes * row.weights_moved))),
  })).filter(mark => known(mark.intensity) && mark.intensity > 0).sort((a, b) => b.share - a.share);
  if (!known(ridge) || !marks.length) return null;
  const xs = [ridge, ...marks.map(mark => mark.intensity)], ends = [Math.min(...xs) / 3, ridge, Math.max(...xs) * 2.5];
  const label = (y, text, yanchor) => ({ x: 1, xref: "paper", xanchor: "right", y: Math.log10(y), yanchor, text, showarrow: false, font: { color: MUTED } });
  const achieved = point.hfu * point.peak_tflops, floor = Math.min(roof(ends[0]), achieved / 2 || Infinity);
  const traces = [
    { x: ends, y: ends.map(roof), mode: "lines", line: { color: INK, width: 1.5 }, hoverinfo: "skip" },
    { x: [ends[0], ends[2]], y: [achieved, achieved], mode: "lines", line: { color: SLATE, dash: "dash", width: 1.5 }, hoverinfo: "skip" },
    { x: marks.map(mark => mark.intensity), y: marks.map(mark => roof(mark.intensity)), mode: "markers",
      marker: { color: marks.map(mark => mark.part.colour), size: marks.map(mark => 8 + 26 * Math.sqrt(mark.share)), opacity: 1, line: { color: "white", width: 1 } },
      hovertext: marks.map(mark => tip(mark.part.name, `${rounded(mark.intensity)} FLOPs per byte`, `${percent(mark.share)} of the FLOPs run`)) },
  ];
  const annotations = [{ ...label(point.peak_tflops, `${inert(point.precision)} peak: ${whole(point.peak_tflops)}`, "bottom"), yshift: 14 },
    ...known(achieved) ? [label(achieved, `whole step, ${point.mfu_source === "measured" ? "measured" : "predicted"}: ${rounded(achieved)}`, "top")] : []];
  const scale = { type: "log", dtick: "D2", tickformat: ",~r", minorloglabels: "complete" };
  return [partsLegend(marks.map(mark => mark.part)), chart(traces, {
    x: { title: "arithmetic intensity (FLOPs per byte)", ...scale, dtick: narrow.matches ? 1 : "D2" },
    y: { title: "TFLOP/s per device", ...scale, range: [floor, point.peak_tflops * (point.peak_tflops / floor) ** 0.2].map(Math.log10) }, annotations })];
}

function layersSection(points) {
  const charted = points.filter(point => point.charted);
  if (!charted.some(hasLayers)) return [];
  const [device, deviceMenu] = focus(charted, "hardware");
  const held = atHeld(charted), counted = [...bestBy(held.filter(hasLayers), point => point.model).values()];
  const [shown, more] = someModels(counted), parts = partsIn(shown), strips = shown.map(strip).filter(Boolean);

  const onDevice = bestBy(held.filter(point => point.hardware === device), point => point.model);
  const timeParts = DATA.timeParts.map(name => ({ name: words(name), colour: TIME_COLOURS[name], seconds: point => point[`time_${name}_s`] }));
  const timed = [...onDevice.values()].filter(point => isOk(point) && timeParts.some(part => part.seconds(point) > 0));
  const [timedShown, timedMore] = someModels(timed);

  const [model, modelMenu] = focus([...onDevice.values()].filter(hasLayers), "model");
  const roof = model !== undefined && roofline(onDevice.get(model));
  return [
    controls(heldControls(charted)),
    heldNote(charted, held),
    held.length > 0 && !counted.length && note("This page has no layers for these settings."),
    counted.length > 0 && view("FLOPs by component", null,
      shareBars(shown, parts, (point, part) => shareOf(layersOf(point), part), "share of training FLOPs"), more),
    sharesOverLength(charted),
    strips.length > 0 && view("Layer by layer", "A bar for each decoder layer, first to last. Its height is its training FLOPs beside the model's costliest layer.",
      partsLegend(partsIn(shown).filter(part => shown.some(point => layersOf(point).some(row => row.layers && PART_OF.get(row.component) === part && row.train_flops > 0)))), strips),
    controls(deviceMenu),
    timed.length > 0 && view(`Predicted step time on ${device}`, null,
      shareBars(timedShown, timeParts, (point, part) => part.seconds(point) / point.step_time_s, "share of step time"), timedMore),
    roof && view(`Roofline of ${model} on ${device}`,
      "Each component sits on its ceiling, sized by its FLOPs. On the slope, memory bandwidth limits it. Bytes assume 16-bit elements, before tensor parallelism.",
      controls(modelMenu), roof),
  ];
}
