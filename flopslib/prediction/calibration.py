"""Fitting the constants to measured runs: the most probable offsets, given how far each may stray."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flopslib.errors import InputError
from flopslib.prediction.constants import PRIORS, Constants, bounded
from flopslib.prediction.costs import costs_of
from flopslib.prediction.coverage import subjects, traits
from flopslib.prediction.grid import ALL_REASONS, INVALID, evaluate
from flopslib.prediction.layout import Floats, Integers, Plan
from flopslib.prediction.machine import Figures, figures_of
from flopslib.prediction.profile import Profile
from flopslib.prediction.rules import UNEVEN
from flopslib.prediction.runs import Setup, Setups
from flopslib.prediction.search import choose
from flopslib.prediction.timing import step_times

NOISE = {"dense": 0.03, "moe": 0.045}
"""How far a run may lie from a perfect prediction, as a log ratio. Beyond it an error counts linearly."""
ROUNDS, STEPS, NUDGE = 3, 12, 1e-4
FOLDS, FEWEST_GROUPS = 10, 8
"""With fewer groups of a kind than this, cross-validation says too little to set its range."""
MAX_RUNS, MAX_UNKNOWNS = 5_000, 2_000
# A user's cluster may be slower as a whole, for reasons that a few runs cannot tell apart.
CLUSTER_PRIORS = PRIORS._replace(busy=PRIORS.busy._replace(all=1.5, device=3))
UNFITTED = Profile(offsets={}, ranges={"dense": (0.6, 1.6), "moe": (0.5, 2), "extrapolated": (0.5, 2)})


class Calibration(NamedTuple):
    """A profile, and for each run its predicted speed over the measured one."""

    profile: Profile
    before: Floats
    fitted: Floats
    left_out: Floats | None
    """With its (model, device) group left out of the fit. None if there is but one group."""
    kinds: list[str]


def calibrate(runs: Sequence[Setup], measured: Sequence[float], base: Profile) -> Calibration:
    """Adapt `base` to runs measured in tokens per second and device."""
    if len(runs) > MAX_RUNS:
        raise InputError(f"There are {len(runs):,} runs; the limit for a calibration is {MAX_RUNS:,}.")
    setups, rates = Setups.of(runs), np.array(measured)
    table = hashlib.sha256(" ".join(sorted(f"{rate:.4g}" for rate in rates)).encode()).hexdigest()[:16]
    columns = evaluate(*setups, base)
    for index in np.flatnonzero(columns["status"].codes == INVALID).tolist():
        if (reason := ALL_REASONS[columns["reason"].codes[index]]) not in UNEVEN:
            raise InputError(f"The run of {runs[index].model.name} at {rates[index]:g} tokens/s is invalid: {reason}.")
    before = setups.rates(columns) / rates
    if table == base.table:
        # These runs are in it already, and must not count twice.
        base = UNFITTED
    groups = np.unique([f"{run.model.parameters} {run.machine.device.name}" for run in runs], return_inverse=True)[1]
    profile, kinds = fit(setups, rates, groups, base), np.where(setups.own_work.experts > 0, "moe", "dense")
    left_out = _left_out(setups, rates, groups, groups % FOLDS, base) if groups.any() else None

    ranges = {str(kind): limits for kind, limits in base.ranges.items()}
    for kind in ranges:
        if left_out is not None and len(set(groups[kinds == kind])) >= FEWEST_GROUPS:
            ranges[kind] = _range(left_out[kinds == kind])
    chips = np.unique([run.machine.chip for run in runs], return_inverse=True)[1]
    if chips.max() + 1 >= FEWEST_GROUPS:
        ranges["extrapolated"] = _range(_left_out(setups, rates, groups, chips % FOLDS, base))
    seen = (subjects(run.machine, bits) for run, bits in zip(runs, traits(setups.own_work), strict=True))
    covered = sorted(set(base.covered).union(*seen))
    facts = {"runs": base.runs + len(runs), "table": table, "ranges": ranges, "covered": covered}
    profile = Profile.read(profile.model_dump() | facts)
    return Calibration(profile, before, _rates(setups, profile) / rates, left_out, kinds.tolist())


def _range(ratios: Floats) -> tuple[float, float]:
    low, high = np.quantile(ratios, [0.1, 0.9]).round(3).tolist()
    return min(max(low, 0.01), 1), min(max(high, 1), 100)


def _left_out(setups: Setups, rates: Floats, groups: Integers, folds: Integers, base: Profile) -> Floats:
    """Each run's speed as predicted by a fit that has seen none of its fold, over the measured speed."""
    predicted = np.empty(len(rates))
    for fold in np.unique(folds):
        seen = folds != fold
        predicted[~seen] = _rates(setups.only(~seen), fit(setups.only(seen), rates[seen], groups[seen], base))
    return predicted / rates


def _rates(setups: Setups, profile: Profile) -> Floats:
    return setups.rates(evaluate(*setups, profile))


class _Problem:
    def __init__(self, setups: Setups, rates: Floats, groups: Integers, base: Profile) -> None:
        self.work, self.asked = setups.own_work, setups.plan
        self.figures = Figures(*figures_of(setups.machines)[:, setups.machine])
        self.start = base.offsets_of(setups.machines)[:, setups.machine]
        self.measured = np.log(self.asked.global_batch * self.work.tokens / self.asked.devices / rates)
        members = [setups.machines[index].groups() for index in setups.machine]
        self.unknowns = [
            (group, constant, spread)
            for group in dict.fromkeys(group for own in members for group in own)
            for constant, prior in enumerate(CLUSTER_PRIORS if base.runs else PRIORS)
            if (spread := getattr(prior, group.partition(" ")[0]))
        ]
        if len(self.unknowns) > MAX_UNKNOWNS:
            raise InputError("The runs name too many different stacks and devices for one calibration.")
        self.constant = np.array([constant for _, constant, _ in self.unknowns])
        self.design = np.array([[own.get(group, 0) * spread for group, _, spread in self.unknowns] for own in members])
        self.noise = np.where(self.work.experts > 0, NOISE["moe"], NOISE["dense"])
        # Runs of one model on one device err alike, so many of them say less than their number.
        self.weight = np.bincount(groups)[groups] ** -0.25

    def offsets(self, scores: Floats) -> Floats:
        offsets: Floats = self.start + (np.arange(len(PRIORS))[:, None] == self.constant) @ (self.design * scores).T
        return offsets

    def layouts(self, scores: Floats) -> Plan:
        return choose(costs_of(self.work, self.figures, Constants(*bounded(self.offsets(scores)))), self.asked)

    def errors(self, constants: Floats, plan: Plan) -> Floats:
        seconds = step_times(costs_of(self.work, self.figures, Constants(*constants)), plan).total
        errors: Floats = (np.log(seconds) - self.measured) / self.noise
        return errors

    def loss(self, scores: Floats, plan: Plan) -> float:
        errors = self.errors(bounded(self.offsets(scores)), plan)
        return float(self.weight @ np.sqrt(1 + errors**2) + scores @ scores / 2)

    def improved(self, scores: Floats, plan: Plan) -> Floats:
        """One Gauss-Newton step, shortened until it helps."""
        offsets = self.offsets(scores)
        errors = self.errors(bounded(offsets), plan)
        nudged = bounded(offsets + NUDGE * np.eye(len(PRIORS))[:, :, None]).swapaxes(0, 1)
        slopes = (self.errors(nudged, plan) - errors) / NUDGE
        root = np.sqrt(self.weight / np.sqrt(1 + errors**2))
        jacobian = slopes[self.constant].T * self.design * root[:, None]
        normal = jacobian.T @ jacobian + np.eye(len(scores))
        step = -np.linalg.solve(normal, jacobian.T @ (errors * root) + scores)
        loss = self.loss(scores, plan)
        tries = (scores + step / 2**halvings for halvings in range(8))
        return next((tried for tried in tries if self.loss(tried, plan) < loss), scores)


def fit(setups: Setups, rates: Floats, groups: Integers, base: Profile) -> Profile:
    """`base`, moved as far as the runs demand. `rates` are tokens per second and device."""
    problem = _Problem(setups, rates, groups, base)
    scores = np.zeros(len(problem.unknowns))
    for _ in range(ROUNDS):
        # What a run leaves unknown is taken to have been tuned, which depends on the constants in turn.
        plan = problem.layouts(scores)
        for _ in range(STEPS):
            scores, before = problem.improved(scores, plan), scores
            if np.abs(scores - before).max() < 0.01:
                break
    offsets = {group: dict(own) for group, own in base.offsets.items()}
    for (group, constant, spread), score in zip(problem.unknowns, scores, strict=True):
        if moved := round(float(spread * score), 3):
            own, name = offsets.setdefault(group, {}), Constants._fields[constant]
            own[name] = round(own.get(name, 0) + moved, 3)
    return Profile.read(base.model_dump() | {"offsets": offsets})
