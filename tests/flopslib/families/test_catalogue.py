"""The catalogue against traces of the real models in `transformers` 5.27.1."""

import pytest

import flopslib
from flopslib import catalogue

# Parameters, a sequence length, and its training FLOPs. Attention is scaled to the pairs that the traced mask admits,
# a recurrence is taken in its token-by-token form, and an indexer's scores are left out.
TRACED = {
    "deepseek-v2-lite": (15_706_484_224, 4999, 83_890_474_868_736),
    "deepseek-v3": (671_026_404_352, 4999, 1_285_872_683_778_048),
    "deepseek-v3.2": (671_877_929_216, 4999, 1_229_088_566_280_192),
    "deepseek-v4-flash": (284_332_230_231, 4999, 421_854_469_029_888),
    "gemma-2-9b": (9_241_705_984, 4999, 302_555_905_720_320),
    "gemma-2b": (2_506_172_416, 4999, 80_696_356_700_160),
    "gemma-3-1b": (999_885_952, 4999, 31_257_386_483_712),
    "gemma-3-27b": (27_432_062_576, 4999, 827_955_047_694_336),
    "gemma-4-26b-a4b": (25_805_933_872, 4999, 126_421_326_299_136),
    "gemma-4-e2b": (4_797_113_600, 4999, 74_341_694_767_104),
    "glm-4.5-air": (106_852_245_504, 4999, 468_763_224_440_832),
    "glm-5": (743_911_199_232, 4999, 1_334_954_764_271_616),
    "glm-5.2": (743_377_000_704, 4999, 1_329_613_993_279_488),
    "gpt-oss-20b": (20_914_757_184, 4999, 115_936_572_358_656),
    "gpt2": (124_439_808, 1024, 817_019_486_208),
    "granite-3.3-8b": (8_170_864_640, 4999, 269_638_047_522_816),
    "kimi-k2": (1_026_408_209_408, 4999, 1_044_069_129_682_944),
    "kimi-k2.5": (1_026_879_353_328, 4999, 1_044_069_129_682_944),
    "llama-3.1-405b": (405_853_388_800, 4999, 12_419_610_101_415_936),
    "llama-3.2-1b": (1_235_814_400, 4999, 41_979_206_959_104),
    "llama-4-scout": (108_641_793_536, 9001, 976_364_679_659_520),
    "mimo-v2-flash": (308_778_768_832, 4999, 461_400_370_077_696),
    "minimax-m2.5": (228_689_748_992, 4999, 369_518_647_246_848),
    "minimax-m3": (427_040_132_864, 4999, 785_599_439_044_608),
    "mistral-7b-v0.1": (7_241_732_096, 4999, 232_284_047_278_080),
    "mixtral-8x7b": (46_702_792_704, 4999, 402_037_986_557_952),
    "nemotron-3-nano-30b-a3b": (31_577_937_344, 4999, 101_210_755_399_680),
    "nemotron-3-super-120b-a12b": (120_668_687_360, 4999, 374_323_768_590_336),
    "nemotron-h-56b": (56_324_350_464, 4999, 1_682_968_933_761_024),
    "olmo-2-7b": (7_298_617_344, 4999, 226_226_960_596_992),
    "olmo-3-7b": (7_298_011_136, 4999, 225_736_388_886_528),
    "olmoe-1b-7b": (6_919_161_856, 4999, 40_272_990_830_592),
    "phi-4": (14_659_507_200, 4999, 454_987_691_458_560),
    "qwen1.5-moe-a2.7b": (14_315_784_192, 4999, 78_689_881_915_392),
    "qwen2.5-7b": (7_615_616_512, 4999, 227_115_942_445_056),
    "qwen2.5-vl-7b": (8_292_166_656, 4999, 227_115_942_445_056),
    "qwen3-0.6b": (596_049_920, 4999, 26_475_835_293_696),
    "qwen3-235b-a22b": (235_093_634_560, 4999, 762_383_756_427_264),
    "qwen3-30b-a3b": (30_532_122_624, 4999, 120_716_756_779_008),
    "qwen3-vl-2b": (2_127_532_032, 4999, 60_203_089_133_568),
    "qwen3-vl-30b-a3b": (31_070_754_032, 4999, 120_716_756_779_008),
    "qwen3.5-27b": (27_356_728_560, 4999, 786_703_233_318_912),
    "qwen3.5-397b-a17b": (396_802_360_816, 4999, 512_518_429_409_280),
}


@pytest.mark.parametrize("name", TRACED)
def test_a_model_equals_its_trace(name):
    parameters, length, flops = TRACED[name]
    model = flopslib.load(name)
    scores = model.estimate([length]).to_pandas().query("component == 'indexer_core'").train_flops.sum()
    assert (model.parameters, model.train_flops([length]) - int(scores)) == (parameters, flops)


def test_every_model_loads_and_is_near_its_published_size():
    models = [flopslib.load(name) for name in catalogue.names("model")]
    ratios = {
        model.name: model.parameters / model.published_parameters for model in models if model.published_parameters
    }
    assert len(ratios) > 50
    assert ratios == pytest.approx(dict.fromkeys(ratios, 1), rel=0.025)


def test_an_indexer_scores_each_causal_pair_and_has_no_backward():
    table = flopslib.load("deepseek-v3.2").estimate([3000, 10]).to_pandas()
    (row,) = table.query("layer == 0 and component == 'indexer_core'").itertuples()
    pairs = 3000 * 3001 // 2 + 55
    assert row.forward_flops == row.train_flops == 2 * pairs * (64 * 128 + 64)  # 64 heads, then their weighted sum
