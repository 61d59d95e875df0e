// Why do the trainers disagree?

const excess = point => point ? point.train_flops / point.exact_flops - 1 : NaN;

/** The components that a trainer counts differently, each as a share of the exact count, and where each starts. */
function steps(exact, theirs) {
  const flops = (point, name) => flopsOf(layersOf(point).filter(row => row.component === name));
  // Stored to seven digits, so anything smaller than this is rounding.
  const moves = distinct([...layersOf(exact), ...layersOf(theirs)], row => row.component)
    .map(name => ({ name, size: (flops(theirs, name) - flops(exact, name)) / exact.exact_flops }))
    .filter(move => Math.abs(move.size) > 1e-6).sort((a, b) => b.size - a.size);
  let reached = 0;
  const placed = moves.map(({ name, size }) => ({ name: words(name), size, start: (reached += size) - size, colour: PART_OF.get(name).colour }));
  return [...placed, { name: "in all", size: reached, start: 0, colour: INK }];
}

function waterfalls(exact, trainers) {
  const all = trainers.map(point => steps(exact, point)), ends = [0, ...all.flat().map(step => step.start + step.size)];
  const low = Math.min(...ends), high = Math.max(...ends), pad = (high - low) * 0.35;
  const slight = formatter({ style: "percent", maximumSignificantDigits: 1, signDisplay: "exceptZero" });
  const label = size => (Math.abs(size) < 0.001 ? slight : change)(size);
  const x = { title: "change from the exact count (%)", tickformat: ".2~%", zeroline: true, zerolinecolor: "#c9d0da", range: [low - pad, high + pad], nticks: 5 };
  return h("div", { className: "grid small" }, all.map((moves, i) => h("div", null, h("h4", null, `${trainers[i].convention}: ${label(moves.at(-1).size)}`),
    moves.length === 1 ? note("The same count, component by component.") : bars(moves.map(move => move.name), [{
      x: moves.map(move => move.size), base: moves.map(move => move.start), marker: { color: moves.map(move => move.colour) },
      text: moves.map(move => label(move.size)), textposition: "outside", cliponaxis: false, constraintext: "none",
      hovertext: moves.map(move => tip(move.name, `${rounded(move.size * exact.exact_flops / 1e12)} TFLOPs a step`)),
    }], x))));
}

function conventionsSection(points) {
  const charted = points.filter(point => point.charted && !countsItself(point) && known(excess(point)));
  const trainers = distinct(charted, point => point.convention).filter(name => name !== "exact");
  if (!trainers.length) return [];
  const ofWorkload = axis => axis.name !== "convention" && ["seq_len", "global_batch", "model_edits", "sequence", "task"].includes(axis.column);
  const held = atHeld(charted, "convention"), [model, modelMenu] = focus(held, "model");
  // A step between two counts means something only for one and the same workload.
  const workload = point => [point.model_edits, point.sequence, point.seq_len, point.global_batch, point.task].join("\n");
  const byModel = new Map([...groupBy(held, point => point.model)].map(([name, rows]) => {
    const fullest = [...groupBy(rows, workload).values()].map(alike => bestBy(alike, point => point.convention));
    return [name, fullest.reduce((a, b) => b.size > a.size ? b : a)];
  }));
  const any = name => byModel.get(name).values().next().value;
  const columns = [
    text("model", name => name, "name"),
    ...trainers.map(trainer => figure(trainer, name => excess(byModel.get(name).get(trainer)), change)),
    figure("exact (PFLOPs a step)", name => any(name).exact_flops / 1e15, rounded), text("batch × length", name => batchOf(any(name))),
  ];
  const counts = byModel.get(model), exact = counts?.get("exact");
  const compared = exact && hasLayers(exact) ? trainers.map(name => counts.get(name)).filter(point => point && hasLayers(point)) : [];
  return [
    note("Each trainer counts a step's FLOPs by its own rules, so at the same speed it logs an MFU that is higher or lower by these shares."),
    controls(heldControls(charted, ofWorkload), modelMenu),
    heldNote(charted, held),
    compared.length > 0 && view(`From the exact count to each trainer's, for ${model}`, null, waterfalls(exact, compared)),
    held.length > 0 && !exact && note("To see the steps by component, add exact to the sweep's conventions."),
    held.length > 0 && view("Each trainer's FLOPs against the exact count", null, table("conventions", columns, [...byModel.keys()])),
  ];
}
