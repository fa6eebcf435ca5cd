"""The tests import the package from the build folder, or from wherever it is installed."""

import os

import pytest

os.environ["MPLBACKEND"] = "agg"
os.environ["WEFT_DEVICE"] = "host"
DEVICES = os.environ.get("WEFT_TEST_DEVICES", "host,software").split(",")


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture(scope="session", autouse=True)
def _cache(tmp_path_factory):
    os.environ.setdefault("WEFT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
