import csv
import shlex
from pathlib import Path

import pytest

from sweep.report import publish

MODELS = ("llama-3.1-8b", "qwen3-30b-a3b", "qwen3-next-80b-a3b")
GRID = (f"model={','.join(MODELS)}", "hardware=h100-sxm,b200", "sequence.length=4k,16k", "convention=exact,verl")


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def choose(page, column, name):
    page.click(f"#filter-{column} summary")
    page.get_by_role("checkbox", name=name, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def sections(page):
    return [section.get_attribute("id") for section in page.locator("section:visible").all()]


def column(page, table, place):
    return page.locator(f"#table-{table} tbody tr:visible td:nth-child({place})").all_inner_texts()


def everything_shown(page):
    """The text of every view, with what the charts show on hover."""
    return page.evaluate("""() => [...document.querySelectorAll("section > div")].map(view => view.innerText).join()
        + JSON.stringify([...document.querySelectorAll(".chart")].map(chart => chart.data))""")


def export(page, table):
    with page.expect_download() as download:
        page.locator(f"#table-{table}").get_by_text("Export CSV").click()
    with Path(download.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_grid_is_drawn_filtered_sorted_and_exported(run_sweep, tables, visit):
    run = run_sweep(*GRID)
    page, (points, layers) = visit(run.folder), tables(run.folder)
    exact = points[points.convention == "exact"].sort_values("mfu", ascending=False)
    assert sections(page) == ["ranking", "families", "layers", "conventions", "trust"]
    assert page.locator(".chart").count() == page.locator(".chart:has(.trace path)").count() >= 8
    assert column(page, "ranking", 2) == [f"{mfu:.1%}" for mfu in exact.mfu]

    # Every fourth layer of this hybrid has attention.
    strip = page.locator(".strip", has_text=MODELS[2]).locator("i").evaluate_all("cells => cells.map(c => c.title)")
    assert ["attention core" in title for title in strip] == [layer % 4 == 3 for layer in range(48)]

    rows = export(page, "ranking")
    assert [float(row["MFU"]) for row in rows] == pytest.approx(list(exact.mfu), rel=1e-6)
    repeated, _ = tables(run_sweep(*shlex.split(rows[3]["command"])[1:]).folder)
    assert list(repeated.mfu) == pytest.approx([exact.mfu.iloc[3]])
    page.locator("#table-ranking th").get_by_text("tokens/s/device").click()
    assert column(page, "ranking", 3) == [f"{rate:,.0f}" for rate in sorted(exact.tokens_per_s_per_device)[::-1]]

    page.locator("#families select[name^=sequence]").select_option(label="16,384")
    settle(page)
    held = exact[(exact.seq_len == 16384) & (exact.hardware == "b200")].sort_values("point")
    assert column(page, "hardware", 4) == [f"{mfu:.1%}" for mfu in held.mfu]

    choose(page, "family", "llama")
    choose(page, "hardware", "b200")
    shown = everything_shown(page)
    assert MODELS[0] in shown and "qwen" not in shown and "h100" not in shown

    own = layers[(layers.model == MODELS[0]) & (layers.seq_len == 16384)]
    flops = (own["count"] * own.train_flops).groupby([own.convention, own.component]).sum()
    (steps,) = page.locator("#conventions .chart").evaluate("chart => chart.data")
    assert steps["x"][0] == pytest.approx(flops.verl.sub(flops.exact, fill_value=0).max() / flops.exact.sum(), 1e-4)
    assert steps["x"][-1] == pytest.approx(flops.verl.sum() / flops.exact.sum() - 1, 1e-4)

    choose(page, "model", MODELS[1])
    assert page.locator("#nothing").is_visible() and not page.locator(".chart").count()


def test_one_point_fits_a_phone_and_leaves_out_empty_sections(run_sweep, visit):
    page = visit(run_sweep().folder, width=375)
    assert sections(page) == ["ranking", "layers", "trust"]
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    tick, title = (page.locator(f".chart {part}").first.bounding_box() for part in (".xtick", ".xtitle"))
    assert tick["y"] + tick["height"] <= title["y"]


def test_the_chart_in_view_is_drawn_first(large, visit):
    run, _ = large
    publish([run], run.folder)
    page = visit(run.folder, width=375)
    page.evaluate("""() => {
        const draw = Plotly.newPlot;
        window.drawn = [];
        Plotly.newPlot = (chart, ...rest) => drawn.push(chart) && draw(chart, ...rest);
        [...document.querySelectorAll(".chart")].at(-1).scrollIntoView({ block: "center" });
        document.querySelector("[name=onePerModel]").dispatchEvent(new Event("change"));
    }""")
    settle(page)
    assert page.evaluate("[...document.querySelectorAll('.chart')].map(chart => drawn.indexOf(chart))")[-1] == 0


def test_an_own_count_is_labelled(stored, visit):
    run = stored(2, model=["ours", "mine"], flops_source=["flopslib", "own:mine.py:flops"], mfu=[0.4, 0.5])
    publish([run], run.folder)
    page = visit(run.folder)
    assert [row["count"] for row in export(page, "ranking")] == ["own:mine.py:flops", "exact"]
    assert "own count (mine.py:flops)" in page.inner_text("#ranking")


def test_a_large_run_says_what_it_condensed(large, visit):
    run, _ = large
    publish([run], run.folder)
    page = visit(run.folder)
    assert "of the 60,000 points" in page.text_content("#condensed")
    assert column(page, "ranking", 2)[0] == "90.0%"
    assert page.locator("#families .chart:has(.trace path)").count() == 3


def test_measured_runs_stand_beside_their_predictions(stored, visit):
    measured = stored(2, mfu_source="measured", mfu=[0.4, 0.2], predicted_mfu=[0.3, 0.23], source=["a.log", "b.log"])
    rejected = stored(2, status=["out_of_memory", "invalid"], reason=["too large", "odd"], mfu=None, memory_gb=900)
    publish([measured, rejected, stored(1, hardware="b200")], measured.folder)
    page = visit(measured.folder)
    assert set(page.locator(".card .tag").all_inner_texts()) == {"measured", "predicted"}
    assert column(page, "measured", 4) == ["-25.0%", "+15.0%"]
    assert "a median of 20.0%" in page.inner_text("#trust")
    assert page.locator("#trust .chart .point").count() == 2
    assert column(page, "rejected", 5) == ["too large", "odd"]
    assert column(page, "rejected", 6) == ["900", ""]


def test_joined_grids_name_the_models_that_a_chart_leaves_out(stored, visit):
    first = stored(4, model=["a", "b"] * 2, hardware=["x", "x", "y", "y"])
    publish([first, stored(2, model="c", seq_len=[1024, 2048], task=["lora", "forward"])], first.folder)
    assert "Models without a point here: 1." in (first.folder / "report.md").read_text()
    assert "Without a point at these settings: c." in visit(first.folder).inner_text("#families")


def test_names_stay_text(stored, visit):
    names = ['</script><b id="tag">', '=1+1,"x"', "<a href='a.html'>%{x}</a>", "2024-01-01"]
    run = stored(
        8,
        model=names * 2,
        task=["<i>a</i>"] * 4 + ["<!--"] * 4,
        mfu=[0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1],
        facts={"command": names[0]},
    )
    publish([run], run.folder)
    page = visit(run.folder)
    assert column(page, "ranking", 1) == names * 2
    assert not page.locator("#tag, .chart a").count()
    assert page.locator("#families .chart").first.locator(".ytick").all_text_contents() == names
    assert [row["model"] for row in export(page, "ranking")][:2] == [names[0], f"'{names[1]}"]
