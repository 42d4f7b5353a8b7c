"""Once round the whole loop, as a person goes, with no attempt to reach another machine."""

import numpy as np
from playwright.sync_api import expect

from annotator.workflows.models import activate, add_model_file
from detector.boxes import as_xyxy, iou
from tests.editor_page import EditorPage
from tests.factories import scatter, survey_folder
from tests.fixtures.make import save_patterned_model

SIZE_WH = (128, 96)
PHOTOS = 16
PATIENCE = 240_000
CURVE_POINTS = "document.querySelector('#retrain-tab .js-plotly-plot')?.data?.[0]?.x?.length ?? 0"


def test_import_correct_restart_weather_retrain_and_predict(
    offline, project, server, page, tmp_path
):
    # A model that knows nothing, so that whatever is found at the end was learnt here.
    save_patterned_model(untrained := tmp_path / "untrained.safetensors", "c5ls")
    activate(project, add_model_file(project, untrained).id)
    survey_folder(tmp_path / "flight", PHOTOS, labelled=PHOTOS - 1, size_wh=SIZE_WH)
    editor = EditorPage(page.context, server.start().url)
    page = editor.page

    page.goto(server.url)
    folder = page.locator("#photos-path input")
    folder.fill(str(tmp_path / "flight"))
    page.get_by_role("button", name="Import this folder").click()
    page.get_by_text(f"Added {PHOTOS} photos and 45 boxes").wait_for()

    at = editor.open(1).fitted(SIZE_WH)
    x1, y1, x2, y2 = min(scatter(0, size_wh=SIZE_WH))
    editor.click(at((x1 + x2) / 2, (y1 + y2) / 2))
    editor.drag(at(x2, y2), at(x2 + 2, y2 + 2))
    editor.wait_for()
    server.kill()
    server.start()
    np.testing.assert_allclose(editor.load(1).corners()[0], [x1, y1, x2 + 2, y2 + 2], atol=0.3)

    page.click("#weather-tab-button")
    expect(page.locator("#weather-tab rect.truth")).to_have_count(8 * 3, timeout=PATIENCE)

    page.click("#retrain-tab-button")
    page.get_by_text("Expert settings").click()
    page.get_by_label("Starting weights").click()
    page.get_by_role("option", name="from scratch").click()
    page.get_by_label("Epochs").fill("70")
    page.click("#retrain")
    page.wait_for_function(f"({CURVE_POINTS}) > 0", timeout=PATIENCE)
    early = page.evaluate(CURVE_POINTS)
    page.reload()
    page.click("#retrain-tab-button")
    page.wait_for_function(f"({CURVE_POINTS}) > {early}", timeout=PATIENCE)
    page.locator("#run-status").get_by_text("now the active model").wait_for(timeout=PATIENCE)

    editor.open(PHOTOS)
    for _ in range(PATIENCE // 500):
        state = editor.state()
        if state["predicted"]:
            break
        page.wait_for_timeout(500)
    assert state["model"]["name"] == "run-1"
    surest = max(state["predictions"], key=lambda prediction: prediction["score"])
    assert iou(as_xyxy(surest["xyxy"]), as_xyxy(scatter(PHOTOS - 1, size_wh=SIZE_WH))).max() > 0.5
    assert not editor.errors
