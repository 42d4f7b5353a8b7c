"""The crop wall and the classes dialog."""

import pytest
from playwright.sync_api import expect

from tests.editor_page import WINDOW, EditorPage
from tests.factories import add_photos, scatter
from tests.review_window import new_model

expect.set_options(timeout=60_000)


@pytest.fixture
def editor(project, server, browser):
    """Two new photos. Each has three proposals, and the first photo's are the surer."""
    add_photos(project, 2, status="new", labelled=False)
    proposals = {
        seed + 1: [[*xyxy, 1, 0.99 - seed / 10 - n / 100] for n, xyxy in enumerate(scatter(seed))]
        for seed in range(2)
    }
    new_model(project, proposals)
    with browser.new_context(viewport=WINDOW) as context:
        opened = EditorPage(context, server.start().url).load(1)
        yield opened
        assert opened.errors == []


def test_deciding_on_the_wall_with_a_class_that_is_added_renamed_and_merged(editor):
    page = editor.page
    tiles = page.locator(".wall-tile")

    def decide(*keys, leaving):
        editor.press(*keys)
        expect(page.locator('.wall-grid[aria-busy="false"]')).to_be_visible()
        expect(tiles).to_have_count(leaving)

    editor.press("k")
    page.get_by_label("New class").fill("<b>nest")
    editor.press("Enter")
    page.get_by_label("Name of <b>nest").fill("INSULATOR")
    editor.press("Enter")
    expect(page.locator(".ls-toast")).to_contain_text("already a class")
    page.get_by_label("Name of <b>nest").fill("<i>glass")
    editor.press("Enter")
    page.get_by_label("Colour of <b>nest").fill("#123456")
    editor.press("Escape", "c")

    expect(tiles).to_have_count(6)
    expect(tiles.first.locator("img")).not_to_have_js_property("naturalWidth", 0)
    decide("Shift+ArrowRight", "y", leaving=4)
    assert editor.corners(1).tolist() == sorted(scatter(0)[:2])
    decide("x", leaving=3)
    assert editor.state(1)["rejections"][0]["xyxy"] == scatter(0)[2]
    decide("Control+a", "y", leaving=0)
    expect(page.locator(".wall-empty")).to_contain_text("No proposal")
    decide("Control+z", leaving=3)
    tiles.nth(0).click()
    tiles.nth(2).click()
    decide("2", leaving=1)
    assert [box["class_id"] for box in editor.state(2)["boxes"]] == [2, 2]

    page.get_by_role("button", name="Boxes", exact=True).last.click()
    expect(tiles).to_have_count(4)
    expect(tiles.first.locator(".ls-chip")).to_have_text("<i>glass")
    expect(tiles.first.locator(".ls-chip")).to_have_attribute("style", "--tone: #123456")
    decide("Delete", leaving=3)
    tiles.first.dblclick()
    editor.wait_for(2).press("k")
    page.get_by_role("button", name="Merge…").last.click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".classes [data-count]")).to_have_text(["3"])
    assert [box["class_id"] for box in editor.state(2)["boxes"]] == [1]
