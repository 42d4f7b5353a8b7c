"""The window's shell, as a team meets it."""

import subprocess
import sys

import psutil
from sqlalchemy import select

from storage.schema.labels import edits
from tests.factories import add_photos
from tests.served import APP, Server

TABS = ("photos", "weather", "retrain", "models", "findings", "review")


def test_a_colleague_signs_in_edits_and_visits_every_tab(project, page, offline, request):
    photos = add_photos(project, 2, status="started")
    adding = [*APP, "login", "add", "night shift", "--project", project.folder]
    subprocess.run(adding, input=b"a long password\n", check=True)
    server = Server(project.folder, "--host", "127.0.0.1")
    request.addfinalizer(server.kill)
    server.start()
    refused = []
    page.on("response", lambda reply: reply.status in (403, 404) and refused.append(reply.url))

    page.goto(f"{server.url}/?photo={photos[1].id}")
    page.get_by_label("Name").fill("night shift")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    page.wait_for_selector(f"#editor[data-photo='{photos[1].id}'][data-view=sharp]")
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    with page.expect_response("**/api/edits"):
        page.keyboard.press("Enter")
    with project.reading() as db:
        assert db.scalars(select(edits.c.author)).all() == ["night shift"]

    for tab in TABS:
        page.click(f"#{tab}-tab-button")
        page.wait_for_selector(f"#{tab}-tab button:visible")
    assert refused == []
    if sys.platform != "darwin":
        libraries = [each.path for each in psutil.Process(server.process.pid).memory_maps()]
        assert any("numpy" in path for path in libraries)
        assert not any("torch" in path for path in libraries)

    page.get_by_role("button", name="Sign out").click()
    page.wait_for_selector("input[type=password]")
