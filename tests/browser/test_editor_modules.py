"""The editor's maths, hit testing and outbox, in a blank page with no server."""

from urllib.parse import urlsplit

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator import ASSETS

MODULES = ("hit", "keys", "lane", "links", "outbox", "pending", "seen", "view")
SEEDED = settings(derandomize=True, deadline=None, max_examples=25)
SIZES = st.tuples(st.integers(20, 16_000), st.integers(20, 16_000))
PORTS = st.tuples(st.integers(300, 2500), st.integers(300, 1400))

# An outbox on a storage and a server of the test's own. The server answers from `statuses`.
OUTBOX = """
    const kept = new Map(), sent = [], statuses = [];
    const storage = {
        get length() { return kept.size; },
        key: (i) => [...kept.keys()].reverse()[i],
        getItem: (name) => kept.get(name),
        setItem: (name, value) => kept.set(name, value),
        removeItem: (name) => kept.delete(name),
    };
    const post = async (path, { key }) => {
        const status = statuses.shift() ?? 200;
        sent.push(key);
        if (status !== 200) throw { status };
        return key;
    };
    const opened = (scope = "p", to = post) => new Outbox({ storage, scope, post: to });
    const outbox = opened();
    const send = (key) => outbox.send("/edits", { key }).catch(({ status }) => status);
"""


@pytest.fixture(scope="module")
def js(browser):
    """Runs a function's body with all the modules' exports in scope, and `given` as its input."""

    def serve(route):
        path = urlsplit(route.request.url).path
        route.fulfill(body="") if path == "/" else route.fulfill(path=ASSETS / path[1:])

    with browser.new_context() as context:
        context.route("**/*", serve)
        page = context.new_page()
        page.goto("http://localhost/")
        for module in MODULES:
            page.evaluate(f"import('/editor/{module}.js').then(m => void Object.assign(window, m))")
        yield lambda body, value=None: page.evaluate(f"async (given) => {{ {body} }}", value)


def test_a_photo_is_fitted_and_centred(js):
    fitted = "const view = View.fitted([8000, 6000], [1000, 600]);"
    assert js(f"{fitted} return view.toScreen([0, 0, 8000, 6000])") == [100, 0, 900, 600]
    assert js(f"{fitted} return view.zoomed(3).zoomed(0.1).offset") == [100, 0]
    assert js(f"{fitted} return view.framing([100, 100, 600, 200]).toScreen([100, 100])") == [
        250,
        250,
    ]


@SEEDED
@given(SIZES, PORTS, st.floats(1, 30), st.floats(0.3, 0.7))
def test_zooming_keeps_the_point_under_the_pointer(js, size, port, factor, share):
    after, before, back = js(
        """const [size, port, factor, point] = given, fit = View.fitted(size, port);
        const pointer = fit.toScreen(point), zoomed = fit.zoomed(factor, pointer);
        return [zoomed.toScreen(point), pointer, zoomed.toImage(pointer)];""",
        [size, port, factor, [side * share for side in size]],
    )
    np.testing.assert_allclose(after, before, atol=1e-6)
    np.testing.assert_allclose(back, np.multiply(size, share))


def test_tiles_are_those_in_sight_at_the_screens_own_density(js):
    fitted = "return View.fitted([8000, 6000], [860, 650])"
    assert js(f"{fitted}.tiles(1)") == [[3, 0, 0], [3, 1, 0], [3, 0, 1], [3, 1, 1]]
    assert js(f"{fitted}.tiles(2).at(-1)") == [2, 3, 2]
    assert js(f"{fitted}.centredOn([7990, 10], 4).tiles(1)") == [[0, 15, 0]]


@SEEDED
@given(SIZES, PORTS)
def test_sweeping_ends_with_everything_seen(js, size, port):
    share = js(
        """const fit = View.fitted(...given), seen = new Seen(fit.size);
        for (let view, left = 800; left-- && (view = seen.nextView(fit)); ) seen.look(view);
        return seen.share;""",
        [size, port],
    )
    assert share == 1


@pytest.mark.parametrize(
    ("xyxy", "point", "handle"),
    [
        ([100, 100, 200, 200], [150, 150], None),
        ([100, 100, 200, 200], [97, 103], [-1, -1]),
        ([100, 100, 200, 200], [204, 130], [1, 0]),
        ([100, 100, 200, 200], [210, 130], None),
        ([100, 100, 106, 106], [106, 106], None),
        ([100, 100, 106, 106], [117, 89], [1, -1]),
    ],
)
def test_handles_stand_outside_a_small_box(js, xyxy, point, handle):
    assert js("return handleAt(...given)", [xyxy, point]) == handle


def test_resizing_past_the_far_side_flips(js):
    assert js("return resized([10, 10, 20, 20], [-1, 0], [25, 99])") == [20, 10, 35, 20]


def test_an_outline_is_picked_before_the_smallest_and_a_settled_prediction_last(js):
    shapes = [
        {"key": "settled", "kind": "prediction", "xyxy": [80, 40, 110, 60]},
        {"key": "large", "kind": "box", "xyxy": [0, 0, 100, 100]},
        {"key": "small", "kind": "box", "xyxy": [70, 30, 130, 70]},
    ]
    picks = js(
        """const view = new View([200, 200], [400, 400], 2, [0, 0]);
        const keysAt = (point) => shapesAt(given, view, point).map(({ key }) => key);
        return [[180, 100], [201, 100], [390, 390]].map(keysAt);""",
        shapes,
    )
    assert picks == [["small", "large", "settled"], ["large", "small", "settled"], []]


@pytest.mark.parametrize(
    ("event", "chord"),
    [
        ({"key": "Z", "code": "KeyZ", "metaKey": True, "shiftKey": True}, "Ctrl+Shift+Z"),
        ({"key": "Y", "code": "KeyY"}, "Y"),
        ({"key": "y", "code": "KeyZ"}, "Y"),
        ({"key": "\N{CYRILLIC SMALL LETTER VE}", "code": "KeyD"}, "D"),
        ({"key": "Process", "code": "KeyR"}, "R"),
        ({"key": "&", "code": "Digit1"}, "1"),
        ({"key": "?", "code": "Digit7", "shiftKey": True}, "?"),
        ({"key": "ArrowUp", "code": "ArrowUp", "shiftKey": True}, "Shift+↑"),
    ],
)
def test_keys_work_with_caps_lock_and_on_other_layouts(js, event, chord):
    assert js("return chordOf(given)", event) == chord


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("?photo=7&at=1,2,30.5,40", [7, [1, 2, 30.5, 40]]),
        ("?photo=7&at=5,5,5,5", [7, None]),
        ("?photo=../7&at=a,b,c,d", [None, None]),
    ],
)
def test_a_link_names_a_photo_and_perhaps_a_place(js, query, place):
    assert js("return placeIn(given)", query) == place


@pytest.mark.parametrize("status", [0, 401, 500, 503])
def test_the_outbox_keeps_its_order_through_a_failure(js, status):
    outcome = js(
        f"""{OUTBOX} statuses.push(given);
        const replies = [send("a"), send("b")];
        await outbox.flush();
        const held = [outbox.state, kept.size];
        await outbox.flush();
        return [held, await Promise.all(replies), sent, outbox.state, kept.size];""",
        status,
    )
    assert outcome == [["failed", 2], ["a", "b"], ["a", "a", "b"], "saved", 0]


def test_a_refused_edit_does_not_hold_up_the_next(js):
    replies = js(f"{OUTBOX} statuses.push(409); return [await send('a'), await send('b')];")
    assert replies == [409, "b"]


def test_a_new_window_takes_up_only_its_own_projects_edits(js):
    outcome = js(
        f"""{OUTBOX} const closed = opened("p", () => new Promise(() => {{}}));
        for (const key of "cba") closed.send("/edits", {{ key }});
        await opened("another").flush();
        const strays = [...sent];
        await opened().flush();
        return [strays, sent, kept.size];"""
    )
    assert outcome == [[], ["c", "b", "a"], 0]


def test_with_storage_full_an_edit_still_goes(js):
    outcome = js(
        f"""{OUTBOX} storage.setItem = () => {{ throw new Error("full"); }};
        const reply = send("a");
        return [outbox.isFragile, await reply, outbox.isFragile];"""
    )
    assert outcome == [True, "a", False]


def test_pending_edits_show_once_and_only_on_their_photo(js):
    state = {"id": 1, "status": "approved", "boxes": [], "predictions": [], "rejections": []}
    add = {"op": "add", "id": 5, "photo_id": 1, "xyxy": [0, 0, 9, 9], "class_id": 1}
    ops = [add, {**add, "id": 6, "photo_id": 2}, {"op": "move", "id": 5, "xyxy": [1, 1, 9, 9]}]
    entries = [{"path": "/edits", "body": {"ops": [op]}} for op in ops]
    undo, redo = ({"path": path, "body": {}} for path in ("/undo", "/redo"))

    def shown(*steps):
        photo = js(
            "return withPending(withPending(...given), given[1])", [state, [*entries, *steps]]
        )
        return photo["status"], [box["xyxy"] for box in photo["boxes"]]

    assert shown() == shown(undo, redo) == ("done", [[1, 1, 9, 9]])
    assert shown(undo) == ("done", [[0, 0, 9, 9]])
    assert shown(undo, undo, undo) == ("approved", [])


def test_the_lane_waits_its_turn_and_takes_the_most_urgent_first(js):
    fetched = js(
        """let isClear = false;
        const fetched = [], lane = new Lane(async (url) => fetched.push(url), () => isClear);
        lane.wish(2, [{ url: "later" }, { url: "next" }]);
        lane.wish(0, [{ url: "outdated" }]);
        lane.wish(0, [{ url: "next" }]);
        isClear = true;
        await lane.run();
        return fetched;"""
    )
    assert fetched == ["next", "later"]
