"""Slow replies, other windows, and a server or a drive that is away."""

import shutil

from playwright.sync_api import expect

from tests.editor_checks import SIZE_WH, A, B, C, assert_boxes, toast, window
from tests.editor_page import CLICK_LINK
from tests.factories import add_photo


def test_edits_stay_with_their_photo_when_replies_are_slow(editor, show, project):
    at = show()
    first, second = editor.photo_id, add_photo(project, size_wh=SIZE_WH, status="new").id
    held = []
    editor.page.route("**/api/edits", lambda route: held.append(route), times=1)
    editor.press("r").drag(at(*A[:2]), at(*A[2:]))
    editor.press("r").drag(at(*C[:2]), at(*C[2:]), release=False)
    expect(editor.press("d").page.locator("#editor")).to_have_attribute("data-photo", str(second))
    editor.page.mouse.up()
    editor.press("r").drag(at(*B[:2]), at(*B[2:]))
    expect(editor.page.locator("#editor")).to_have_attribute("data-save", "saving")
    held[0].continue_()
    assert_boxes(editor, A, photo_id=first)
    assert_boxes(editor, B, photo_id=second)
    expect(editor.find(".shape")).to_have_count(1)


def test_two_windows_merge_and_the_later_one_is_told(editor, show, browser, server):
    at = show([A, B])
    with window(browser, server) as other:
        other.load(editor.photo_id)
        editor.drag(at(150, 130), at(150, 230), release=False)
        other.drag(at(450, 340), at(450, 440))
        other.wait_for()
        editor.page.mouse.up()
        assert_boxes(editor, [100, 200, 200, 260], [400, 400, 520, 480])

        editor.drag(at(450, 440), at(550, 440), release=False)
        other.press("r").drag(at(*C[:2]), at(*C[2:]))
        other.drag(at(450, 440), at(350, 440))
        other.wait_for()
        expect(editor.find(".shape")).to_have_count(3)
        editor.page.mouse.up()
        assert_boxes(editor, [100, 200, 200, 260], [300, 400, 420, 480], C)
        toast(editor, "changed this box meanwhile").get_by_role("button", name="Keep mine").click()
        assert_boxes(editor, [100, 200, 200, 260], [500, 400, 620, 480], C)


def test_an_unplugged_photo_is_explained_and_comes_back(editor, project, tmp_path):
    photo = add_photo(project, [A], size_wh=SIZE_WH, name="unplugged.jpg")
    shutil.move(photo.path, tmp_path / "away")
    editor.page.evaluate(CLICK_LINK, f"/?photo={photo.id}")
    expect(editor.find(".banners")).to_contain_text("unplugged.jpg")
    expect(editor.find(".shape")).to_have_count(1)
    shutil.move(tmp_path / "away", photo.path)
    editor.wait_for(photo.id)
    expect(editor.find(".banners")).to_be_empty()


def test_edits_outlast_a_dead_server_and_a_reload(editor, show, server):
    at = show([A], [(C, 0.9)])
    photo_id = editor.photo_id
    server.kill()
    editor.press("r").drag(at(*B[:2]), at(*B[2:]))
    editor.press("ArrowRight", "ArrowRight", "Control+z", "Shift+Y", "Enter")
    expect(editor.page.locator("#editor")).to_have_attribute("data-save", "failed")
    expect(editor.find(".banners")).to_contain_text("not answering. Nothing is lost: 6 edits")
    expect(editor.find(".shape.box")).to_have_count(3)
    editor.page.goto("about:blank")
    server.start()
    editor.load(photo_id)
    assert_boxes(editor, A, [401, 300, 521, 380], C)
    assert editor.state()["status"] == "done"
    assert_boxes(editor.press("Control+z", "Control+z"), A, [401, 300, 521, 380])
    assert_boxes(editor.press("Control+Shift+Z"), A, [401, 300, 521, 380], C)


def test_an_edit_whose_reply_was_lost_is_sent_again_and_counts_once(editor, show):
    def lose_reply(route):
        route.fetch()
        route.abort()

    at = show()
    editor.page.route("**/api/edits", lose_reply, times=1)
    editor.press("r").drag(at(*A[:2]), at(*A[2:]))
    assert_boxes(editor, A)
    assert_boxes(editor.press("Control+z"))
