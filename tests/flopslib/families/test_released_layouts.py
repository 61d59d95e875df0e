"""The ways in which makers spell their configs, and parts that only some families have."""

import pytest

import flopslib
from flopslib.blocks.ngrams import primes_from
from flopslib.blocks.pooled import PooledPairs
from flopslib.workload import Batch

FULL, SLIDING, LINEAR = "full_attention", "sliding_attention", "linear_attention"


# Traces of the real models in `transformers` 5.27.1: parameters, and training FLOPs at 2,311 tokens without the
# scores of an indexer.
TRACED = {
    "aya-23-8b": (8_028_033_024, 115_516_763_013_120),
    "granite-3.0-1b-a400m": (1_334_628_352, 6_730_947_753_984),
    "hy4-preview": (769_907_389_085, 708_538_531_381_248),
    "mimo-7b": (7_622_619_136, 101_800_510_488_576),
    "ministral-3-3b": (3_849_090_048, 50_958_413_463_552),
    "qwen3.8-flash-next": (177_392_830_576, 95_818_924_818_432),
    "redpajama-3b": (2_775_864_320, 39_311_321_333_760),
    "starcoder2-7b": (7_173_923_840, 104_177_727_700_992),
}


@pytest.mark.parametrize("name", TRACED)
def test_a_released_model_equals_its_trace(name):
    model = flopslib.load(name)
    flops = model.estimate([2311]).to_pandas().query("component != 'indexer_core'").train_flops.sum()
    assert (model.parameters, flops) == TRACED[name]


def counts(model_type, **keys):
    model = flopslib.load({"model_type": model_type, "num_hidden_layers": 4, **keys})
    return model.parameters, model.train_flops([9001])


@pytest.mark.parametrize(
    ("model_type", "released", "plain"),
    [
        ("exaone4", {"sliding_window_pattern": "LG"}, {"layer_types": [SLIDING, FULL] * 2}),
        ("exaone4", {"sliding_window": None, "sliding_window_pattern": None}, {"layer_types": [FULL] * 4}),
        ("granitemoehybrid", {"layer_types": ["mamba", "attention"] * 2}, {"layer_types": [LINEAR, FULL] * 2}),
        ("hunyuan_v1_moe", {"num_experts": 8, "moe_topk": [3] * 4}, {"num_experts": 8, "moe_topk": 3}),
        ("lfm2", {"full_attn_idxs": [1, 3]}, {"layer_types": ["conv", FULL] * 2}),
        (
            "kimi_linear",
            {"linear_attn_config": {"kda_layers": [1, 3], "full_attn_layers": [2, 4], "num_heads": 5}},
            {"layer_types": [LINEAR, FULL] * 2, "linear_num_heads": 5},
        ),
        ("step3p5", {"moe_layers_enum": "1,2"}, {"mlp_layer_types": ["dense", "sparse", "sparse", "dense"]}),
        (
            "step3p5",
            {
                "sliding_window": 512,
                "layer_types": [FULL, SLIDING] * 3,
                "num_nextn_predict_layers": 2,
                "attention_other_setting": {"num_attention_heads": 96},
            },
            {"sliding_window": 512, "layer_types": [FULL, SLIDING] * 2, "num_sliding_attention_heads": 96},
        ),
    ],
)
def test_a_released_spelling_counts_like_the_plain_one(model_type, released, plain):
    assert counts(model_type, **released) == counts(model_type, **plain) != counts(model_type)


@pytest.mark.parametrize(
    ("model_type", "keys", "cause"),
    [
        ("kimi_linear", {"routed_expert_hidden_size": 3584}, "routed_expert_hidden_size"),
        ("kimi_linear", {"linear_attn_config": {"kda_layers": [1], "full_attn_layers": [2]}}, "layer 3"),
        ("exaone4", {"sliding_window_pattern": "LLX"}, "letters L and G"),
        ("bamba", {"mamba_d_head": 7}, "mamba_d_head"),
        ("glm5_next_text", {"index_topk": 100}, "groups of 16"),
        ("phimoe", {"num_experts_per_tok": 4}, "num_experts_per_tok"),
        ("qwen4_exp_text", {}, "indexer_budget"),
        ("lfm2_moe", {}, "layer_types"),
        ("step3p5", {"per_layer_config": {"1": {"head_dim": 64}}}, "per_layer_config"),
    ],
)
def test_what_cannot_be_counted_is_refused(model_type, keys, cause):
    with pytest.raises(flopslib.InputError, match=cause):
        counts(model_type, **keys)


def test_images_are_refused_where_they_have_experts_of_their_own():
    with pytest.raises(flopslib.InputError, match="other experts"):
        flopslib.load({"model_type": "ernie4_5_vl_moe"}).estimate([512], images=[(1, 4, 4)])


@pytest.mark.parametrize("tail", [True, False])
@pytest.mark.parametrize(("pool", "top_k"), [(1, 5), (4, 4), (3, 12)])
def test_pooled_pairs_equal_a_count_query_by_query(pool, top_k, tail):
    lengths = [1, 3, 12, 41]
    seen = (position for length in lengths for position in range(1, length + 1))
    expected = sum(min(keys - keys % pool, top_k) + tail * (keys % pool) for keys in seen)
    assert PooledPairs(pool, top_k, tail).total(Batch(lengths)) == expected


def test_an_adapter_in_attention_sends_no_gradient_through_the_mlp_beside_it():
    step = flopslib.load("aya-23-8b").estimate([100], lora=flopslib.LoRA(4, "q_proj"))
    mlp = step.to_pandas().query("component == 'mlp'").set_index("layer")
    assert list((mlp.train_flops // mlp.forward_flops)[:2]) == [1, 2]


def test_a_token_activates_only_its_own_rows_of_the_ngram_table():
    assert primes_from(20, 4) == (23, 29, 31, 37)
    model = flopslib.load("qwen3.8-flash-next")
    table = 16 * 20_000_000 * 160  # hashes x rows x width
    assert model.active_parameters < table < model.parameters
