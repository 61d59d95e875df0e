import pytest

import flopslib

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
pytest.importorskip("accelerate")

from flopslib.integrations import huggingface  # noqa: E402

LENGTHS = [5, 17, 9, 30, 12, 7, 22, 3]
DATA = [{"input_ids": list(range(1, length + 1))} for length in LENGTHS]


def tiny():
    sizes = {"vocab_size": 64, "hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, num_attention_heads=4, use_cache=False))


def padded(rows):
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row["input_ids"]) for row in rows], batch_first=True)
    return {"input_ids": ids, "attention_mask": (ids > 0).long(), "labels": ids}


class Clock(transformers.TrainerCallback):
    """A second for each optimizer step, and a minute for each batch of an evaluation. It also stands for a reporter."""

    def __init__(self):
        self.now, self.reported = 0.0, []

    def perf_counter(self):
        return self.now

    def on_step_begin(self, *_, **__):
        self.now += 1

    def on_prediction_step(self, *_, **__):
        self.now += 60

    def on_log(self, *_, logs, **__):
        self.reported.append(dict(logs))


def train(model, collator, folder, monkeypatch):
    """Two epochs of two steps of two micro batches, with an evaluation after each step and a log for each epoch."""
    clock = Clock()
    monkeypatch.setattr(huggingface, "time", clock)
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=2,
        num_train_epochs=2,
        logging_steps=2,
        eval_strategy="steps",
        eval_steps=1,
        save_strategy="no",
        use_cpu=True,
        disable_tqdm=True,
        report_to=[],
    )
    trainer = transformers.Trainer(model, arguments, collator, DATA, DATA[:2], callbacks=[clock])
    huggingface.MfuCallback("h100-sxm").attach(trainer)
    trainer.train()
    logged = [row["mfu"] for row in trainer.state.log_history if "loss" in row]
    assert logged == [row["mfu"] for row in clock.reported if "loss" in row]
    assert not model._forward_pre_hooks
    return [mfu * 2 * 989e12 for mfu in logged]


@pytest.mark.filterwarnings("error:The model trains")
@pytest.mark.parametrize(
    "collator",
    [
        padded,
        transformers.DataCollatorWithFlattening(),
        transformers.DataCollatorWithFlattening(return_flash_attn_kwargs=True),
    ],
)
def test_real_lengths_are_counted_and_evaluation_is_not(collator, tmp_path, monkeypatch):
    weights = 2 * (4 * 32 * 32 + 3 * 32 * 48) + 64 * 32
    epoch = sum(6 * weights * n + 6 * 2 * 32 * n * (n + 1) for n in LENGTHS)
    assert train(tiny(), collator, tmp_path, monkeypatch) == pytest.approx([epoch] * 2)


@pytest.mark.filterwarnings("error:The model trains")
def test_lora_is_read_from_the_model(tmp_path, monkeypatch):
    peft = pytest.importorskip("peft")
    model = peft.get_peft_model(
        tiny(), peft.LoraConfig(r=4, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM")
    )
    epoch = flopslib.load(tiny().config).train_flops(LENGTHS, lora=flopslib.LoRA(4, ["q_proj", "v_proj"]))
    assert train(model, padded, tmp_path, monkeypatch) == pytest.approx([epoch] * 2)


@pytest.mark.filterwarnings("error:The model trains")
def test_frozen_parts_are_read_from_the_model(tmp_path, monkeypatch):
    model = tiny()
    model.model.embed_tokens.requires_grad_(False), model.model.layers[0].requires_grad_(False)
    epoch = flopslib.load(model.config).train_flops(LENGTHS, frozen=["embedding", "layers.0"])
    assert train(model, padded, tmp_path, monkeypatch) == pytest.approx([epoch] * 2)


def test_the_callback_refuses_an_unknown_device_as_it_is_made():
    with pytest.raises(flopslib.InputError, match="h100-sxm"):
        huggingface.MfuCallback("h100")
