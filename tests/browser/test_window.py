"""The whole window, as a team meets it."""

import subprocess
import sys

import psutil
from playwright.sync_api import expect
from sqlalchemy import select, update

from annotator.workflows.findings.flagging import Details, flag
from storage.history import Edit, Signature
from storage.schema.labels import edits, reviews
from storage.schema.models import models
from storage.schema.photos import photos
from tests.factories import add_photos
from tests.review_window import new_model
from tests.served import APP, Server

# Markup for HTML, Markdown, Plotly, Handlebars and JavaScript templates.
MARKUP = "<b class=leak>**é**&amp;{{a}}${7*7}"
# Each tab, and something that it shows only once it is filled.
TABS = {
    "photos": f"survey{MARKUP}",
    "weather": f"photo{MARKUP}",
    "retrain": "Retrain",
    "models": f"model{MARKUP}",
    "findings": f"defect{MARKUP}",
    "review": f"class{MARKUP}",
}


def fill_with_markup(project):
    added = add_photos(
        project, 2, names=f"class{MARKUP}", survey=f"survey{MARKUP}", latitude=50, longitude=8
    )
    new_model(project, {photo.id: [] for photo in added})
    with project.writing() as db:
        db.execute(update(photos).values(name=f"photo{MARKUP}"))
        db.execute(update(models).values(name=f"model{MARKUP}"))
        db.execute(update(reviews).values(note=MARKUP, reviewer=MARKUP))
        details = Details(defect=f"defect{MARKUP}", severity=1, note=MARKUP, place=MARKUP)
        flag(Edit(db, Signature(MARKUP), "flagged a box"), [4], details)


def test_a_colleague_signs_in_edits_and_visits_every_tab(project, page, offline, request):
    fill_with_markup(project)
    adding = [*APP, "login", "add", "night shift", "--project", project.folder]
    subprocess.run(adding, input=b"a long password\n", check=True)
    server = Server(project.folder, "--host", "127.0.0.1")
    request.addfinalizer(server.kill)
    server.start()
    refused = []
    page.on("response", lambda reply: reply.status in (403, 404) and refused.append(reply.url))

    page.goto(f"{server.url}/?photo=2")
    page.get_by_label("Name").fill("night shift")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    page.wait_for_selector("#editor[data-photo='2'][data-view=sharp]")
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    with page.expect_response("**/api/edits"):
        page.keyboard.press("Enter")
    with project.reading() as db:
        assert db.scalars(select(edits.c.author)).all() == [MARKUP, "night shift"]

    for tab, text in TABS.items():
        page.click(f"#{tab}-tab-button")
        page.locator(f"#{tab}-tab").get_by_text(text).filter(visible=True).first.wait_for()
        assert page.locator(".leak").count() == 0
    assert refused == []
    assert_no_torch(server.process)

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_selector("input[type=password]")


def test_the_keyboard_reaches_every_tab_and_review_has_the_keys_at_once(project, server, page):
    page.goto(server.start().url)
    page.wait_for_selector("#photos-browser .trail")
    add_photos(project, 2, status="new")
    page.keyboard.press("Alt+2")
    page.wait_for_selector("#editor[data-photo='1'][data-view=sharp]")
    page.keyboard.press("Enter")
    page.wait_for_selector("#editor[data-photo='2']")

    page.keyboard.press("Alt+6")
    page.get_by_label("State").focus()
    expect(page.get_by_role("option", name="Dismissed")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_role("option", name="High")).to_be_visible()
    expect(page.get_by_role("listbox")).to_have_count(1)


def assert_no_torch(process):
    # macOS does not list what another process has loaded.
    if sys.platform != "darwin":
        libraries = [each.path for each in psutil.Process(process.pid).memory_maps()]
        assert any("numpy" in path for path in libraries)
        assert not any("libtorch" in path or "torch_cpu" in path for path in libraries)
