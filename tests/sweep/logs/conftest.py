import pytest

from sweep.logs.formats import find_logs
from sweep.logs.measurement import measure
from sweep.logs.settings import Options


@pytest.fixture
def write(tmp_path):
    def write(content, name="train.log"):
        text = content if isinstance(content, str) else "".join(f"{line}\n" for line in content)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def measured():
    """The runs in some files, for a model and a device that the test does not care about."""

    def measured(*paths, metric=None, **options):
        given = Options.read({"model": "llama-3.1-8b", "hardware": "h100-sxm"} | options)
        return [measure(log, given) for log in find_logs(paths, metric)]

    return measured


@pytest.fixture
def one(write, measured):
    def one(content, name="train.log", **options):
        (result,) = measured(write(content, name), **options)
        return result

    return one
