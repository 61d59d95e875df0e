"""Which points the charts keep when a run is too large to put in a page. Points are chosen, never averaged."""

from dataclasses import dataclass

import numpy as np

from sweep.report.axes import Survey
from sweep.report.rows import Array, Rows, spread

MOST_CHARTED = 20_000
MOST_CELLS = 8_000
MOST_STEPS, FEWEST_STEPS = 200, 12


@dataclass
class Selection:
    """Each model on each device at the held settings, and from there a line along each axis."""

    survey: Survey
    models: Array
    line_models: Array
    line_hardware: Array
    steps: int

    @classmethod
    def within_budget(cls, survey: Survey) -> "Selection":
        model, hardware = survey.axes[:2]
        models = spread(model.values, max(1, MOST_CELLS // len(hardware.values)))
        room = MOST_CHARTED - len(models) * len(hardware.values)
        line_models, line_hardware, steps = len(models), len(hardware.values), MOST_STEPS
        while line_models * line_hardware * sum(min(len(axis.values), steps) - 1 for axis in survey.free) > room:
            if steps > FEWEST_STEPS:
                steps -= 1
            elif line_hardware > 1:
                line_hardware -= 1
            else:
                line_models -= 1
        # The devices that run the most models come first, or every curve could be of a device too small for them.
        by_use = sorted(hardware.values.tolist(), key=lambda code: -survey.runnable.get(code, 0))
        return cls(survey, models, spread(models, line_models), np.array(by_use[:line_hardware]), steps)

    def keeps(self, rows: Rows) -> Array:
        departures = np.zeros(len(rows["run"]), np.int8)
        for axis in self.survey.free:
            departures += axis.of(rows) != axis.held
        at = np.flatnonzero(departures <= 1)
        near = {axis.column: rows[axis.column][at] for axis in self.survey.axes}
        on_line = np.isin(near["model"], self.line_models) & np.isin(near["hardware"], self.line_hardware)
        for axis in self.survey.free:
            on_line &= np.isin(axis.of(near), [axis.held, *spread(axis.values, self.steps)])
        kept = np.zeros(len(departures), bool)
        kept[at] = on_line | (departures[at] == 0) & np.isin(near["model"], self.models)
        return kept

    def notes(self, kept: int) -> list[str]:
        model, hardware = self.survey.axes[:2]
        thinned = [
            (len(self.models), model, "Charts show {} of the {} models."),
            (len(self.line_models), model, "Curves show {} of the {} models."),
            (len(self.line_hardware), hardware, "Curves cover {} of the {} devices."),
        ]
        notes = [text.format(f"{n:,}", f"{len(axis.values):,}") for n, axis, text in thinned if n < len(axis.values)]
        return [
            f"Charts keep {kept:,} of the {self.survey.total:,} points: those at the held settings, and those that "
            "differ in one setting. None is an average.",
            *notes,
            *(
                f"Curves over {axis.title} use {self.steps} of its {len(axis.values):,} values, evenly spaced."
                for axis in self.survey.free
                if len(axis.values) > self.steps
            ),
        ]
