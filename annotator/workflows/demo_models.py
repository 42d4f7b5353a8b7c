"""A model that was trained on the demo survey steps down when the first real photos arrive.

It won on rendered photos alone, and every later run would start from it.
"""

from sqlalchemy import select

from storage.models import Model, get_active, list_models, set_active
from storage.photos.records import any_real_photo
from storage.project import Project
from storage.settings import get_setting, set_setting

# By the id of each such model: the model that was active before the first of them.
_SETTING = "demo_models"


def note_if_demo_trained(project: Project, new: Model, old: Model) -> None:
    with project.writing() as db:
        if not db.scalar(select(any_real_photo())):
            before = get_setting(db, _SETTING, {})
            set_setting(db, _SETTING, before | {str(new.id): before.get(str(old.id), old.id)})


def retire_demo_models(project: Project) -> None:
    """It happens once, so the user can still choose such a model afterwards."""
    with project.reading() as db:
        if not (get_setting(db, _SETTING) and db.scalar(select(any_real_photo()))):
            return
    with project.writing() as db:
        active = get_active(db)
        before = get_setting(db, _SETTING, {}).get(str(active and active.id))
        if before in (model.id for model in list_models(db)):
            set_active(db, before)
        set_setting(db, _SETTING, {})
