"""The lesson runs, and shows what its text says."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

import sklearn_id3

LESSON = Path(__file__).parents[2] / "docs" / "lesson.ipynb"

CLAIMS = """
assert id3.export_text(tree) == id3.export_text(id3.ID3Classifier().fit(X, y))
assert accuracy["training rows"].is_monotonic_increasing
assert accuracy["new rows"].iloc[-1] < accuracy["new rows"].max() - 0.04
grown, *cured = models.values()
for model in cured:
    assert model.get_n_leaves() < grown.get_n_leaves() / 4
    assert model.score(*test) > grown.score(*test) + 0.04
"""


def test_the_lesson(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    lesson = nbformat.read(LESSON, as_version=4)
    assert not any(cell.get("outputs") for cell in lesson.cells), "clear its outputs"
    lesson.cells.append(nbformat.v4.new_code_cell(CLAIMS))
    # From this folder, the kernel imports the package that is under test.
    folder = Path(sklearn_id3.__file__).parents[1]
    NotebookClient(lesson, timeout=300).execute(cwd=str(folder))

    outputs = [output for cell in lesson.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 9
    warnings = [o["text"] for o in outputs if "Warning" in o.get("text", "")]
    assert len(warnings) == 1
    assert "'day' looks like an ID" in warnings[0]
