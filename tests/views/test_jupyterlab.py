"""Estimators, tables and trees in a real JupyterLab, in Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest

pytestmark = pytest.mark.engines

CELLS = [
    "import sklearn_id3 as id3\n"
    "X, y = id3.datasets.load_weather(return_X_y=True)\n"
    "model = id3.PrunedID3Classifier(pruning=None, split_penalty=None).fit(X, y)\n"
    "model",
    "id3.branch_table(X, y, 'outlook')",
    "id3.export_html(id3.ID3Classifier().fit(X, y))",
    "id3.export_html(id3.ID3Classifier().fit(X, y), highlight=X.iloc[0])",
]
SERVER = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    # These would go to the network.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
RUN = "(command) => jupyterapp.commands.execute(...command).then(() => null)"


@pytest.fixture
def notebook_url(tmp_path):
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
    nbformat.write(notebook, tmp_path / "trees.ipynb")
    token = secrets.token_hex()
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    env = os.environ | dict.fromkeys(folders, str(tmp_path)) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", *SERVER]
    with subprocess.Popen(command, cwd=tmp_path, env=env) as server:
        try:
            # The server writes this page just after the file that tells its port.
            while not (tmp_path / f"jpserver-{server.pid}-open.html").exists():
                assert server.poll() is None, "JupyterLab did not start"
                time.sleep(0.2)
            info = json.loads((tmp_path / f"jpserver-{server.pid}.json").read_text())
            yield f"{info['url']}lab/tree/trees.ipynb?token={token}"
        finally:
            server.terminate()


def test_two_trees_fold_apart_in_both_themes(notebook_url, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1300, "height": 1700})
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(notebook_url, timeout=120_000)
        expect(page.get_by_text("| Idle")).to_be_visible()
        page.evaluate(RUN, ["notebook:run-all-cells"])

        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs.nth(0).locator("label")).to_contain_text("PrunedID3Classifier")
        outputs.nth(0).get_by_text("Parameters", exact=True).click()
        expect(outputs.nth(0).get_by_text("'gain_ratio'", exact=True)).to_be_visible()
        expect(outputs.nth(1)).to_contain_text("entropy 0.940 bits")
        outputs.nth(0).get_by_text("Parameters", exact=True).click()

        first, second = (outputs.nth(i).frame_locator("iframe") for i in (2, 3))
        for theme in "Light", "Dark":
            name = f"JupyterLab {theme}"
            page.evaluate(RUN, ["apputils:change-theme", {"theme": name}])
            expect(page.locator("body")).to_have_attribute("data-jp-theme-name", name)
            expect(page.locator("#jupyterlab-splash")).to_have_count(0)
            first.locator("#node-2 button").click()
            expect(first.locator(".row:visible")).to_have_count(6)
            expect(second.locator(".row:visible")).to_have_count(8)
            page.screenshot(path=tmp_path / f"{theme}.png")
            first.get_by_text("Expand all").click()
            expect(first.locator(".row:visible")).to_have_count(8)
        assert not errors
