"""Statuses, the queue, and the ways to a photo."""

import re

from playwright.sync_api import expect

from tests.editor_checks import SIZE_WH, A, B, assert_boxes, toast
from tests.editor_page import CLICK_LINK
from tests.factories import add_photo


def test_done_approve_return_and_restore(editor, show, project):
    show([A], [(B, 0.9)])
    first, second = editor.photo_id, add_photo(project, status="new").id
    editor.page.get_by_label("Reviewer").fill("Inspector <b>")
    editor.press("Enter", "Enter").wait_for(second)
    expect(toast(editor, "1 proposal undecided")).to_be_visible()
    state = editor.state(first)
    assert (state["status"], state["reviewer"]) == ("done", "Inspector <b>")
    assert [place["xyxy"] for place in state["undecided"]] == [B]

    editor.press("a").wait_for(first).press("Enter").wait_for(second)
    assert editor.state(first)["status"] == "approved"
    editor.press("a").wait_for(first).press("z").page.keyboard.type("redo <i>this</i>\n")
    editor.wait_for(second).press("a").wait_for(first)
    expect(editor.find(".note")).to_have_text("Returned by Inspector <b>: redo <i>this</i>")

    editor.page.get_by_role("button", name="History").click()
    entry = editor.find(
        ".entry",
    ).filter(has_text="Inspector <b> marked the photo done")
    entry.get_by_role("button", name="Restore").click()
    assert editor.state()["status"] == "done"
    editor.page.get_by_role("button", name=re.compile("^Boxes")).click()


def test_the_queue_filters_pages_and_marks_in_bulk(editor, project):
    ids = [
        add_photo(project, name=f"mast-{number}.jpg", size_wh=(32, 24), status="new").id
        for number in range(52)
    ]
    editor.press("/").page.keyboard.type("MAST-")
    editor.wait_for(ids[0]).press("Escape")
    expect(editor.find(".queue footer")).to_have_text("1–50 of 52")
    editor.open(ids[49]).press("d").wait_for(ids[50])
    expect(editor.find(".card .name")).to_have_text(["mast-50.jpg", "mast-51.jpg"])
    expect(editor.find(".card .thumbnail").last).to_have_css("background-image", re.compile("url"))

    editor.page.get_by_label("Tick mast-50.jpg").check()
    editor.page.get_by_role("button", name="Tick all 52").click()
    editor.page.locator(".bulk").get_by_role("button", name="Done").click()
    expect(editor.find(".card .ls-chip")).to_have_text(["done", "done"])
    assert editor.state(ids[0])["status"] == "done"
    toast(editor, "marked 52 photos done").get_by_role("button", name="Undo").click()
    expect(editor.find(".card .ls-chip")).to_have_text(["new", "new"])

    editor.page.get_by_label("Status", exact=True).select_option("approved")
    expect(editor.find(".cards")).to_have_text("No photo fits these filters.")
    editor.page.get_by_role("button", name="Clear the filters").click()
    expect(editor.find(".card a[aria-current=true] .name")).to_have_text("mast-50.jpg")


def test_a_ranked_order_starts_from_its_top(editor, show, project):
    show([A], [(B, 0.9)], status="done")
    disputed = editor.photo_id
    editor.open(1).page.get_by_label("Order").select_option("disagreement")
    editor.wait_for(disputed)
    expect(editor.find(".card").first).to_contain_text("2 to check")
    editor.page.get_by_role("button", name="Clear the filters").click()


def test_a_link_in_another_tab_opens_its_box_and_keys_sleep_there(editor, show, project):
    show([A])
    first, second = editor.photo_id, add_photo(project, [A, B], size_wh=SIZE_WH).id
    editor.page.get_by_role("tab", name="Photos").click()
    expect(editor.find(".viewport")).to_be_hidden()
    editor.press("Control+a", "Delete")
    editor.page.evaluate(CLICK_LINK, f"/?photo={second}&at=400,300,520,380")
    expect(editor.find(".viewport")).to_be_focused()
    assert_boxes(editor.wait_for(second).press("Delete"), A)
    assert_boxes(editor, A, photo_id=first)
    expect(editor.page).to_have_url(f"{editor.url}/?photo={second}")


def test_the_help_lists_the_keys_and_the_minimap_what_was_seen(editor, project):
    editor.open(add_photo(project, size_wh=(4000, 1500)).id).press("?")
    for key in ("D", "Tab", "Shift+Y", "Ctrl+Shift+Z", "H", "1–9", "G", "C"):
        expect(editor.page.locator(".ls-help").get_by_text(key, exact=True)).to_be_visible()
    editor.press("Escape", "v")
    expect(editor.find(".minimap")).to_have_text("65% seen closely")
    editor.press("v")
    expect(editor.find(".minimap")).to_have_text("100% seen closely")


def test_a_survey_added_in_another_tab_opens_on_return(editor, project):
    with editor.page.expect_response("**/api/surveys"):
        editor.page.get_by_role("tab", name="Photos").click()
    newcomer = add_photo(project, survey="Second flight")
    editor.page.get_by_role("tab", name="Review").click()
    editor.wait_for(newcomer.id)
    expect(editor.find(".card").last).to_contain_text(newcomer.name)
