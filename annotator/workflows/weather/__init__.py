"""The project's weather mix: what the Weather tab shows and Retrain uses."""

from detector.weather import WeatherMix
from storage.project import Project
from storage.settings import get_setting, set_setting

SETTING = "weather_mix"


def saved_mix(project: Project) -> WeatherMix:
    with project.reading() as db:
        return WeatherMix.model_validate(get_setting(db, SETTING, {}))


def save_mix(project: Project, mix: WeatherMix) -> None:
    with project.writing() as db:
        set_setting(db, SETTING, mix.model_dump())
