import pytest

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.workflows.browsing import look_in, places, typed_path
from annotator.workflows.importing import import_photos
from annotator.workflows.relinking import relink
from annotator.workflows.removing import remove_survey, take_back
from annotator.workflows.surveys import list_imports, list_surveys
from storage.history import Edit, Signature
from storage.models import get_last_used, list_models
from storage.reviews import mark_edited
from storage.schema.labels import boxes
from tests.factories import photo_file, survey_folder, voc_file
from tests.held import held, problems

BOXES = [(10, 20, 110, 60), (150, 100, 250, 200)]


def move_box(project, box_id, photo_id):
    with project.writing() as db:
        edit = Edit(db, Signature("reviewer"), "moved a box")
        edit.change(boxes, {box_id: {"x1": 5}})
        mark_edited(edit, [photo_id])


def test_a_moved_folder_is_noticed_and_relinked_by_content(project, tmp_path):
    import_photos(project, [survey_folder(tmp_path / "a", 3)])
    before = held(project)
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert list_surveys(project)[0].missing
    (moved / "0000.jpg").rename(moved / "renamed.jpg")
    photo_file(moved / "0001.jpg")
    result = relink(project, moved)
    assert (result["photos"], result["missing"]) == (2, 1)
    assert "0001.jpg: The file is missing" in problems(result)
    assert held(project) == before
    assert list_surveys(project)[0].place == str(moved)


def test_importing_a_moved_folder_relinks_too(project, tmp_path):
    import_photos(project, [survey_folder(tmp_path / "a", 2)])
    result = import_photos(project, [(tmp_path / "a").rename(tmp_path / "b")])
    assert (result["photos"], result["boxes"], result["problems"]) == (0, 0, [])
    assert not list_surveys(project)[0].missing


def test_removing_a_survey_deletes_no_photo_and_spares_the_others(project, tmp_path):
    import_photos(project, [survey_folder(tmp_path / "kept", 1, seed=9)])
    before = held(project)
    import_photos(project, [survey_folder(tmp_path / "card", 2)], copy=True)
    assert remove_survey(project, "card")["photos"] == 2
    assert held(project) == before
    for name in ("0000.jpg", "0001.jpg"):
        aside = project.folder / "removed" / "card" / name
        assert aside.read_bytes() == (tmp_path / "card" / name).read_bytes()
    assert [each.survey for each in list_imports(project)] == ["kept"]
    assert import_photos(project, [tmp_path / "card"])["boxes"] == 6


@pytest.mark.parametrize("undo", [remove_survey, take_back])
def test_peoples_work_goes_only_by_force_and_after_a_backup(project, tmp_path, undo):
    import_photos(project, [survey_folder(tmp_path / "a", 2)])
    move_box(project, 1, 1)
    with pytest.raises(WorkflowError, match="done on 1 photo;"):
        undo(project, 1)
    assert len(held(project)) == 2
    undo(project, 1, force=True)
    assert held(project) == {}
    assert len(list(project.folder.glob("backups/*_removal.db"))) == 1


def test_later_labels_are_taken_back_but_corrections_stay(project, tmp_path):
    import_photos(project, [survey_folder(tmp_path / "a", 2, labelled=0)])
    for stem in ("0000", "0001"):
        voc_file(tmp_path / "labels" / f"{stem}.xml", BOXES)
    import_photos(project, [tmp_path / "labels"])
    move_box(project, 3, 2)
    assert [note[-2] for note in take_back(project)["notes"]] == ["1", "1"]
    assert held(project) == {
        "0000.jpg": ("new", None, []),
        "0001.jpg": ("done", None, [("insulator", 5, 20, 110, 60), ("insulator", *BOXES[1])]),
    }
    assert import_photos(project, [tmp_path / "labels"])["boxes"] == 2
    assert held(project)["0000.jpg"][0] == "done"


def test_imported_predictions_are_taken_back(project, tmp_path):
    import_photos(project, [survey_folder(tmp_path / "a", 1)])
    (tmp_path / "0000.txt").write_text("0 0.5 0.5 0.1 0.1 0.9")
    assert import_photos(project, [tmp_path / "0000.txt"])["predictions"] == 1
    take_back(project)
    with project.reading() as db:
        assert (list_models(db), get_last_used(db)) == ([], None)
    assert len(held(project)) == 1


def test_browsing_lists_folders_and_zips_and_stays_in_shared_folders(tmp_path):
    shared = survey_folder(tmp_path / "shared", 2)
    for name in ("b", "DCIM", ".hidden"):
        (shared / name).mkdir()
    (shared / "a.zip").touch()
    team = Folders.only([shared])
    listing = look_in(typed_path(f' "{shared}" ', team), team)
    assert [each.name for each in listing.inside] == ["b", "DCIM", "a.zip"]
    assert (listing.photos, listing.memory_card) == (2, True)
    assert listing.trail == places(team) == [shared]
    assert look_in(shared, ANYWHERE).trail[-2] == tmp_path
    with pytest.raises(WorkflowError, match="shares only"):
        typed_path(str(shared / ".."), team)
