"""Configs as `transformers` reads them, and edits of them."""

import json
from dataclasses import replace

import pytest

import flopslib
from flopslib import InputError, catalogue
from flopslib.families.model_types import MODEL_TYPES
from flopslib.loading import ModelEntry

SLIDING, FULL = "sliding_attention", "full_attention"


def built(model_type, **keys):
    return flopslib.load({"model_type": model_type, **keys}).architecture


@pytest.fixture
def edit(tmp_path):
    def edited(config, **edits):
        (tmp_path / "config.json").write_text(json.dumps(config))
        return ModelEntry.read({"path": str(tmp_path), **edits}).build("edited").architecture

    return edited


@pytest.mark.parametrize(
    ("model_type", "old", "new"),
    [
        ("gpt2", {"n_embd": 96, "n_layer": 3}, {"hidden_size": 96, "num_hidden_layers": 3}),
        ("mixtral", {"num_experts": 5, "num_local_experts": 7}, {"num_local_experts": 5}),
        ("deepseek_v32", {"num_experts": None, "n_routed_experts": 9}, {"num_experts": 9}),
        ("nemotron_h", {"hybrid_override_pattern": "M*E-"}, {"layer_types": ["mamba", "attention", "moe", "mlp"]}),
        ("nemotron_h", {"layers_block_type": None, "hybrid_override_pattern": "*"}, {"layers_block_type": [FULL]}),
        ("mimo_v2_flash", {"sliding_window": 64, "sliding_window_size": 64}, {"sliding_window": 65}),
        ("llama4_text", {"no_rope_layers": [], "moe_layers": range(1, 48, 2)}, {"interleave_moe_layer_step": 2}),
        ("glm_moe_dsa", {"index_topk_pattern": "FS" * 39}, {"index_topk_freq": 2, "index_skip_topk_offset": 1}),
        ("deepseek_v4", {"compress_rates": {"compressed_sparse_attention": 8}}, {"compress_rate_csa": 8}),
        ("deepseek_v4", {"compress_ratios": [0] * 44}, {"layer_types": [SLIDING] * 43}),
        (
            "minimax_m3_vl_text",
            {"sparse_attention_config": {"sparse_attention_freq": [1] * 60, "sparse_block_size": 32}},
            {"layer_types": ["minimax_m3_sparse"] * 60, "index_block_size": 32},
        ),
        (
            "gemma4_text",
            {"per_layer_config": {f"{index:02}": {"head_dim": 64} for index in range(5, 30, 6)}},
            {"global_head_dim": 64},
        ),
    ],
)
def test_other_spellings_give_the_same_model(model_type, old, new):
    assert built(model_type, **old) == built(model_type, **new) != built(model_type)


@pytest.mark.parametrize(
    ("model_type", "key", "value"),
    [("llama", "sliding_window", 8), ("deepseek_v3", "head_dim", 7), ("mpt", "expansion_ratio", 2)],
)
def test_a_key_that_the_type_ignores_passes_in_a_config_and_fails_as_an_edit(edit, model_type, key, value):
    assert built(model_type, **{key: value}) == built(model_type)
    with pytest.raises(InputError, match=f"Unknown key '{key}'"):
        edit({"model_type": model_type}, **{key: value})


@pytest.mark.parametrize(
    ("model_type", "keys", "cause"),
    [
        ("llama", {"hidden_size": 0}, "hidden_size"),
        ("llama", {"hidden_size": 10.5}, "hidden_size"),
        ("llama", {"num_key_value_heads": 5}, "must divide"),
        ("llama", {"num_hidden_layers": 10**9}, "num_hidden_layers"),
        ("llama", {"hidden_size": 2**39}, "the limit is"),
        ("llama", {"is_causal": False}, "is_causal"),
        ("llama", {"per_layer_config": {"0": {"skip": ["mlp"]}}}, "per_layer_config"),
        ("gpt2", {"add_cross_attention": True}, "add_cross_attention"),
        ("gpt2", {"n_head": 7}, "must divide"),
        ("gemma3_text", {"use_bidirectional_attention": True}, "use_bidirectional_attention"),
        ("gemma4_text", {"use_bidirectional_attention": "all"}, "use_bidirectional_attention"),
        ("gemma4_text", {"per_layer_config": {"0": {"intermediate_size": 8}}}, "intermediate_size"),
        ("gemma4_text", {"num_kv_shared_layers": 28}, "no keys and values to share"),
        ("gemma4_text", {"enable_moe_block": True}, "top_k_experts"),
        ("gpt_oss", {"sliding_window": None}, "needs a sliding_window"),
        ("gpt_oss", {"layer_types": [FULL]}, "lists 1 layers"),
        ("gpt_oss", {"layer_types": ["sliding"] * 36}, f"Did you mean '{SLIDING}'"),
        ("qwen3_moe", {"num_experts": 4}, "exceeds the number of experts"),
        ("nemotron_h", {"hybrid_override_pattern": "MX"}, "'X'"),
        ("nemotron_h", {"hybrid_override_pattern": "M" * 10**6}, "at most"),
        ("deepseek_v2", {}, "num_experts_per_tok"),
        ("deepseek_v4", {"compress_ratios": [8] * 43}, "0, 4 and 128"),
        ("glm_moe_dsa", {"index_topk_pattern": "S" * 78}, "first layer"),
        ("qwen3_moe", {"mlp_only_layers": [*range(10**5)]}, "at most 10,000"),
        ("qwen3_5", {"num_hidden_layers": 8}, "from text_config only"),
        ("ministral3", {"text_config": {"hidden_size": 3072}}, "does not read the keys in text_config"),
        ("lama", {}, "Did you mean 'llama'"),
        (None, {}, "no model_type"),
    ],
)
def test_what_cannot_be_counted_is_refused(model_type, keys, cause):
    with pytest.raises(InputError, match=cause):
        built(model_type, **keys)


def test_more_experts_add_weights_and_only_the_routers_flops():
    entry = catalogue.entry("model", "qwen3-30b-a3b")
    few, many = (ModelEntry.read(entry | {"num_experts": experts}).build("edited") for experts in (61, 128))
    assert many.parameters - few.parameters == 48 * 67 * (3 * 2048 * 768 + 2048)
    assert many.train_flops([10]) - few.train_flops([10]) == 6 * 10 * 48 * 67 * 2048


def test_an_edit_wins_under_any_of_its_names(edit):
    assert edit({"model_type": "gpt2", "hidden_size": 96}, n_embd=48) == built("gpt2", n_embd=48)
    assert edit({"model_type": "gpt2", "n_embd": 96}, hidden_size=48) == built("gpt2", n_embd=48)


def test_a_misspelt_edit_names_the_nearest_key(edit):
    with pytest.raises(InputError, match="Did you mean 'hidden_size'"):
        edit({"model_type": "llama"}, hiden_size=64)
    with pytest.raises(InputError, match="Unknown key 'num_experts'"):
        edit({"model_type": "llama"}, num_experts=64)


def routed(architecture):
    ops = (op for block in architecture.distinct_blocks() for op in block.ops)
    return {(op.copies, op.visited) for op in ops if op.component == "routed_experts"}


def test_one_edit_sets_the_experts_of_every_model():
    entries = [catalogue.entry("model", name) for name in catalogue.names("model")]
    sparse = [entry for entry in entries if routed(ModelEntry.read(entry).build("").architecture)]
    assert len({entry["model_type"] for entry in sparse}) > 20
    for entry in sparse:
        edited = ModelEntry.read(entry | {"num_experts": 61, "num_experts_per_tok": 3}).build("edited")
        assert routed(edited.architecture) == {(61, 3)}, entry["model_type"]


def test_in_a_config_another_types_name_is_ignored_as_transformers_does():
    assert built("deepseek_v3", num_experts=64) == built("deepseek_v3")


@pytest.mark.parametrize(
    ("model_type", "key", "listed", "fitted"),
    [
        ("nemotron_h", "hybrid_override_pattern", "MEM*EME-", "MEM*E"),
        ("nemotron_h", "hybrid_override_pattern", "-ME*ME*M", "-ME*ME*ME*ME"),
        ("deepseek_v4", "compress_ratios", [0, 0, 4, 128, 4, 128, 4, 128, 0], [0, 0, *[4, 128] * 4, 4]),
        ("minimax_m3_vl_text", "moe_layer_freq", [0, 0, 1, 1, 1, 1, 1, 1], [0, 0, *[1] * 9]),
        ("gemma3_text", "layer_types", [FULL, SLIDING] * 4, [FULL, SLIDING] * 5),
        ("lfm2_moe", "layer_types", ["conv", FULL] * 4, ["conv", FULL, "conv"]),
        ("hunyuan_v1_moe", "moe_topk", [1] * 8, [1] * 9),
    ],
)
def test_an_edit_of_the_depth_cuts_a_list_or_continues_it(edit, model_type, key, listed, fitted):
    edited = edit({"model_type": model_type, "num_hidden_layers": 8, key: listed}, num_hidden_layers=len(fitted))
    assert edited == built(model_type, num_hidden_layers=len(fitted), **{key: fitted})


@pytest.mark.parametrize(
    ("model_type", "key"),
    [
        ("qwen3_5_text", "full_attention_interval"),
        ("qwen2_5_vl_text", "max_window_layers"),
        ("gemma3_text", "sliding_window_pattern"),
        ("glm_moe_dsa", "index_topk_freq"),
    ],
)
def test_the_rule_behind_a_list_may_be_null(model_type, key):
    assert built(model_type, **{key: None}) == built(model_type)


@pytest.mark.parametrize(
    ("model_type", "saved", "edits"),
    [
        ("gpt_oss", {"layer_types": [SLIDING, FULL] * 18}, {"num_hidden_layers": 5}),
        ("gemma3_text", {"layer_types": (([SLIDING] * 5 + [FULL]) * 5)[:26]}, {"sliding_window_pattern": 3}),
        ("deepseek_v32", {"mlp_layer_types": ["dense"] * 3 + ["sparse"] * 58}, {"first_k_dense_replace": 1}),
        ("llama4_text", {"no_rope_layers": [1, 1, 1, 0] * 12, "moe_layers": [*range(48)]}, {"num_hidden_layers": 50}),
        (
            "gemma4_text",
            {"per_layer_config": {i: {"head_dim": 512} for i in range(5, 30, 6)}},
            {"num_hidden_layers": 8},
        ),
    ],
)
def test_a_list_that_only_spells_out_the_pattern_follows_an_edit(edit, model_type, saved, edits):
    assert edit({"model_type": model_type, **saved}, **edits) == built(model_type, **edits)


@pytest.mark.parametrize(
    ("config", "edits", "cause"),
    [
        ({"model_type": "gemma3_text", "layer_types": [FULL] * 26}, {"sliding_window_pattern": 3}, "overrides"),
        ({"model_type": "gemma3_text", "layer_types": [FULL] * 25 + [SLIDING]}, {"num_hidden_layers": 30}, "repeat"),
        ({"model_type": "nemotron_h"}, {"num_hidden_layers": 30}, "hybrid_override_pattern"),
        ({"model_type": "nemotron_h"}, {"tie_word_embeddings": True}, "cannot be tied"),
    ],
)
def test_an_edit_that_could_not_take_effect_is_refused(edit, config, edits, cause):
    with pytest.raises(InputError, match=cause):
        edit(config, **edits)


def test_equal_layers_are_one_object():
    assert len({id(layer) for layer in built("qwen3_next", num_hidden_layers=1000).layers}) == 2


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_defaults_are_those_of_transformers(model_type):
    classes = pytest.importorskip("transformers").CONFIG_MAPPING
    if model_type not in classes:
        pytest.skip("transformers has no config class of this name")

    def outcome(source):
        try:
            return replace(flopslib.load(source).architecture, vision=None)  # only a stated tower counts
        except InputError:
            return "refused"

    assert outcome({"model_type": model_type}) == outcome(classes[model_type]())
