import itertools
import os
import shutil

import numpy as np
import pytest

from sweep.columns import Labels, build_table
from sweep.run_writer import claim
from sweep.schema import LAYERS, POINTS

USUAL = {
    "model": "dense",
    "family": "llama",
    "sequence": "full",
    "seq_len": 4096,
    "global_batch": 256,
    "task": "pretrain",
    "convention": "exact",
    "hardware": "h100-sxm",
    "precision": "bf16",
    "parallel": "auto",
    "devices": 8,
    "status": "ok",
    "mfu_source": "predicted",
    "mfu": 0.4,
    "tokens_per_s_per_device": 1000.0,
    "train_flops": 1e18,
    "exact_flops": 1e18,
    "workload_id": 2**62 + 1,
}


def _column(values):
    if isinstance(values, list | np.ndarray) and any(isinstance(value, str) for value in values[:9]):
        texts = list(dict.fromkeys(values))
        return Labels(np.array([texts.index(value) for value in values]), texts)
    return values


@pytest.fixture
def stored(tmp_path):
    """Write a run of given columns, so that a test knows every figure."""
    numbers = itertools.count()

    def write(size, layers=None, part_size=10_000, facts=None, **columns):
        given = {**USUAL, "point": np.arange(size), **columns}
        points = build_table(POINTS, size, {name: _column(values) for name, values in given.items()})
        rows = layers and build_table(LAYERS, len(layers["component"]), {k: _column(v) for k, v in layers.items()})
        starts = range(0, max(size, 1), part_size)
        facts = {"command": "sweep", "points": size, **(facts or {})}
        with claim(tmp_path / f"stored{next(numbers)}", fingerprint="", parts=len(starts), facts=facts) as writer:
            for part, start in enumerate(starts):
                writer.write_part(part, points.slice(start, part_size), [rows] if rows and not part else [])
            return writer.finish()

    return write


@pytest.fixture
def large(stored):
    """60,000 points whose MFU is known: 20 models x 5 devices x 300 lengths x 2 degrees of tp."""
    model, hardware, length, tp = np.indices((20, 5, 300, 2)).reshape(4, -1)
    mfu = 0.1 + model / 100 + hardware / 1000 + length / 1e5 + tp / 10
    mfu[54_321] = 0.9
    run = stored(
        len(mfu),
        model=Labels(model, [f"model-{n}" for n in range(20)]),
        hardware=Labels(hardware, [f"device-{n}" for n in range(5)]),
        seq_len=128 * (length + 1),
        parallel=Labels(tp, ["auto tp=1", "auto tp=2"]),
        mfu=mfu,
        tokens_per_s_per_device=1 / mfu,
    )
    return run, mfu.reshape(20, 5, 300, 2)


@pytest.fixture(scope="session")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if os.environ.get("FLOPSLIB_REQUIRE_BROWSER"):
        from playwright import sync_api

        assert path, "Chromium is not on PATH"
    else:
        sync_api = pytest.importorskip("playwright.sync_api")
        if not path:
            pytest.skip("Chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Open a folder's report with the network off. Any console error or request fails the test."""
    context, faults = browser.new_context(offline=True), []
    context.set_default_timeout(120_000)

    def open_report(folder, width=1280):
        page, address = context.new_page(), (folder / "report.html").as_uri()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack) or page.close())
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_report
    context.close()
    assert not faults
