from pathlib import Path

import yaml

import flopslib
from flopslib import catalogue
from sweep import cli

FORMAT_1 = Path(__file__).parent / "format-1"


def test_the_nightly_grid_has_every_moe_and_hybrid_model():
    def is_moe_or_hybrid(name):
        components = flopslib.load(name).estimate(seq_lens=[64]).to_pandas().component
        return components.isin(["routed_experts", "recurrence", "convolution"]).any()

    grid = yaml.safe_load((catalogue.CONF / "experiment/nightly.yaml").read_text())["hydra"]["sweeper"]["params"]
    assert sorted(grid["model"].split(", ")) == sorted(filter(is_moe_or_hybrid, catalogue.names("model")))


def test_a_stored_run_of_format_1_always_opens(tmp_path):
    assert cli.main(["check", str(FORMAT_1), "--baseline", str(FORMAT_1), "--output", str(tmp_path)]) == 0
    assert cli.main(["report", str(FORMAT_1), "--output", str(tmp_path)]) == 0
    assert "| qwen3-next-80b-a3b |" in (tmp_path / "report.md").read_text()
