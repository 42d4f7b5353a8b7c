"""Simulated weather: the C5LS paper's five conditions, weak light and motion blur.

Lengths are in pixels at the working scale and amounts are per area, so a training crop, a preview
and a whole photo all look alike.
"""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

# Each condition, and the effects that make it, in the order they are laid on.
CONDITIONS = {
    "Rain": ("rain",),
    "Snow": ("snow",),
    "Fog": ("fog",),
    "Rain + fog": ("fog", "rain"),
    "Snow + fog": ("snow", "fog"),
    "Weak light": ("weak_light",),
    "Motion blur": ("motion_blur",),
}

Fraction = Annotated[float, Field(ge=0, le=1)]


class WeatherMix(BaseModel):
    """The share of training crops that get weather, and the strength of each effect.

    A strength of 0 leaves the effect out. Fog at 0.5 is the paper's range of 0.1 to 0.3.
    """

    model_config = ConfigDict(frozen=True)

    share: Fraction = 0.4
    rain: Fraction = 0.5
    snow: Fraction = 0.5
    fog: Fraction = 0.5
    weak_light: Fraction = 0.5
    motion_blur: Fraction = 0.5

    @property
    def conditions(self) -> list[str]:
        """Those that training draws from, with equal chances."""
        return [
            condition
            for condition, effects in CONDITIONS.items()
            if all(getattr(self, effect) for effect in effects)
        ]

    def apply(self, rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One condition on `share` of the calls, else `rgb` itself, which is never changed."""
        conditions = self.conditions
        if not conditions or rng.random() >= self.share:
            return rgb
        return self.render(conditions[rng.integers(len(conditions))], rgb, rng)

    def render(self, condition: str, rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        # Albumentations takes half a second to import, and most processes only store the mix.
        from detector.weather.effects import lay_on

        for effect in CONDITIONS[condition]:
            if strength := getattr(self, effect):
                rgb = lay_on(effect, strength, rgb, rng)
        return rgb
