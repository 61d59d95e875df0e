"""Conventions against what the trainers' own counters return, and against their rules."""

import pytest

import flopslib
from flopslib import Batch, LoRA, Recipe, conventions
from flopslib.recipe import CONVENTIONS

LONG = {"seq_lens": [32768]}
PACKED = {"seq_lens": [100, 1500, 2400, 4192], "rows": 1}
VISUAL = {"seq_lens": [3000, 5192], "rows": 1, "images": [(1, 32, 48), (4, 24, 24)]}
IMAGE = {"seq_lens": [2048], "images": [(1, 64, 64)]}
MTP = {"mtp_layers": 1}
LLAMA = flopslib.load("llama-3.1-8b")


@pytest.mark.parametrize(
    ("convention", "name", "workload", "theirs"),
    [
        ("verl", "qwen3.5-35b-a3b", VISUAL, 192174851358720),
        ("verl", "qwen3.5-35b-a3b", LONG | MTP, 950857440952320),
        ("verl", "deepseek-v3", PACKED, 2037556238352384),
        ("verl", "gemma-3-1b", PACKED, 65173538537472),
        ("verl", "gpt-oss-20b", LONG, 1140951619731456),
        ("maxtext", "qwen3-next-80b-a3b", LONG, 1012315201732608),
        ("maxtext", "deepseek-v3.2", LONG, 9964976961748992),
        ("maxtext", "gpt-oss-20b", LONG, 1028321471102976),
        ("megatron", "qwen3.5-35b-a3b", VISUAL | MTP, 195756806897664),
        ("megatron", "deepseek-v3", PACKED | MTP, 2069206569320448),
        ("megatron", "nemotron-3-super-120b-a12b", LONG | MTP, 2801177670451200),
        ("megatron", "gpt-oss-20b", PACKED, 185350870794240),
        ("megatron", "glm-5.2", PACKED, 2362916001824024),
        ("megatron", "minimax-m3", LONG, 7976321204355072),
        ("maxtext", "deepseek-v4-flash", LONG, 2987744607338496),
        ("maxtext", "deepseek-v4-flash", {"seq_lens": [2048] * 4}, 689727187451904),
        ("maxtext", "gemma-3-27b", IMAGE, 353311546933248),
        ("maxtext", "gemma-3-27b", IMAGE | {"frozen": "vision_encoder"}, 342390762110976),
        (
            "maxtext",
            "llama-4-scout",
            {"seq_lens": [2048], "images": [(1, 24, 24)], "frozen": "vision"},
            205515127647232,
        ),
    ],
)
def test_it_gives_the_trainers_number(convention, name, workload, theirs):
    model = flopslib.load(name)
    assert model.train_flops(**workload, convention=convention) == pytest.approx(theirs, rel=1e-12)
    assert model.estimate(**workload, convention=convention).train_flops == pytest.approx(theirs, rel=1e-12)


@pytest.mark.parametrize(("workload", "theirs"), [(LONG, 3094917597364224), (PACKED, 700357234458624)])
def test_megatron_on_compressed_attention_with_queries_of_the_real_width(workload, theirs):
    # Theirs is for a config whose `qk_head_dim` is still the default, so that a query is 192 wide and not 512.
    narrower = 6 * sum(workload["seq_lens"]) * 44 * 1024 * 64 * (512 - 192)
    assert flopslib.load("deepseek-v4-flash").train_flops(**workload, **MTP, convention="megatron") == theirs + narrower


def test_maxtexts_prediction_layer_has_no_chunks():
    def count(layers, mtp_layers):
        model = flopslib.load({"model_type": "llama4_text", "num_hidden_layers": layers})
        return model.train_flops([20000], mtp_layers=mtp_layers, convention="maxtext")

    # The fourth layer is one of full attention.
    assert count(3, 1) == count(4, 0)


def test_every_convention_names_a_version():
    assert tuple(conventions.BY_NAME) == CONVENTIONS
    assert all("2026" in conventions.BY_NAME[name].version for name in CONVENTIONS[1:])


@pytest.mark.parametrize("convention", CONVENTIONS[1:])
def test_trainers_bill_lora_as_full_training_and_forward_as_a_third(convention):
    full = LLAMA.train_flops([4096], convention=convention)
    assert LLAMA.train_flops([4096], convention=convention, lora=LoRA(16), frozen="mlp") == full
    assert 3 * LLAMA.train_flops([4096], convention=convention, forward_only=True) == full


def test_steps_name_each_cause():
    steps = conventions.steps(LLAMA, Batch([4096]), Recipe(convention="verl"))
    embedding, diagonal = 6 * 4096 * 128256 * 4096, -6 * 32 * 2 * 4096 * 4096 // 2
    assert {step.name: step.flops for step in steps} == {"embedding": embedding, "diagonal": diagonal}


@pytest.mark.parametrize(
    ("workload", "rows"),
    [({"seq_lens": [100, 900], "pad_to": 1024}, [1024] * 2), (PACKED, [8192]), ({"seq_lens": [100, 900]}, [900] * 2)],
)
def test_maxtext_counts_every_row_as_full(workload, rows):
    assert LLAMA.train_flops(**workload, convention="maxtext") == LLAMA.train_flops(rows, convention="maxtext")


def test_maxtext_has_no_indexer_up_to_top_k():
    sparse, dense = flopslib.load("deepseek-v3.2"), flopslib.load("deepseek-v3")
    assert sparse.train_flops([2048], convention="maxtext") == dense.train_flops([2048], convention="maxtext")
    assert sparse.train_flops([2049], convention="maxtext") > dense.train_flops([2049], convention="maxtext")


def test_megatron_repeats_the_last_layer_even_if_it_is_a_delta_rule():
    def count(layers, mtp_layers):
        model = flopslib.load({"model_type": "qwen3_next", "num_hidden_layers": layers})
        return model.train_flops([4096], mtp_layers=mtp_layers, convention="megatron")

    merge_and_head = 6 * 4096 * 2048 * (2 * 2048 + 3 + 151936)
    assert count(5, 1) == count(6, 0) + merge_and_head


def test_megatron_repeats_the_last_layers_experts_even_if_the_real_layer_is_dense():
    def count(layers, mtp_layers):
        model = flopslib.load({"model_type": "exaone_moe", "num_hidden_layers": layers, "sliding_window_pattern": 1})
        return model.train_flops([4096], mtp_layers=mtp_layers, convention="megatron")

    assert count(5, 1) == count(6, 0) + 6 * 4096 * 4096 * (2 * 4096 + 3 + 102400)


def test_a_misreading_is_not_reproduced():
    # verl ignores Mistral's window. Its rule for the windows that it knows is nw/2 pairs.
    steps = conventions.steps(flopslib.load("mistral-7b-v0.1"), Batch([32768]), Recipe(convention="verl"))
    window = next(step.flops for step in steps if step.name == "window")
    assert window == 6 * 32 * 2 * 4096 * (32768 * 4096 // 2 - (32768 * 4096 - 4096**2 // 2))
