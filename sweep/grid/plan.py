"""A checked grid: for each section its distinct options, and which of them each point has."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from flopslib.errors import InputError, about
from sweep.columns import Labels
from sweep.grid.factor import Factor, Setting
from sweep.grid.options import READERS, WORKLOAD_SECTIONS, Option, digest
from sweep.schema import POINTS

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class SectionTable:
    options: list[Option]
    settings: list[Setting]
    """The setting behind each option."""
    index: Indices
    """Into `options`. It broadcasts to the grid: its length is 1 along each axis that does not bear on it."""

    @classmethod
    def read(cls, section: str, settings: Sequence[Setting], shape: Sequence[int]) -> Self:
        seen: dict[str, int] = {}
        distinct: dict[tuple[Any, ...], tuple[int, Option, Setting]] = {}
        index = []
        for setting in settings:
            if (text := repr(setting)) not in seen:
                option = READERS[section](setting)
                # `4k` and `4096` are one option.
                identity = (option.digest, *option.columns.values())
                seen[text] = distinct.setdefault(identity, (len(distinct), option, setting))[0]
            index.append(seen[text])
        _, options, firsts = zip(*distinct.values(), strict=True)
        return cls(list(options), list(firsts), np.reshape(index, shape))

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        return np.array([int(digest(option.digest, option.columns), 16) for option in self.options], np.uint64)

    def columns(self, chosen: Indices) -> dict[str, Any]:
        used, codes = np.unique(chosen, return_inverse=True)
        columns: dict[str, Any] = {}
        for name in self.options[0].columns:
            values = [self.options[place].columns[name] for place in used]
            kind = POINTS.field(name).type
            columns[name] = Labels(codes, values) if kind == "string" else np.array(values, str(kind))[codes]
        return columns


@dataclass(frozen=True)
class Plan:
    shape: tuple[int, ...]
    """The lengths of the swept axes. Points are numbered in Hydra's job order: the last axis varies fastest."""
    sections: Mapping[str, SectionTable]

    @classmethod
    def read(cls, factors: Mapping[str, Factor], sizes: Sequence[int]) -> Self:
        """Refuse now whatever would fail later."""
        swept = [number for number, size in enumerate(sizes) if size > 1] or [0]
        shape, sections = tuple([*sizes, 1][number] for number in swept), {}
        for section in READERS:
            axes, settings = factors.get(section, Factor((), [Setting(None, None, ())]))
            own_shape = [size if number in axes else 1 for number, size in zip(swept, shape, strict=True)]
            sections[section] = SectionTable.read(section, settings, own_shape)
        plan = cls(shape, sections)
        plan._check(factors)
        return plan

    def __len__(self) -> int:
        return math.prod(self.shape)

    def specs(self, section: str) -> list[Any]:
        return [option.spec for option in self.sections[section].options]

    def chosen(self, section: str, points: range) -> Indices:
        return self._over(self.sections[section].index, points)

    def _over(self, array: NDArray[Any], points: range) -> NDArray[Any]:
        return np.broadcast_to(array, self.shape).flat[points.start : points.stop]

    def introduces_workload(self, points: range) -> NDArray[np.bool_]:
        """Whether each point is the first of its workload, whose layer rows it then writes."""
        introduces: NDArray[np.bool_] = np.all([self._over(mask, points) for mask in self._first_masks], axis=0)
        return introduces

    @cached_property
    def _first_masks(self) -> list[NDArray[np.bool_]]:
        # Sections that share no axis vary freely, so a workload is new just where each cluster's part of it is.
        dimensions = range(len(self.shape))
        lines = [
            np.zeros([size if d == along else 1 for d in dimensions], np.intp) for along, size in enumerate(self.shape)
        ]
        clusters: list[Indices] = []
        for index in [*lines, *(self.sections[section].index for section in WORKLOAD_SECTIONS)]:
            shares = [any(min(pair) > 1 for pair in zip(index.shape, other.shape, strict=True)) for other in clusters]
            for other in (other for other, shared in zip(clusters, shares, strict=True) if shared):
                index = np.unique(index * (other.max() + 1) + other, return_inverse=True)[1]
            clusters = [*(other for other, shared in zip(clusters, shares, strict=True) if not shared), index]
        masks = [np.zeros(index.shape, bool) for index in clusters]
        for mask, index in zip(masks, clusters, strict=True):
            mask.flat[np.unique(index, return_index=True)[1]] = True
        return masks

    def _pairs(self, first: str, second: str, keep: Sequence[bool] | None = None) -> Iterator[tuple[Option, Option]]:
        """The options of two sections that meet in some point; of the second, only those to `keep`."""
        left, right = self.sections[first], self.sections[second]
        if keep is None or any(keep):
            for pair in np.unique(left.index * len(right.options) + right.index):
                one, other = divmod(pair, len(right.options))
                if keep is None or keep[other]:
                    yield left.options[one], right.options[other]

    def _check(self, factors: Mapping[str, Factor]) -> None:
        for section in (section for section in ("calibration", "search") if len(self.specs(section)) > 1):
            raise InputError(f"A run has one {section}. Make a run for each, and compare them with `sweep report`.")
        if not any(recipe.lora for recipe in self.specs("task")):
            for setting in factors["task"].settings if "task" in factors else ():
                for key in {"rank", "targets"} & set(setting.value or ()):
                    raise InputError(f"task.{key} is a setting of LoRA. Add task=lora.")
        for device, precision in self._pairs("hardware", "precision"):
            with about(device.columns["hardware"]):
                device.spec.peak_tflops(precision.spec)
        text = next((sequence for sequence in self.specs("sequence") if not sequence.images), self.specs("sequence")[0])
        for model, task in self._pairs("model", "task"):
            model.spec.model.cost_table(text.sample, task.spec)
        for model, sequence in self._pairs("model", "sequence", [bool(spec.images) for spec in self.specs("sequence")]):
            model.spec.model.cost_table(sequence.spec.sample)

    def digest(self) -> str:
        tables = ((table.hashes.tolist(), table.index.shape, table.index.tolist()) for table in self.sections.values())
        return digest(self.shape, *tables)
