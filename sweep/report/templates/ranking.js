// Which set-ups are best?

const ranked = (points, measure) => points.filter(point => known(point[measure]))
  .sort((a, b) => MEASURES[measure].sign * (a[measure] - b[measure]));

function verdict(points, measure) {
  const [point] = ranked(points, measure);
  if (!point) return null;
  const { best, show } = MEASURES[measure], [where, ...how] = describe(point), range = rangeOf(point, measure);
  const beside = measure === "cost" ? `for ${compact(point.token_budget)} tokens in ${rounded(point.days)} days`
    : range[1] > range[0] && `range ${range.map(show).join(" to ")}`;
  return h("div", { className: "card" },
    h("div", { className: "note" }, points.length > 1 ? best : MEASURES[measure].title, " ", h("span", { className: `tag ${point.mfu_source}` }, point.mfu_source)),
    h("div", null, h("strong", null, show(point[measure])), " ", h("span", { className: "note" }, beside)),
    h("div", null, h("b", null, where)), h("div", { className: "note" }, how.join(", ")));
}

function summary(points, source) {
  const best = [...groupBy(ranked(points, "mfu"), point => point.model).values()].map(rows => rows[0]);
  const name = point => [h("b", null, modelName(point)), ` (${percent(point.mfu)} on ${deviceName(point)})`];
  return best.length > 1 && h("p", null, `Of ${whole(best.length)} models, each at its best set-up, `, name(best[0]),
    ` has the highest ${source} MFU and `, name(best.at(-1)), " the lowest.",
    distinct(best, point => `${point.seq_len} ${point.sequence} ${point.task}`).length > 1
      && " Their workloads differ.");
}

function commandOf(point) {
  const code = h("pre", null, point.command);
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(code);
    copy.textContent = await navigator.clipboard?.writeText(point.command).then(() => "Copied", () => null) ?? "Selected";
  });
  return h("div", { className: "command" }, code, copy);
}

function rankingSection(points) {
  const candidates = points.filter(point => point.ranked);
  if (!candidates.length) return [note("No set-up here can run. The reasons are at the end of the page.")];
  const measures = Object.keys(MEASURES).filter(measure => candidates.some(point => known(point[measure])));
  const rankBy = measures.includes(state.rankBy) ? state.rankBy : "mfu";
  const sources = groupBy(candidates, point => point.mfu_source);

  const all = ranked(candidates, rankBy);
  const ofEach = [...groupBy(all, point => `${point.mfu_source} ${point.model}`).values()].map(rows => rows[0]);
  const canFold = all.length > FEW_ROWS && distinct(all, point => point.model).length > 1;
  const rows = canFold && state.onePerModel ? ofEach : all;

  // A setting that all rows share is in the cards and the export, and would only widen the table.
  const ifVaried = (column, among = rows) => ({ ...column, hidden: distinct(among, column.value).length < 2 });
  const predicted = rows.filter(point => point.mfu_source === "predicted");
  const columns = [
    text("model", modelName, "name"),
    figure("MFU", point => point.mfu, percent),
    ifVaried(text("source", point => point.mfu_source)),
    figure("tokens/s/device", point => point.tokens_per_s_per_device),
    figure("memory (GB)", point => point.memory_gb),
    figure("days", point => point.days, rounded),
    figure("cost", point => point.cost),
    ifVaried(text("budget", point => compact(point.token_budget)), predicted),
    ifVaried(text("price/hour", point => exactly(point.price_per_device_hour)), predicted),
    ifVaried(text("hardware", deviceName)),
    ifVaried(figure("devices", point => point.devices)),
    ifVaried(text("batch × length", batchOf)),
    ifVaried(text("count", countOf)),
    ...["sequence", "task", "precision"].map(name => ifVaried(text(name, point => point[name]))),
    text("layout", layoutOf, "prose"),
    ifVaried(text("stack", point => point.stack)),
    ifVaried(text("run", point => point.run_name)),
    ...["hfu", "step_time_s", "step_time_low_s", "step_time_high_s", "extrapolated", "command"].map(name => ({ ...text(name, point => point[name]), hidden: true })),
  ];
  return [
    [...sources].map(([source, group]) => [summary(group, source), h("div", { className: "cards" }, measures.map(measure => verdict(group, measure)))]),
    controls(all.length > 1 && menu("rank by", measures.map(name => [name, MEASURES[name].title]), rankBy, value => { state.rankBy = value; }),
      canFold && toggle("Only each model's best", "onePerModel")),
    table("ranking", columns, rows, { detail: commandOf }),
    !DATA.allRanked && rows === all && note("This condensed table lists the best set-ups overall and of each model and device, so further down it skips some."),
  ];
}
