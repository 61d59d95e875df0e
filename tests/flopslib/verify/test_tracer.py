"""The tracer on small modules whose products can be counted by hand, and against torch's own counter."""

from fractions import Fraction

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("peft")

from torch import nn  # noqa: E402
from torch.utils.flop_counter import FlopCounterMode  # noqa: E402

from flopslib.verify import real_model  # noqa: E402
from flopslib.verify.literals import LiteralsKeepValues  # noqa: E402
from flopslib.verify.tracer import Kind, Tracer  # noqa: E402
from flopslib.verify.values import Source  # noqa: E402

TOKENS, WIDTH = 7, 5


def traced(function):
    """The works of `function`, called on the output of a linear map."""

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.linear = nn.Linear(WIDTH, WIDTH, device="meta")

        def forward(self, tokens):
            return function(self.linear(tokens))

    model, tracer = Model(), Tracer()
    with tracer.following(model), LiteralsKeepValues(), tracer:
        tokens = torch.empty(TOKENS, WIDTH, device="meta")
        tracer.values.set(tokens, Source.ACTIVATION)
        model(tokens).sum().backward()
    return tracer.works


def causal():
    return torch.ones(TOKENS, TOKENS, dtype=torch.bool, device="meta").tril()


def causal_in_place():
    bias = torch.zeros(TOKENS, TOKENS, device="meta")
    for row in range(TOKENS):
        bias[row, row + 1 :] = -torch.inf
    return bias


def test_the_first_layer_needs_no_input_gradient():
    (work,) = traced(lambda hidden: hidden)
    assert (work.module, work.forward_flops, work.train_flops) == ("linear", 2 * 7 * 5 * 5, 4 * 7 * 5 * 5)


@pytest.mark.parametrize(
    "mask",
    [
        lambda scores: scores.masked_fill(~causal(), -torch.inf),
        lambda scores: torch.where(causal(), scores, torch.finfo().min),
        lambda scores: scores * 0.5 + causal_in_place(),
        lambda scores: scores + torch.tensor([-3.0] * TOKENS, device="meta") + causal_in_place(),
    ],
)
def test_attention_counts_the_pairs_that_its_mask_admits(mask):
    _, scores, values = traced(lambda hidden: mask(hidden @ hidden.T).softmax(-1) @ hidden)
    for work in (scores, values):
        assert (work.kind, work.forward_flops, work.train_flops) == (Kind.ATTENTION, 2 * 28 * 5, 6 * 28 * 5)


def test_a_mask_that_depends_on_the_data_is_read_with_random_scores():
    def top_two(hidden):
        scores = hidden @ hidden.T
        picked = torch.zeros_like(scores, dtype=torch.bool).scatter(1, scores.topk(2).indices, True)
        return scores.masked_fill(~picked, -torch.inf).softmax(-1) @ hidden

    assert traced(top_two)[-1].share == Fraction(2, TOKENS)


def test_a_product_without_a_softmax_is_not_attention():
    works = traced(lambda hidden: (hidden @ hidden.T) @ hidden)
    assert [(work.kind, work.share) for work in works] == [(Kind.WEIGHTS, 1)] * 3


def test_an_operator_without_a_formula_is_an_error():
    with pytest.raises(NotImplementedError, match="linalg_solve_triangular"):
        traced(lambda hidden: torch.linalg.solve_triangular(hidden @ hidden.T, hidden, upper=False))


def test_the_products_are_those_that_torch_counts_on_real_tensors():
    sizes = {"vocab_size": 53, "hidden_size": 24, "intermediate_size": 19, "num_attention_heads": 3}
    config = {"model_type": "llama", "num_hidden_layers": 2, **sizes}
    model = transformers.AutoModelForCausalLM.from_config(
        transformers.AutoConfig.for_model(**config), attn_implementation="eager"
    )
    with FlopCounterMode(display=False) as counter:
        model(torch.ones(1, 11, dtype=torch.long)).logits.sum().backward()
    rotary = sum(sum(flops.values()) for name, flops in counter.get_flop_counts().items() if "rotary" in name)
    works = real_model.trace(config, 11, (), None).works
    assert sum(2 * (work.forward + work.backward) for work in works) == counter.get_total_flops() - rotary
