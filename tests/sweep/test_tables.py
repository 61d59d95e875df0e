import csv

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from flopslib import InputError
from sweep import tables
from sweep.lengths import read_lengths
from sweep.tables import read_table, text_cell

COLUMNS = {"id": str, "seq_len": int, "rate": float}
RUNS = [{"id": "a", "seq_len": 4096, "rate": 1234.5}, {"id": "b", "seq_len": 128000, "rate": 7.125}]


def written(tmp_path, text):
    path = tmp_path / "file"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(tmp_path, text):
    return [row.values for row in read_table(written(tmp_path, text), COLUMNS)]


@pytest.mark.parametrize(
    "text",
    [
        "id,seq_len,rate\na,4096,1234.5\nb,128000,7.125",
        "\ufeffID,Seq Len,RATE\r\na,4096,1234.5\r\n\r\n,,\r\nb,128000.0,7.125\r\n",
        "My runs, by id\n\nid\tseq-len\trate\ra\t4096\t1234.5\rb\t1.28E+05\t7.125\r",
        "sep=;\nid;seq_len;rate;\na;4.096;1.234,5;\nb;128.000;7,125;\n",
        'id, seq_len, rate\na, "4,096", "1,234.5"\n# a note\nid,seq_len,rate\nb, "128,000", 7.125\n',
        "id;seq_len;rate\na;4.096;1234.5\nb;128.000;7.125\nTotal;132.096;\n",
        "id|seq_len|rate\na|4 096|1\xa0234,5\nb|128'000|7,125\n",
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, text):
    assert read(tmp_path, text) == RUNS


def test_parquet_gives_the_same_rows(tmp_path):
    pq.write_table(pa.Table.from_pylist([*RUNS, {"rate": float("nan")}]), tmp_path / "runs")
    assert [row.values for row in read_table(tmp_path / "runs", COLUMNS)] == RUNS


def test_missing_values_are_left_out_and_other_text_is_kept(tmp_path):
    assert read(tmp_path, "id,seq_len,rate,note\n007,4k,N/A,none\n") == [{"id": "007", "seq_len": "4k", "note": "none"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id;rate\na;1,234\n", r"line 2, rate: '1,234' may be 1.234 or 1234"),
        ("id;seq_len\na;12.000\n", "may be 12.000 or 12000"),
        ("id,rate\na,1,5\n", "line 2 has 3 cells under 2 headers"),
        ("id,rate,Rate\na,1,2\n", "more than one column named rate"),
        ("x,y\n1,2\n", "no header.*id, seq_len, rate"),
        ('id,rate\n"a,1\nb,2\n', "not a readable CSV"),
        ("id,rate\n".encode("utf-16"), "not UTF-8"),
        (b"PAR1 and no more", "not a readable Parquet"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_a_table_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 5)
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path, "id\nabcdef\n")


def test_a_formula_is_written_as_text_and_read_back(tmp_path):
    with (tmp_path / "out").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "rate"], map(text_cell, ["=1+1", -2.5])])
    assert (tmp_path / "out").read_text().splitlines()[1] == "'=1+1,-2.5"
    assert next(read_table(tmp_path / "out", COLUMNS)).values == {"id": "=1+1", "rate": -2.5}


@pytest.mark.parametrize(
    "text",
    [
        "512\n4096\n",
        "\ufeff[512,\n 4096.0]",
        "My data\r\n\r\n512\r\n4,096",
        "Length\n512\n4,096\n",
        "id;Seq Len\na;512\nb;4k",
    ],
)
def test_lengths(tmp_path, text):
    assert read_lengths(written(tmp_path, text)) == [512, 4096]


@pytest.mark.parametrize(
    "text", ["", "[]", "[1, true]", "[[1]]", "512\n0\n", "512\nabc\n", "1.5\n", "a,b\n1,20\n", "[1", "length\nn/a\n5\n"]
)
def test_bad_lengths_are_refused(tmp_path, text):
    with pytest.raises(InputError):
        read_lengths(written(tmp_path, text))
