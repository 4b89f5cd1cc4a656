"""The examples in the README and the docs run, and the reference is whole."""

import ast
import doctest
import inspect
import re
from pathlib import Path

import pandas as pd
import pytest

import sklearn_id3

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = (ROOT / "docs" / "api.md").read_text("utf-8")
PUBLIC = {
    name: getattr(module, name)
    for module in (sklearn_id3, sklearn_id3.information, sklearn_id3.datasets)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}
ESTIMATORS = [name for name, value in PUBLIC.items() if hasattr(value, "fit")]
FUNCTIONS = [name for name, value in PUBLIC.items() if inspect.isroutine(value)]


def examples(page):
    return "\n".join(
        re.findall(r"```pycon\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    )


@pytest.mark.parametrize(
    "page", list(filter(examples, PAGES)), ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    if "onnxruntime" in examples(page):
        pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    test = doctest.DocTestParser().get_doctest(
        examples(page), {}, page.name, str(page), 0
    )
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    with pd.option_context("display.width", 200, "display.max_columns", 20):
        failed, attempted = doctest.DocTestRunner(optionflags=flags).run(test)
    assert (failed, attempted > 0) == (0, True)


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def table_rows(text):
    """Yield each row of each table, as a dict from its headers to its cells."""
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        headers, _, *rows = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        yield from (dict(zip(headers, row, strict=False)) for row in rows)


def in_backticks(text):
    return re.findall(r"`([^`]+)`", text)


def as_code(source):
    return ast.unparse(ast.parse(source, mode="eval"))


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_have_docstrings(name):
    docstring = PUBLIC[name].__doc__
    assert ">>>" in docstring
    assert re.search(rf"`(\w*\.)?{name}[`(]", REFERENCE)
    if name in ESTIMATORS + FUNCTIONS:
        described = re.findall(r"^ *([\w, ]+)(?: :.*)?$", docstring, re.MULTILINE)
        names = {word for line in described for word in re.split(", *", line)}
        parameters = set(inspect.signature(PUBLIC[name]).parameters)
        # The pruned and CV classes refer to the plain ones for what they share.
        plain = PUBLIC[name.removeprefix("Pruned").removesuffix("CV")]
        if plain is not PUBLIC[name]:
            parameters -= set(inspect.signature(plain).parameters)
        assert parameters <= names


@pytest.mark.parametrize("name", ESTIMATORS)
def test_each_parameter_has_a_row_with_its_default(name):
    rows = {
        in_backticks(row["Parameter"])[0]: row
        for row in table_rows(REFERENCE)
        if "Parameter" in row
    }
    own_column = "CV default" if name.endswith("CV") else None
    own_column = "Pruned default" if name.startswith("Pruned") else own_column
    defaults = PUBLIC[name]().get_params()
    assert not defaults.keys() - rows.keys()
    for parameter, default in defaults.items():
        cell = rows[parameter].get(own_column) or rows[parameter]["Default"]
        # A cell may give a regressor's default after the classifier's.
        written = in_backticks(cell)[-1 if "Regressor" in name else 0]
        assert as_code(written) == repr(default), parameter


def test_each_row_is_of_a_parameter():
    known = {p for name in ESTIMATORS for p in PUBLIC[name]().get_params()}
    for row in table_rows(REFERENCE):
        if "Parameter" in row:
            assert in_backticks(row["Parameter"])[0] in known


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_has_its_signature(name):
    parameters = inspect.signature(PUBLIC[name]).parameters.values()
    actual = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    written = re.findall(rf"`(?:\w*\.)?{name}(\([^`]*\))`", REFERENCE)
    assert str(actual) in [text.replace('"', "'") for text in written]


def test_the_map_names_every_module():
    """A module stands in its folder's table row, or under its folder's heading."""
    text = (ROOT / "CONTRIBUTING.md").read_text("utf-8")
    mapped = set()
    for section in re.split(r"^#+ ", text, flags=re.MULTILINE):
        for part in section, *re.findall(r"^\|.*", section, re.MULTILINE):
            for folder in in_backticks(re.match(r"\|?([^|\n]*)", part)[1]):
                mapped |= {Path(folder, name) for name in in_backticks(part)}
    package = Path(sklearn_id3.__file__).parent
    modules = {
        path.relative_to(package.parent if path.parent == package else package)
        for suffix in ("py", "pyx", "pxd")
        for path in package.rglob(f"*.{suffix}")
        if path.stem != "__init__"
    }
    unmapped = {module.with_suffix("") for module in modules} - mapped
    assert not unmapped, " ".join(sorted(path.as_posix() for path in unmapped))
