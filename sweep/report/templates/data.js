// The page's tables, the reader's choices, and the selections that every view shares.

const DATA = JSON.parse(document.getElementById("data").textContent);
const ARRAYS = { Int32: Int32Array, Float32: Float32Array, Float64: Float64Array };
const BEST = "best";

function inflate(packed) {
  const text = atob(packed), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// A row is an index behind getters, which is far quicker to build than an object with sixty fields.
async function readTable(columns) {
  class Row { constructor(index) { this.index = index; } }
  const lengths = await Promise.all(Object.entries(columns).map(async ([name, column]) => {
    const values = new ARRAYS[column.kind](await inflate(column.values).arrayBuffer());
    const texts = column.texts && await inflate(column.texts).json();
    const get = texts ? function () { return texts[values[this.index]]; } : function () { return values[this.index]; };
    Object.defineProperty(Row.prototype, name, { get });
    return values.length;
  }));
  return Array.from({ length: lengths[0] }, (_, index) => new Row(index));
}

const [POINTS, LAYERS, REJECTED] = await Promise.all(
  ["points", "layers", "rejected"].map(name => readTable(DATA.tables[name])));

function groupBy(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const name = key(row);
    if (groups.has(name)) groups.get(name).push(row); else groups.set(name, [row]);
  }
  return groups;
}

const distinct = (rows, key) => [...new Set(rows.map(key))];
const sum = (rows, value) => rows.reduce((total, row) => total + (value(row) || 0), 0);
const known = Number.isFinite;
const isOk = point => point.status === "ok";
const spread = (items, most) => items.length <= most ? items
  : Array.from({ length: most }, (_, i) => items[Math.round(i * (items.length - 1) / (most - 1))]);

const LAYERS_OF = groupBy(LAYERS, row => row.workload);
const FREE_AXES = DATA.axes.filter(axis => !axis.follows);

const state = {
  filters: { model: new Set(), family: new Set(), hardware: new Set() },
  held: Object.fromEntries(FREE_AXES.map(axis => [axis.key, axis.held])),
  rankBy: "mfu", measure: "mfu", onePerModel: true, everyModel: false, tuned: false, model: null, hardware: null,
};

const filtered = rows => rows.filter(row =>
  Object.entries(state.filters).every(([column, chosen]) => !chosen.size || chosen.has(row[column])));

/** The points at the held value of every axis but the named one. */
function atHeld(points, but) {
  const axes = FREE_AXES.filter(axis => axis.name !== but && state.held[axis.key] !== BEST);
  return points.filter(point => point.charted && axes.every(axis => point[axis.key] === state.held[axis.key]));
}

/** For each key, the point that is best by the charted measure. A rejected one stands in only where none runs. */
function bestBy(points, key) {
  const merit = point => isOk(point) ? point[state.measure] : known(point.train_flops) - 2;
  const better = (a, b) => merit(b) > merit(a) ? b : a;
  return new Map([...groupBy(points, key)].map(([name, rows]) => [name, rows.reduce(better)]));
}

const formatter = options => {
  const format = new Intl.NumberFormat("en-US", options);
  return value => known(value) ? format.format(value) : "";
};
const whole = formatter({ maximumFractionDigits: 0 });
const exactly = formatter({ maximumFractionDigits: 6 });
const rounded = formatter({ maximumSignificantDigits: 3 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const percent = formatter({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });
const change = formatter({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1, signDisplay: "exceptZero" });
const words = name => name.replaceAll("_", " ");
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

const MEASURES = {
  mfu: { title: "MFU", axis: "MFU (% of dense peak)", show: percent, ticks: ".2~%", sign: -1, best: "Highest MFU" },
  tokens_per_s_per_device: { title: "tokens/s/device", axis: "tokens/s per device", show: whole, ticks: "~s", sign: -1, best: "Most tokens/s per device" },
  cost: { title: "cost", show: whole, sign: 1, best: "Lowest cost" },
};

const axisLabel = (axis, value) => axis.labels ? axis.labels[value] ?? "" : exactly(value);
const modelName = point => `${point.model} ${point.model_edits}`.trim();
const deviceName = point => `${point.hardware} ${point.hardware_edits}`.trim();
const countsItself = point => point.flops_source.startsWith("own:");
const countOf = point => countsItself(point) ? point.flops_source : point.convention;
const batchOf = point => [point.global_batch, point.seq_len].filter(known).map(whole).join(" × ");

/** A measure at the slow and the fast end of a point's range of step times. */
const rangeOf = (point, measure) =>
  [point.step_time_high_s, point.step_time_low_s].map(seconds => point[measure] * point.step_time_s / seconds);

function layoutOf(point) {
  const degrees = ["tp", "pp", "cp", "ep", "vp"].filter(name => point[name] > 1).map(name => name + point[name]);
  const recompute = point.recompute && point.recompute !== "none" && `${point.recompute} recompute`;
  const sharding = point.sharding !== "none" && point.sharding;
  return [degrees.join(" "), sharding, known(point.micro_batch) && `mb${point.micro_batch}`, recompute]
    .filter(Boolean).join(", ");
}

function describe(point) {
  const devices = known(point.devices) ? `${whole(point.devices)} × ` : "";
  const task = point.task !== "pretrain" && point.task;
  return [`${modelName(point)} on ${devices}${deviceName(point)}`, `${batchOf(point)} tokens`, point.precision, task,
    layoutOf(point), countOf(point) !== "exact" && `counted as ${countOf(point)}`].filter(Boolean);
}
