import pytest

from storage import classes
from storage.errors import StorageError


@pytest.fixture
def db(project):
    with project.writing() as connection:
        yield connection


def test_names_match_whatever_their_case_spaces_or_unicode_form(db):
    found = classes.ensure_classes(db, [" Insulator", "Bird  nest", "birdnest", "é", "e\u0301"])
    assert list(found.values()) == [1, 2, 2, 3, 3]
    assert [each.name for each in classes.list_classes(db)] == ["insulator", "Bird nest", "é"]


@pytest.mark.parametrize("name", ["", "  ", "x" * 101, "INSULATOR"])
def test_a_name_must_be_usable_and_free(db, name):
    other = classes.add_class(db, "nest")
    with pytest.raises(StorageError):
        classes.rename_class(db, other, name)


def test_a_merged_class_is_still_found_by_its_name_and_id(db):
    classes.ensure_classes(db, ["isolator", "glass"])
    classes.merge_classes(db, 3, 2)
    classes.merge_classes(db, 2, 1)
    assert classes.ensure_classes(db, ["Glass", "nest"]) == {"Glass": 1, "nest": 4}
    assert classes.present_id(db, 3) == 1
    with pytest.raises(StorageError, match="itself"):
        classes.merge_classes(db, 1, 3)


def test_a_photo_that_covered_either_class_covers_their_merger(db):
    done_with = classes.last_class_id(db)
    classes.ensure_classes(db, ["isolator", "nest"])
    assert classes.unlabelled_classes(classes.first_ids(db), done_with) == {2, 3}
    classes.merge_classes(db, 1, 2)
    assert classes.unlabelled_classes(classes.first_ids(db), done_with) == {3}
