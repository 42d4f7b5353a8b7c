import io
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from PIL import Image, ImageOps

from annotator.errors import WorkflowError
from annotator.web import tiles
from annotator.workflows.crops import Crop, cut_crops
from annotator.workflows.pictures import TILE_SIZE, Pictures
from annotator.workflows.pictures.decoded import DecodedPhotos
from annotator.workflows.pictures.stored import StoredPictures
from storage.errors import StorageError
from storage.photos.records import Photo
from tests.factories import add_photo

SIZE_WH = (1301, 1030)
BAR = (490, 480, 690, 560)


@pytest.fixture
def photo(project):
    return add_photo(project, [BAR], size_wh=SIZE_WH)


@pytest.fixture
def decodes(monkeypatch):
    """The reduction of every decode that happens."""
    reductions, real = [], Photo.pixels

    def counted(self, folder, reduction=1):
        reductions.append(reduction)
        return real(self, folder, reduction)

    monkeypatch.setattr(Photo, "pixels", counted)
    return reductions


def opened(jpeg):
    return Image.open(io.BytesIO(jpeg))


def by_pillow(photo):
    return ImageOps.exif_transpose(Image.open(photo.path))


def mean_difference(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("levels", [(0, 1, 4), (4, 1, 0)], ids=["fine first", "coarse first"])
def test_tiles_join_up_to_the_upright_photo(project, orientation, levels):
    photo = add_photo(project, [BAR], size_wh=SIZE_WH, orientation=orientation)
    pictures = Pictures(project)
    for level in levels:
        expected = by_pillow(photo).reduce(2**level)
        columns, rows = (range(-(-side // TILE_SIZE)) for side in expected.size)
        joined = np.vstack(
            [np.hstack([opened(pictures.tile(photo, level, x, y)) for x in columns]) for y in rows]
        )
        assert joined.shape[1::-1] == expected.size
        assert mean_difference(joined, expected) < 2.5


@pytest.mark.parametrize("place", [(0, 3, 0), (0, 0, 3), (1, 2, 0), (0, -1, 0)])
def test_a_tile_outside_the_photo_is_refused(project, photo, place):
    with pytest.raises(WorkflowError, match="outside"):
        Pictures(project).tile(photo, *place)


def test_requests_that_come_together_share_one_decode(project, photo, decodes):
    pictures = Pictures(project)
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda i: pictures.tile(photo, 0, i % 3, i // 3), range(9)))
    pictures.thumbnail(photo)
    assert decodes == [1]


def test_a_restart_finds_pictures_on_disk(project, photo, decodes):
    first = Pictures(project).thumbnail(photo)
    assert Pictures(project).thumbnail(photo) == first
    assert opened(first).size == (240, 190)
    assert decodes == [4]


def test_the_cache_can_be_deleted_or_unwritable(project, photo):
    pictures = Pictures(project)
    first = pictures.tile(photo, 1, 0, 0)
    shutil.rmtree(project.cache)
    assert pictures.tile(photo, 1, 0, 0) == first
    assert [file.read_bytes() for file in project.cache.rglob("*.jpg")] == [first]
    shutil.rmtree(project.cache)
    project.cache.write_text("a file where the folder should be")
    assert pictures.tile(photo, 1, 0, 0) == first


def test_a_missing_photo_is_explained_and_works_when_it_is_back(project, photo, tmp_path):
    pictures = Pictures(project)
    shutil.move(photo.path, tmp_path / "away")
    with pytest.raises(StorageError, match=photo.name):
        pictures.tile(photo, 0, 0, 0)
    shutil.move(tmp_path / "away", photo.path)
    assert opened(pictures.tile(photo, 0, 0, 0)).size == (512, 512)


def test_memory_keeps_only_the_photos_used_last(project, decodes):
    a, b, c = (add_photo(project, size_wh=(100, 100)) for _ in range(3))
    decoded = DecodedPhotos(project.folder, memory_bytes=2 * 100 * 100 * 3)
    for photo in (a, b, a, c, a):
        decoded.get(photo, 1)
    assert len(decodes) == 3
    decoded.get(b, 1)
    assert len(decodes) == 4


def test_a_photo_beyond_the_whole_budget_is_decoded_once(project, photo, decodes):
    decoded = DecodedPhotos(project.folder, memory_bytes=1000)
    assert decoded.get(photo, 1) is decoded.get(photo, 1)
    assert decodes == [1]


def test_the_disk_cache_keeps_to_its_cap_and_to_what_is_read(tmp_path):
    stored = StoredPictures(tmp_path, disk_bytes=10_000)
    for number in range(30):
        before = set(threading.enumerate())
        stored.write(f"{number}.jpg", bytes(1000))
        for trimming in set(threading.enumerate()) - before:
            trimming.join()
        # File times are coarse.
        time.sleep(0.005)
        assert stored.read("0.jpg")
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 10_000
    assert stored.read("29.jpg")
    assert stored.read("1.jpg") is None


def test_many_crops_take_one_decode_as_coarse_as_they_allow(project, photo, decodes):
    crops = [Crop(BAR, size=100, margin=0), Crop((0, 0, *SIZE_WH), size=100)]
    bar, whole = cut_crops(project, photo, crops)
    assert decodes == [2]
    assert whole.shape == (79, 100, 3)
    assert mean_difference(bar, by_pillow(photo).crop(BAR).reduce(2)) < 6


def test_a_crop_stops_at_the_edge_and_is_never_enlarged():
    corner = Crop((0, 10, 20.5, 30), margin=0.5)
    assert corner.window((25, 100)) == (0, 0, 25, 41)
    assert corner.shape_wh((25, 100)) == (25, 41)
    with pytest.raises(WorkflowError, match="no part"):
        Crop((500, 500, 510, 510)).window((25, 100))


@pytest.fixture
def client(project):
    app = FastAPI()
    app.state.project = project
    app.include_router(tiles.router)
    return TestClient(app)


def test_the_browser_keeps_only_pictures_named_by_content(client, photo):
    address = f"/api/photos/{photo.id}/tiles/1/0/0"
    assert "immutable" in client.get(f"{address}?v={photo.fingerprint}").headers["cache-control"]
    assert client.get(f"{address}?v=another").headers["cache-control"] == "no-cache"
    assert client.get(address).headers["cache-control"] == "no-cache"


def test_the_crop_route_takes_four_numbers(client, photo):
    address = f"/api/photos/{photo.id}/crop"
    crop = client.get(address, params={"xyxy": "490,480.0,690,560", "margin": 0})
    assert opened(crop.content).size == (200, 80)
    for xyxy in ("1,2,3", "1,2,3,nan", "1,2,3,1e999", ""):
        assert client.get(address, params={"xyxy": xyxy}).status_code == 422
