// Why do the trainers disagree?

const excess = point => point ? point.train_flops / point.exact_flops - 1 : NaN;

function steps(exact, theirs) {
  const total = flopsOf(layersOf(exact)), flops = (point, name) => flopsOf(layersOf(point).filter(row => row.component === name));
  // Stored to seven digits, so anything smaller than this is rounding.
  const moves = distinct([...layersOf(exact), ...layersOf(theirs)], row => row.component)
    .map(name => ({ name, size: (flops(theirs, name) - flops(exact, name)) / total }))
    .filter(move => Math.abs(move.size) > 1e-6).sort((a, b) => b.size - a.size);
  let reached = 0;
  const starts = moves.map(move => (reached += move.size) - move.size), sizes = [...moves.map(move => move.size), reached];
  const names = [...moves.map(move => words(move.name)), "in all"];
  const label = size => size && Math.abs(size) < 0.0005 ? (size > 0 ? "+" : "-") + "<0.1%" : change(size);
  const ends = [0, ...starts, reached], low = Math.min(...ends), high = Math.max(...ends), pad = (high - low) * 0.3;
  return h("div", null, h("h4", null, `${theirs.convention}: ${change(reached)}`), !moves.length ? note("The same count, component by component.") : bars(names, [{
    x: sizes, base: [...starts, 0], marker: { color: [...moves.map(move => PART_OF.get(move.name).colour), INK] },
    text: sizes.map(size => inert(label(size))), textposition: "outside", cliponaxis: false, constraintext: "none",
    hovertext: sizes.map((size, i) => tip(names[i], `${rounded(size * total / 1e12)} TFLOPs a step`)),
  }], { title: "change from the exact count (%)", tickformat: "+.1~%", zeroline: true, zerolinecolor: MUTED, range: [low - pad, high + pad], nticks: 5 }));
}

function conventionsSection(points) {
  const charted = points.filter(point => point.charted && known(excess(point)));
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
    text("model", name => name, "name"), text("batch × length", name => batchOf(any(name))),
    figure("exact (PFLOPs a step)", name => any(name).exact_flops / 1e15, rounded),
    ...trainers.map(trainer => figure(trainer, name => excess(byModel.get(name).get(trainer)), change)),
  ];
  const counts = byModel.get(model), exact = counts?.get("exact");
  const compared = exact && hasLayers(exact) ? trainers.map(name => counts.get(name)).filter(point => point && hasLayers(point)) : [];
  return [
    note("Each trainer counts a step's FLOPs by its own rules, so at the same speed it logs an MFU that is higher or lower by these shares."),
    controls(heldControls(charted, ofWorkload), modelMenu),
    !held.length && note(NOTHING_HELD),
    compared.length > 0 && view(`From the exact count to each trainer's, for ${model}`, null, h("div", { className: "grid small" }, compared.map(point => steps(exact, point)))),
    held.length > 0 && !exact && note("To see the steps by component, add exact to the sweep's conventions."),
    held.length > 0 && view("Each trainer's FLOPs against the exact count", "An empty cell is a model or task that the trainer cannot count.", table("conventions", columns, [...byModel.keys()])),
  ];
}
