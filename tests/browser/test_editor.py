"""The Review tab in Chromium, against one real server. Each test brings its own photos."""

import io
import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from storage.project import Project
from tests.editor_page import CLICK_LINK, WINDOW, EditorPage
from tests.factories import add_photo, class_id
from tests.review_window import new_model
from tests.served import Server

SIZE_WH = (800, 600)
A, B, C = [100, 100, 200, 160], [400, 300, 520, 380], [600, 80, 700, 150]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    opened = Project(tmp_path_factory.mktemp("editor") / "project")
    with opened.writing() as db:
        class_id(db, "damper")
    # A model with no file, so that no worker starts.
    new_model(opened, {add_photo(opened).id: []})
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(project):
    app = Server(project.folder).start()
    yield app
    app.kill()


@contextmanager
def window(browser, server, **options):
    with browser.new_context(**{"viewport": WINDOW, **options}) as context:
        opened = EditorPage(context, server.url)
        yield opened
        assert not opened.errors


@pytest.fixture(scope="module")
def shared(browser, server):
    with window(browser, server) as opened:
        yield opened.load(1)


@pytest.fixture
def editor(shared):
    yield shared
    assert not shared.errors


@pytest.fixture
def show(project, editor):
    """Open a new photo, with predictions as `(xyxy, score)`. Gives its `EditorPage.fitted`."""

    def show(boxes=(), predictions=(), status="new", **options):
        photo = add_photo(project, boxes, size_wh=SIZE_WH, status=status, **options)
        if predictions:
            new_model(project, {photo.id: [(*xyxy, 1, score) for xyxy, score in predictions]})
        return editor.open(photo.id).fitted(SIZE_WH)

    return show


def assert_boxes(editor, *expected, photo_id=None, within=0.3):
    wanted = np.reshape(sorted(expected), (-1, 4))
    np.testing.assert_allclose(editor.corners(photo_id), wanted, atol=within)


def screen_pixels(editor):
    corner, size = editor.viewport()
    clip = dict(zip(("x", "y", "width", "height"), (*corner, *size), strict=True))
    return np.asarray(Image.open(io.BytesIO(editor.page.screenshot(clip=clip))).convert("RGB"))


def bar_on_screen(editor):
    """The two corners of the photo's bright bar in the window, found in a screenshot."""
    pixels = screen_pixels(editor)
    rows, columns = np.nonzero(pixels[..., 0] > 170)
    corner, size = editor.viewport()
    ends = np.array([[columns.min(), rows.min()], [columns.max() + 1, rows.max() + 1]])
    return corner + ends * size[0] / pixels.shape[1]


def toast(editor, text):
    return editor.page.locator(".ls-toast", has_text=text)


@pytest.mark.parametrize(
    ("pixel_ratio", "size", "orientations"),
    [(1, (1920, 1080), (1, 2, 7)), (1.5, (1366, 768), (3, 5, 8)), (2, (1100, 640), (4, 6))],
)
def test_a_box_is_stored_where_it_was_drawn(
    browser, server, project, pixel_ratio, size, orientations
):
    bar = [1480, 380, 1640, 470]
    viewport = {"width": size[0], "height": size[1]}
    with window(browser, server, viewport=viewport, device_scale_factor=pixel_ratio) as editor:
        editor.load(1)
        for orientation in orientations:
            photo = add_photo(
                project, [bar], size_wh=(2203, 1501), orientation=orientation, labelled=False
            )
            editor.open(photo.id)
            for wheel_turns in (0, 2, 2):
                for _ in range(wheel_turns):
                    editor.page.mouse.wheel(0, -200 * pixel_ratio)
                editor.page.evaluate("new Promise(requestAnimationFrame)")
                start, end = bar_on_screen(editor.wait_for())
                editor.press("r").drag(end, start)
                scale = (end - start)[0] / (bar[2] - bar[0])
                assert_boxes(editor, bar, within=0.5 + 2 / scale)
                editor.press("Delete").page.mouse.move(*(start + end) / 2)
            assert scale > 1.5


def test_it_fills_the_window_without_scrolling(editor):
    page = editor.page.evaluate(
        "[document.documentElement].map(e => [e.scrollWidth, e.scrollHeight])"
    )
    assert page == [[1366, 768]]
    assert editor.page.locator("#editor").bounding_box()["height"] > 700


def test_drawing_moving_resizing_and_nudging(editor, show):
    at = show()
    editor.press("w").drag(at(100, 100), at(200, 160))
    editor.drag(at(150, 130), at(250, 230))
    editor.drag(at(300, 260), at(340, 300))
    editor.press("ArrowRight", "Shift+ArrowDown", "Control+ArrowLeft")
    assert_boxes(editor, [201, 210, 340, 310])
    editor.drag(at(250, 250), at(0, 0))
    assert_boxes(editor, [0, 0, 139, 100])
    editor.press("n").click(at(600, 500))
    editor.click(at(700, 550))
    editor.press("2")
    state = editor.state()
    assert state["status"] == "started"
    assert sorted((round(box["xyxy"][0]), box["class_id"]) for box in state["boxes"]) == [
        (0, 1),
        (600, 2),
    ]
    editor.press("Escape", "1")


def test_a_six_pixel_box_can_be_moved_and_resized(editor, show):
    at = show([[300, 300, 306, 306]])
    editor.drag(at(303, 303), at(403, 303))
    assert_boxes(editor, [400, 300, 406, 306])
    handle = at(403, 303) + 14
    editor.drag(handle, handle + at(20, 10) - at(0, 0))
    assert_boxes(editor, [400, 300, 426, 316])


def test_overlapping_boxes_are_picked_in_turn_and_several_at_once(editor, show):
    outer, inner = [100, 100, 300, 300], [150, 150, 250, 250]
    at = show([outer, inner, B, C])
    editor.click(at(200, 200))
    editor.click(at(200, 200))
    editor.press("Backspace")
    assert_boxes(editor, inner, B, C)
    editor.page.keyboard.down("Shift")
    editor.drag(at(380, 20), at(750, 420))
    editor.page.keyboard.up("Shift")
    editor.drag(at(450, 340), at(450, 440))
    assert_boxes(editor, inner, [400, 400, 520, 480], [600, 180, 700, 250])
    assert len(editor.press("Control+d").corners()) == 5
    assert_boxes(editor.press("Control+a", "Delete"))


def test_proposals_are_decided_with_one_key_each(editor, show):
    show(predictions=[(A, 0.9), (B, 0.8), (C, 0.7), ([10, 500, 90, 560], 0.2)])
    expect(editor.find(".counts")).to_have_text("3 proposals")
    state = editor.press("Tab", "y", "x", "y").state()
    assert_boxes(editor, A, C)
    assert [rejection["xyxy"] for rejection in state["rejections"]] == [B]
    editor.page.get_by_label("1 rejected").check()
    editor.page.get_by_role("button", name="Take the rejection back").click()
    assert_boxes(editor.press("Shift+Y"), A, B, C)
    editor.page.get_by_label("Confidence").fill("0.1")
    expect(editor.find(".counts")).to_have_text("1 proposal")


def test_one_key_accepts_all_and_finishes_but_replaces_no_box(editor, show):
    show([B], [(A, 0.9), ([460, 300, 580, 380], 0.9)])
    assert editor.press("Shift+Enter").state()["status"] == "done"
    assert_boxes(editor, A, B)
    assert_boxes(editor.press("Control+z"), B)


def test_verdicts_follow_the_slider_and_a_loose_prediction_replaces_its_box(editor, show):
    loose = [460, 300, 580, 380]
    at = show([A, B], [(A, 0.6), (loose, 0.9), (C, 0.8)], status="approved")
    chips = editor.find(".counts .ls-chip")
    expect(chips).to_have_text(["1 match", "1 loose", "1 false alarm"])
    editor.page.get_by_label("Confidence").fill("0.85")
    expect(chips).to_have_text(["1 loose", "1 miss"])
    editor.click(at(420, 340))
    assert_boxes(editor.press("e"), A, loose)
    assert editor.state()["status"] == "done"


def test_adjusting_a_proposal_accepts_it_in_one_undoable_step(editor, show):
    at = show(predictions=[(B, 0.9)])
    editor.drag(at(450, 340), at(455, 340))
    assert_boxes(editor.press("f"))
    editor.click(at(450, 340))
    editor.drag(at(520, 380), at(540, 400))
    assert_boxes(editor, [400, 300, 540, 400])
    assert_boxes(editor.press("Control+z"))


def test_boxes_are_blue_predictions_red_and_h_hides_both(editor, show):
    show([A], [(B, 0.9)])
    editor.page.mouse.move(0, 0)

    def blue_and_red():
        red, green, blue = screen_pixels(editor).astype(int).transpose(2, 0, 1)
        return [((blue > 200) & (red < 80)).sum() > 200, ((red > 200) & (green < 90)).sum() > 200]

    assert blue_and_red() == [True, True]
    editor.page.keyboard.down("h")
    assert blue_and_red() == [False, False]
    editor.page.keyboard.up("h")
    assert blue_and_red() == [True, True]


def test_brightness_changes_the_view_only(editor, show):
    show()
    dusk = np.median(screen_pixels(editor))
    editor.press("i").page.get_by_label("Brightness", exact=True).fill("1")
    assert np.median(screen_pixels(editor)) > 1.5 * dusk
    assert editor.state()["status"] == "new"
    editor.page.get_by_role("button", name="Reset").click()
    assert np.median(screen_pixels(editor.press("i"))) == dusk


def test_predictions_and_a_new_model_arrive_by_themselves(editor, show, project):
    show()
    expect(editor.find(".counts")).to_have_text("Predicting…")
    new_model(project, {editor.photo_id: [(*A, 1, 0.9), (*B, 1, 0.4)]}, threshold=0.3)
    expect(editor.find(".counts")).to_have_text("2 proposals")
    expect(editor.page.get_by_label("Confidence")).to_have_value("0.3")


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


def test_a_survey_added_in_another_tab_opens_on_return(editor, project):
    with editor.page.expect_response("**/api/surveys"):
        editor.page.get_by_role("tab", name="Photos").click()
    newcomer = add_photo(project, survey="Second flight")
    editor.page.get_by_role("tab", name="Review").click()
    editor.wait_for(newcomer.id)
    expect(editor.find(".card").last).to_contain_text(newcomer.name)
