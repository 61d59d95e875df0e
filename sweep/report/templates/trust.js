// How far can I trust it?

function median(values) {
  values.sort((a, b) => a - b);
  return (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
}

function measuredAgainstPredicted(measured) {
  const error = point => point.predicted_mfu / point.mfu - 1, paired = measured.filter(point => known(error(point)));
  const top = 1.15 * paired.reduce((most, point) => Math.max(most, point.mfu, point.predicted_mfu), 0);
  const scale = { tickformat: ".0%", range: [0, top] };
  const scatter = paired.length > 0 && chart([
    { x: [0, top], y: [0, top], mode: "lines", line: { color: MUTED, width: 1, dash: "dash" }, hoverinfo: "skip" },
    { x: paired.map(point => point.mfu), y: paired.map(point => point.predicted_mfu), mode: "markers", marker: { color: INK, size: 8, opacity: 0.75 },
      hovertext: paired.map(point => tip(`measured ${percent(point.mfu)}, predicted ${percent(point.predicted_mfu)}`, point.source, describe(point))) },
  ], { x: { title: "measured MFU (% of dense peak)", ...scale }, y: { title: "predicted MFU (% of dense peak)", ...scale }, height: 360 });
  const caption = paired.length > 0 && `The prediction is off by a median of ${percent(median(paired.map(point => Math.abs(error(point)))))} `
    + `of the measured value, over ${plural(paired.length, "run")}. On the dashed line the two agree.`;
  return view(paired.length ? "Measured against predicted" : "Measured runs", caption, scatter && h("div", { className: "square" }, scatter), table("measured", [
    text("model", modelName, "name"), figure("measured MFU", point => point.mfu, percent), figure("predicted MFU", point => point.predicted_mfu, percent),
    figure("error", error, change), figure("logged MFU", point => point.logged_mfu, percent),
    figure("TFLOP/s", point => point.mfu * point.peak_tflops), figure("logged TFLOP/s", point => point.logged_tflops_per_device), text("hardware", deviceName),
    figure("devices", point => point.devices), text("batch × length", batchOf),
    { ...text("log", point => point.source), show: source => source.replace(/^\S*\//, ""), hint: point => point.source },
  ], measured));
}

function ranges(predicted) {
  const rows = [...groupBy(predicted, point => point.extrapolated)];
  const end = place => ([, points]) => median(points.map(point => rangeOf(point, "mfu")[place] / point.mfu - 1));
  return view("Ranges of the predictions",
    "The median 80% range of MFU, relative to the prediction, by what lies outside the calibration data." + (DATA.wholeGrid ? "" : " Only the points on this page are counted."),
    table("ranges", [
      text("extrapolated in", ([what]) => what || "nothing", "prose"), figure("points", ([, points]) => points.length),
      figure("low end", end(0), change), figure("high end", end(1), change),
    ], rows.sort((a, b) => b[1].length - a[1].length), { first: 6 }));
}

function peaks(points) {
  const key = point => [deviceName(point), point.precision, point.peak_tflops, point.memory_bw_gbs].join("\n");
  const rows = [...groupBy(points.filter(point => known(point.peak_tflops)), key).values()].map(group => group[0]);
  return rows.length > 0 && view("Peaks", "Dense, for one device as a framework counts them.", table("peaks", [
    text("hardware", deviceName, "name"), text("precision", point => point.precision),
    figure("peak (TFLOP/s)", point => point.peak_tflops, formatter({ maximumFractionDigits: 1 })), figure("memory bandwidth (GB/s)", point => point.memory_bw_gbs),
  ], rows, { first: 6 }));
}

function rejections(groups) {
  return view(`Rejected: ${plural(sum(groups, group => group.points), "point")}`,
    "They have no MFU and are never ranked. Reasons that differ only in their figures share a row, which shows the first.", table("rejected", [
      text("model", group => group.model, "name"), text("hardware", group => group.hardware), figure("points", group => group.points),
      text("status", group => words(group.status)), text("reason", group => group.reason, "prose"),
      figure("least memory needed (GB)", group => group.status === "out_of_memory" ? group.memory_gb : NaN),
    ], groups, { first: 8 }));
}

function trustSection(points) {
  const running = groupBy(points.filter(isOk), point => point.mfu_source), rejected = filtered(REJECTED);
  return [
    running.has("measured") && measuredAgainstPredicted(running.get("measured")),
    grid(running.has("predicted") && ranges(running.get("predicted")), peaks(points)),
    rejected.length > 0 && rejections(rejected),
  ];
}
