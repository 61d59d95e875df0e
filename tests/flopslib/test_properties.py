"""What holds for every model, batch and recipe."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import flopslib
from flopslib import Batch, LoRA, Recipe, Step, catalogue, conventions
from flopslib.recipe import CONVENTIONS, RECOMPUTE

MODELS = {model.family: model for model in map(flopslib.load, catalogue.names("model"))}
documents = st.lists(st.integers(1, 20_000), min_size=1, max_size=5)
recipes = st.builds(
    Recipe,
    lora=st.none() | st.builds(LoRA, st.integers(1, 64)),
    frozen=st.sets(st.sampled_from(["vision", "embedding", "head", "experts", "attention", "layers.0"]), max_size=2),
    forward_only=st.booleans(),
    recompute=st.sampled_from(RECOMPUTE),
    mtp_layers=st.integers(0, 2),
    convention=st.sampled_from(CONVENTIONS),
)


@st.composite
def batches(draw):
    lengths = draw(documents)
    rows = draw(st.integers(1, len(lengths)))
    return Batch(lengths, rows=rows, pad_to=draw(st.none() | st.integers(sum(lengths), 2 * sum(lengths))))


@pytest.mark.parametrize("model_type", sorted(MODELS))
@settings(max_examples=5)
@given(batch=batches(), recipe=recipes)
def test_all_ways_to_count_agree(model_type, batch, recipe):
    model = MODELS[model_type]
    step, exact = Step(model, batch, recipe), Step(model, batch, replace(recipe, convention="exact"))
    steps = conventions.steps(model, batch, recipe)
    plain = Step(model, Batch(batch.lengths), recipe)

    assert exact.train_flops + sum(change.flops for change in steps) == step.train_flops
    assert model.train_flops(batch.lengths, **vars(recipe)) == plain.train_flops
    assert (step.hardware_flops, step.trainable_parameters) == (exact.hardware_flops, exact.trainable_parameters)
    assert exact.forward_flops <= exact.train_flops <= min(3 * exact.forward_flops, exact.hardware_flops)
    assert exact.train_flops == model.train_flops(batch.lengths, **vars(recipe) | {"convention": "exact"})


@given(model_type=st.sampled_from(sorted(MODELS)), batch=batches(), recipe=recipes, copies=st.integers(2, 99))
def test_statistics_scale_with_copies_of_a_batch(model_type, batch, recipe, copies):
    larger = Batch(batch.lengths * copies, rows=batch.rows * copies, pad_to=batch.pad_to)
    for statistic in MODELS[model_type].cost_table(batch, recipe).statistics:
        assert statistic.total(larger) == pytest.approx(copies * statistic.total(batch), rel=1e-12)


@given(model_type=st.sampled_from(sorted(MODELS)), lengths=documents)
def test_documents_add_up(model_type, lengths):
    model = MODELS[model_type]
    assert model.train_flops(lengths) == sum(model.train_flops([length]) for length in lengths)


@settings(max_examples=25)
@given(model_type=st.sampled_from(sorted(MODELS)), batch=batches(), recipe=recipes)
def test_the_layer_table_adds_up(model_type, batch, recipe):
    step = Step(MODELS[model_type], batch, recipe)
    table = step.to_pandas()
    for column in ("forward_flops", "train_flops", "hardware_flops"):
        assert table[column].sum() == pytest.approx(getattr(step, column), rel=1e-12)
