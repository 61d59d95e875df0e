"""Packing, padding, video, frozen parts, forward only, recomputation and multi-token prediction."""

import pytest

import flopslib
from flopslib import InputError, LoRA

LLAMA, VISUAL = flopslib.load("llama-3.1-8b"), flopslib.load("qwen3.5-9b")
# Forward FLOPs of Llama-3.1-8B: a layer's maps and the head for each token, and a layer's core for each pair.
MAPS, HEAD, CORE = 2 * 4096 * (2 * 4096 + 2 * 1024 + 3 * 14336), 2 * 4096 * 128256, 4 * 4096


def pairs(*lengths):
    return sum(n * (n + 1) // 2 for n in lengths)


def layer(*lengths):
    return MAPS * sum(lengths) + CORE * pairs(*lengths)


def flops_of(step, prefix, column="train_flops"):
    table = step.to_pandas()
    return table[table.component.str.startswith(prefix)][column].sum()


class TestInputsThatTrainersGotWrong:
    def test_a_long_sequence_counts_its_causal_mask(self):
        assert LLAMA.train_flops([131072]) / 131072 == pytest.approx(148.1e9, abs=0.05e9)

    def test_packed_documents_do_not_see_each_other(self):
        assert LLAMA.train_flops([1024] * 32, rows=1) / 32768 == pytest.approx(45.83e9, abs=0.005e9)

    def test_only_the_visited_experts_count(self):
        assert flopslib.load("qwen3-30b-a3b").train_flops([8192]) == 8192 * 27_914_797_056

    @pytest.mark.parametrize("tied", [True, False])
    def test_the_head_counts_tied_or_not(self, tied):
        shape = {"hidden_size": 1024, "intermediate_size": 3072, "num_hidden_layers": 28, "num_attention_heads": 16}
        model = flopslib.load({"model_type": "qwen3", "num_key_value_heads": 8, "tie_word_embeddings": tied} | shape)
        assert model.train_flops([2048]) == 2048 * 4_280_893_440

    @pytest.mark.parametrize(("length", "share"), [(8192, 0.71), (65536, 0.85)])
    def test_what_lora_saves_depends_on_the_length(self, length, share):
        assert round(LLAMA.train_flops([length], lora=LoRA(16)) / LLAMA.train_flops([length]), 2) == share


class TestPadding:
    def test_a_padded_row_runs_as_one_long_sequence(self):
        step = LLAMA.estimate([100, 700], pad_to=1024)
        assert step.train_flops == 3 * (32 * layer(100, 700) + 800 * HEAD)
        assert step.hardware_flops == 3 * (32 * layer(1024, 1024) + 2048 * HEAD)

    def test_in_packed_rows_the_padding_is_one_more_document(self):
        step = LLAMA.estimate([100, 700, 900, 49], rows=2, pad_to=1024)
        assert step.train_flops == LLAMA.train_flops([100, 700, 900, 49])
        assert step.hardware_flops == 3 * (32 * layer(100, 700, 900, 49, 150, 149) + 2048 * HEAD)

    @pytest.mark.parametrize(
        ("options", "cause"),
        [
            ({"pad_to": 8}, "9 tokens does not fit"),
            ({"rows": 1, "pad_to": 10}, "12 tokens do not fit"),
            ({"rows": 3}, "2 documents cannot fill 3 rows"),
            ({"rows": 0}, "rows is 0"),
        ],
    )
    def test_impossible_rows_are_refused(self, options, cause):
        with pytest.raises(InputError, match=cause):
            LLAMA.estimate([9, 3], **options)


class TestImages:
    def test_a_video_costs_its_frames(self):
        assert VISUAL.train_flops([999], images=[(3, 8, 12)]) == VISUAL.train_flops([999], images=[(1, 8, 12)] * 3)

    @pytest.mark.parametrize(
        ("model", "grid", "cause"),
        [
            (LLAMA, (1, 2, 2), "no vision tower"),
            (VISUAL, (1, 448, 448), "patches, not pixels"),
            (VISUAL, (1, 3, 2), "2 divides"),
            (VISUAL, (4, 4), r"\(t, h, w\)"),
        ],
    )
    def test_images_that_cannot_be_counted_are_refused(self, model, grid, cause):
        with pytest.raises(InputError, match=cause):
            model.train_flops([999], images=[grid])


class TestFrozen:
    def test_a_frozen_tower_only_runs_forward(self):
        step = VISUAL.estimate([999], images=[(1, 16, 16)], frozen="vision")
        assert step.train_flops - VISUAL.train_flops([999]) == flops_of(step, "vision", "forward_flops") > 0
        assert VISUAL.parameters - step.trainable_parameters == flops_of(step, "vision", "parameters")

    def test_training_the_merger_alone_sends_a_gradient_through_the_decoder(self):
        step = VISUAL.estimate([999], images=[(1, 16, 16)], frozen=["vision_encoder", "language"])
        for part, passes in {"vision_mlp": 1, "mlp": 2, "attention_core": 3, "head": 2}.items():
            assert flops_of(step, part) == passes * flops_of(step, part, "forward_flops")

    def test_backward_stops_above_frozen_layers(self):
        flops = LLAMA.train_flops([512], frozen=["embedding", "layers.0-23"])
        assert flops == (24 + 3 * 8) * layer(512) + 3 * 512 * HEAD

    def test_frozen_layers_still_carry_the_embeddings_gradient(self):
        assert LLAMA.train_flops([512]) - LLAMA.train_flops([512], frozen="layers.0-23") == 24 * 512 * MAPS

    def test_modules_are_frozen_by_name(self):
        saved = LLAMA.train_flops([512]) - LLAMA.train_flops([512], frozen=["mlp.down_proj", "lm_head"])
        assert saved == 512 * (32 * 2 * 4096 * 14336 + HEAD)

    @pytest.mark.parametrize("name", ["embedding", "head", "lm_head", "embed_tokens"])
    def test_a_tied_weight_is_frozen_in_both_its_uses(self, name):
        model = flopslib.load("qwen3-0.6b")
        step = model.estimate([64], frozen=name)
        assert model.parameters - step.trainable_parameters == 151936 * 1024
        assert model.train_flops([64]) - step.train_flops == 64 * 2 * 151936 * 1024

    @pytest.mark.parametrize(("name", "bias"), [("embedding", 0), ("embed_tokens", 0), ("head", 1), ("lm_head", 1)])
    def test_a_tied_heads_bias_is_its_own(self, name, bias):
        model = flopslib.load({"model_type": "phi", "tie_word_embeddings": True})
        assert model.parameters - model.estimate([64], frozen=name).trainable_parameters == 51200 * (2048 + bias)

    def test_a_frozen_part_gets_no_adapter(self):
        attention = LoRA(8, ["q_proj", "k_proj", "v_proj", "o_proj"])
        assert LLAMA.train_flops([64], lora=LoRA(8), frozen="mlp") == LLAMA.train_flops([64], lora=attention)

    def test_a_part_that_the_model_lacks_changes_nothing(self):
        assert LLAMA.train_flops([64], frozen=["vision", "experts"]) == LLAMA.train_flops([64])

    @pytest.mark.parametrize(("name", "cause"), [("vison", "Did you mean 'vision'"), ("layers.0-32", "are 0-31")])
    def test_unknown_names_are_refused(self, name, cause):
        with pytest.raises(InputError, match=cause):
            LLAMA.train_flops([64], frozen=[name])


def test_forward_only_runs_no_backward_and_recomputes_nothing():
    step = LLAMA.estimate([512], forward_only=True, recompute="full")
    assert step.train_flops == step.hardware_flops == 32 * layer(512) + 512 * HEAD
    assert step.trainable_parameters == 0


class TestRecomputation:
    def test_selective_runs_the_cores_again(self):
        step = LLAMA.estimate([512], recompute="selective")
        assert step.train_flops == LLAMA.train_flops([512])
        assert step.hardware_flops - step.train_flops == 32 * CORE * pairs(512)

    # One layer's forward, recomputed and backward FLOPs outside the core, traced at 1,024 tokens with checkpointing.
    @pytest.mark.parametrize(
        ("name", "lora", "traced"),
        [
            ("llama-3.1-8b", None, (446676598784, 326417514496, 893353197568)),
            ("llama-3.1-8b", LoRA(8, ["q_proj", "v_proj"]), (446894702592, 326635618304, 447112806400)),
            ("qwen3-30b-a3b", None, (116500987904, 116500987904, 233001975808)),
            ("gemma-2-9b", None, (405874409472, 405874409472, 811748818944)),
        ],
    )
    def test_full_equals_a_trace_in_every_layer(self, name, lora, traced):
        model = flopslib.load(name)
        step = model.estimate([1024], lora=lora, recompute="full")
        by_layer = step.to_pandas().groupby("layer").hardware_flops.sum()
        assert set(by_layer) == {sum(traced) + 4 * CORE * pairs(1024)}
        assert step.train_flops == model.train_flops([1024], lora=lora)


class TestMultiTokenPrediction:
    @pytest.mark.parametrize("depth", [1, 3])
    def test_each_adds_a_merge_a_layer_and_the_head(self, depth):
        step = LLAMA.estimate([512], mtp_layers=depth)
        merge = 2 * 2 * 4096 * 4096
        assert step.train_flops - LLAMA.train_flops([512]) == 3 * depth * (layer(512) + 512 * (merge + HEAD))
        # Five norms: two in the merge, two in the layer, one before the head.
        assert step.trainable_parameters - LLAMA.parameters == depth * ((MAPS + merge) // 2 + 5 * 4096)

    def test_the_heads_bias_and_adapter_are_shared(self):
        step = LLAMA.estimate([512], lora=LoRA(8, "lm_head"), mtp_layers=2)
        assert step.trainable_parameters == 8 * (4096 + 128256)
        table = flopslib.load({"model_type": "phi"}).estimate([512], mtp_layers=1).to_pandas()
        assert table[table.component == "mtp_head"].parameters.sum() == 2 * 2048  # a LayerNorm's weights and biases

    @pytest.mark.parametrize(
        ("config", "inner", "keys", "widths", "window"),
        [
            ({"model_type": "mimo_v2_flash"}, 16384, 8, (64, 192, 128), 129),
            ({"model_type": "exaone_moe"}, 16384, 32, (32, 128, 128), 512),
            ({"model_type": "exaone_moe", "mtp_sliding_windows": [128]}, 16384, 32, (32, 128, 128), 128),
        ],
    )
    def test_some_models_with_experts_predict_with_a_dense_layer(self, config, inner, keys, widths, window):
        table = flopslib.load(config).estimate([512], mtp_layers=1).to_pandas()
        heads, width = widths[0], sum(widths[1:])
        maps, admitted = 4096 * (3 * inner + (heads + keys) * width), pairs(512) - pairs(512 - window)
        assert table[table.component == "mtp_layer"].forward_flops.sum() == 2 * (512 * maps + heads * width * admitted)

    def test_several_residual_streams_are_each_merged_and_then_joined(self):
        table = flopslib.load("deepseek-v4-flash").estimate([1], mtp_layers=1).to_pandas()
        forward = table.groupby("component").forward_flops.sum()
        assert forward["mtp_merge"] == 2 * (1 + 4) * 4096 * 4096
        assert forward["mtp_head"] == 2 * 4096 * (4 * 4 + 129280)

    def test_its_rows_belong_to_no_decoder_layer(self):
        table = LLAMA.estimate([512], mtp_layers=1).to_pandas()
        assert list(table[table.layer.isna()].component)[-3:] == ["mtp_merge", "mtp_layer", "mtp_head"]
        assert table.layer.max() == 31
