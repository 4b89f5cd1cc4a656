"""Chinese and Japanese in matplotlib, with and without a font that has them."""

import shutil
import subprocess
import warnings
from io import BytesIO
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
import pytest
from matplotlib.font_manager import fontManager
from matplotlib.textpath import TextPath

from sklearn_id3 import ID3Classifier, plot_tree
from sklearn_id3._export.pictures import fonts

mpl.use("agg")
TEXTS = ["晴朗", "多云转阴有时有小雨夜间可能有雷阵雨", "くもり"]


@pytest.fixture(autouse=True)
def matplotlib_knows_only_its_own_fonts(monkeypatch):
    """As if every other font had been installed after it made its list."""
    home = Path(mpl.get_data_path())
    own = [e for e in fontManager.ttflist if Path(e.fname).is_relative_to(home)]
    monkeypatch.setattr(fontManager, "ttflist", own)
    yield
    plt.close("all")


@pytest.fixture
def installed():
    command = ["fc-list", ":lang=zh-cn"]
    if not (shutil.which("fc-list") and subprocess.check_output(command)):
        pytest.skip("fontconfig lists no Chinese font")


def draw():
    """Return the axes, and every warning from drawing them and saving them."""
    model = ID3Classifier().fit(pd.DataFrame({"天气": TEXTS}), TEXTS)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        ax = plot_tree(model)
        for kind in "png", "svg", "pdf":
            ax.figure.savefig(BytesIO(), format=kind, bbox_inches="tight")
    return ax, [w for w in caught if issubclass(w.category, UserWarning)]


@pytest.mark.parametrize("is_well_known", [True, False])
def test_an_installed_font_is_found(installed, monkeypatch, caplog, is_well_known):
    if not is_well_known:
        monkeypatch.setattr(fonts, "_CHINESE", ())
        monkeypatch.setattr(fonts, "_JAPANESE", ())
    ax, caught = draw()
    assert not caught
    assert not [record for record in caplog.records if "matplotlib" in record.name]
    assert TEXTS[1] in "".join(text.get_text() for text in ax.texts)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        for text in ax.texts:
            TextPath((0, 0), text.get_text(), prop=text.get_fontproperties())


def test_without_one_a_single_warning_gives_the_remedy(monkeypatch):
    monkeypatch.setattr(fonts, "findSystemFonts", list)
    ax, (warning,) = draw()
    assert "fonts-noto-cjk" in str(warning.message)
    assert warning.filename == __file__
    assert ax.texts[0].get_text() == "天气"


def test_a_damaged_font_file_is_passed_over(monkeypatch, tmp_path):
    (path := tmp_path / "damaged.ttf").write_bytes(b"no font")
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: [str(path)])
    assert len(draw()[1]) == 1
