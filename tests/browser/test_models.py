"""The Models tab, as somebody who compares two models uses it."""

from playwright.sync_api import expect

from annotator.workflows.models import activate, active_model, move_threshold
from detector.card import read_card
from tests.factories import add_photos
from tests.stand_ins import add_hollow_model, finding, hollow_file

PATIENT = {"timeout": 60_000}
# Markup that is allowed in a file name on every system.
OLD = "old &lt;b&gt;"


def test_compare_choose_go_back_and_move_files(project, server, page, tmp_path):
    photos = add_photos(project, 4, split="val")
    activate(project, add_hollow_model(project, OLD, finding(photos, 2)).id)
    add_hollow_model(project, "new", finding(photos, 2) | finding(photos[2:3]))
    page.goto(server.start().url)
    page.get_by_role("tab", name="Models").click()
    tab, summary = page.locator("#models"), page.locator("#model-summary")

    expect(summary).to_contain_text("Not scored yet", **PATIENT)
    tab.get_by_role("button", name="Score", exact=True).click()
    expect(summary).to_contain_text(f"points better than '{OLD}'", **PATIENT)
    expect(summary).to_contain_text("Provisional")
    expect(summary.get_by_role("row", name="new")).to_contain_text("75%")

    tab.get_by_role("spinbutton", name="Confidence threshold").fill("0.9")
    expect(summary.get_by_role("row", name="new")).to_contain_text("0%0%0.90", **PATIENT)
    tab.get_by_role("button", name="Make active").click()
    back = tab.get_by_role("button", name=f"Go back to {OLD}")
    expect(back).to_be_visible(**PATIENT)
    assert (active_model(project).name, active_model(project).threshold) == ("new", 0.9)

    with page.expect_download() as download:
        tab.get_by_role("button", name="Export model file").click()
    assert download.value.suggested_filename == "new.safetensors"
    assert read_card(download.value.path()).threshold == 0.9

    tab.locator(".crops a").click()
    expect(page.locator("#editor")).to_have_attribute("data-photo", str(photos[2].id), **PATIENT)
    move_threshold(project, active_model(project).id, 0.8)
    page.get_by_role("tab", name="Models").click()
    expect(summary.get_by_role("row", name="new")).to_contain_text("0.80", **PATIENT)
    back.click()
    expect(tab.get_by_role("button", name="Go back to new")).to_be_visible(**PATIENT)
    expect(summary).to_contain_text("points worse than 'new'")
    assert active_model(project).name == OLD

    with page.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Import a model file").click()
    chooser.value.set_files(hollow_file(tmp_path / "borrowed.safetensors"))
    expect(tab.get_by_role("heading", name="borrowed")).to_be_visible(**PATIENT)
    assert active_model(project).name == OLD
