"""Private by default, and logins for a team. The app runs in this process; nothing is sent."""

import re
import time
from urllib.parse import quote

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from sqlalchemy import delete

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.server import ROUTERS, Team, create_app
from annotator.web import logins
from storage.errors import StorageError
from storage.logins import SESSION_SECONDS, Logins
from storage.project import Project
from storage.schema.photos import photos
from tests.factories import add_photo
from tests.review_window import place

PASSWORD = "tension länge 7"


def our_routes():
    app = FastAPI()
    for router in ROUTERS:
        app.include_router(router)
    for path, methods in app.openapi()["paths"].items():
        yield from ((method, re.sub(r"{.*?}", "1", path)) for method in methods)


ROUTES = [
    ("GET", "/"),
    ("GET", "/config"),
    ("GET", "/ui/styles/app.css"),
    ("GET", "/gradio_api/file=anything"),
    ("POST", "/gradio_api/queue/join"),
    ("POST", "/gradio_api/upload"),
    ("POST", "/gradio_api/component_server/"),
    *our_routes(),
]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("guards") / "project")
    Logins(project.folder).add("Zoë 李", PASSWORD)
    yield project
    project.close()


@pytest.fixture(scope="module")
def alone(opened):
    with TestClient(create_app(opened), base_url="http://localhost:7860") as client:
        yield client


@pytest.fixture(scope="module")
def team_app(opened):
    return create_app(opened, Team(Folders.only([]), names=("depot.example",)))


@pytest.fixture
def team(team_app, monkeypatch):
    monkeypatch.setattr(logins, "WRONG_PASSWORD_SECONDS", 0)
    return TestClient(team_app, base_url="http://depot.example:7860", follow_redirects=False)


def statuses(client, headers=None):
    return {client.request(*route, headers=headers).status_code for route in ROUTES}


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "192.0.2.1", "[", ""])
def test_a_foreign_host_gets_400(alone, host):
    assert statuses(alone, {"Host": host}) == {400}


@pytest.mark.parametrize("host", ["localhost:7860", "LOCALHOST", "127.0.0.1:9000", "[::1]:7860"])
def test_this_machine_s_names_are_served(alone, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
    assert alone.get("/config", headers=headers).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:8000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_gets_403(alone, headers):
    assert statuses(alone, headers) == {403}


def test_a_link_from_another_site_opens_but_its_form_does_not(alone):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert alone.get("/?photo=1", headers=headers).status_code == 200
    assert alone.post("/gradio_api/queue/join", headers=headers).status_code == 403


@pytest.mark.parametrize(
    "path",
    [
        "/docs",
        "/openapi.json",
        "/monitoring",
        "/gradio_api/runs",
        "/gradio_api/run-history/buckets",
        "/gradio_api/deep_link?session_hash=a",
        "/gradio_api/vibe-code",
        "/gradio_api/proxy=http://localhost:7860/config",
    ],
)
def test_gradio_s_other_routes_are_shut(alone, path):
    assert alone.get(path).status_code == 404


def test_only_transferred_files_are_served(alone, opened):
    (uploaded,) = alone.post("/gradio_api/upload", files={"files": ("a.txt", b"mine")}).json()
    assert alone.get(f"/gradio_api/file={uploaded}").content == b"mine"
    climbing = opened.cache / "transfers" / ".." / ".." / "lineside.db"
    for file in (opened.database, climbing, "app.py", "http://localhost:7860/config"):
        assert alone.get(f"/gradio_api/file={quote(str(file), safe='')}").status_code == 403
        call = {
            "fn_index": 0,
            "data": [[{"path": str(file), "meta": {"_type": "gradio.FileData"}}]],
        }
        assert alone.post("/gradio_api/queue/join", json=call).status_code == 403
    for folder in ("ui", "assets", "static"):
        assert alone.get(f"/{folder}/..%2Fapp.py").status_code in (403, 404)


def test_the_window_opens_on_review_once_there_are_photos(alone, opened):
    def opening_tab():
        return re.search(r'"selected":"(photos|review)"', alone.get("/").text)[1]

    with opened.writing() as db:
        db.execute(delete(photos))
    assert opening_tab() == "photos"
    add_photo(opened)
    assert opening_tab() == "review"
    config = alone.get("/config").json()
    assert not (config["analytics_enabled"] or config["run_history"])


def test_a_team_s_every_route_needs_a_login(team):
    assert statuses(team) == {401}
    assert statuses(team, {"Host": "192.0.2.1:7860"}) == {401}
    assert statuses(team, {"Host": "other.example"}) == {400}


def test_the_login_is_the_author_until_signing_out(team, opened):
    reply = team.post("/?photo=4", data={"name": "Zoe\u0308 李", "password": PASSWORD})
    assert (reply.status_code, reply.headers["Location"]) == (303, "/?photo=4")
    assert "httponly" in reply.headers["Set-Cookie"].lower()
    assert team.get("/api/identity").json()["author"] == "Zoë 李"
    claim = {"key": "1", "author": "somebody else"}
    photo = add_photo(opened, status="new")
    team.post("/api/edits", json={**claim, "ops": [place("add", photo.id, [1, 1, 9, 9])]})
    assert team.get(f"/api/photos/{photo.id}/history").json()[0]["author"] == "Zoë 李"
    assert team.post("/logout", headers={"Origin": "https://other.example"}).status_code == 403
    team.post("/logout")
    assert team.get("/api/identity").status_code == 401


@pytest.mark.parametrize("name", ["Zoë 李", '"><b>nobody'])
def test_a_wrong_password_opens_nothing(team, name):
    reply = team.post("/", data={"name": name, "password": "not the password"})
    assert reply.status_code == 401
    assert "is wrong" in reply.text
    assert "<b>" not in reply.text
    assert not team.cookies


def test_sessions_end_with_their_password_their_login_or_their_time(tmp_path, monkeypatch):
    store = Logins(tmp_path)
    store.add("first", PASSWORD)
    token = store.open_session("first", PASSWORD)
    assert PASSWORD not in (tmp_path / "logins.json").read_text(encoding="utf-8")
    assert Logins(tmp_path).holder_of(token) == "first"
    signature, expiry, name = token.split(":")
    for altered in ("", "é:é:first", f"{signature}:{int(expiry) + 1}:{name}"):
        assert store.holder_of(altered) is None
    with monkeypatch.context() as patch:
        later = time.time() + SESSION_SECONDS + 1
        patch.setattr(time, "time", lambda: later)
        assert store.holder_of(token) is None
    store.add("first", "another password")
    assert store.holder_of(token) is None
    store.remove("first")
    assert store.names() == []
    with pytest.raises(StorageError, match="at least 8"):
        store.add("first", "short")


def test_a_team_reaches_only_the_named_folders(tmp_path):
    shared = tmp_path / "flights"
    shared.mkdir()
    (shared / "link").symlink_to(tmp_path)
    folders = Folders.only([shared])
    assert folders.allow(shared / "new" / "export") == shared.resolve() / "new" / "export"
    for path in (tmp_path, shared / "..", shared / "link" / "x", tmp_path / "flights-old", "~"):
        with pytest.raises(WorkflowError, match="shares only"):
            folders.allow(path)
    with pytest.raises(WorkflowError, match="shares no folders"):
        Folders.only([]).allow(shared)
    assert ANYWHERE.allow(tmp_path) == tmp_path.resolve()
