"""One photo of the line."""

import cv2
import numpy as np

from annotator.demo.camera import Camera
from annotator.demo.ground import UNSTAINED, draw_ground, draw_stains
from annotator.demo.paint import clouds
from annotator.demo.plants import plant_verges
from annotator.demo.railway import RAILS, RUNNING_SURFACES, Catenary
from detector.boxes import Boxes

# Shadows and stains are soft, so they are worked out at about this many pixels a metre.
LIGHT_PX_PER_M = 60
# What a shadow takes from red, green and blue.
SHADOW_LOSS = (0.58, 0.54, 0.44)
BAND_ROWS = 300


def render_scene(
    seed: int, size_wh: tuple[int, int] = (8000, 6000), *, insulators: bool = True
) -> tuple[np.ndarray, Boxes]:
    """A picture and its insulators. A seed shows the same view at every size of the same shape."""
    layout, soil, stains = np.random.default_rng(seed).spawn(3)
    camera = Camera.over_the_line(size_wh, layout)
    plants = plant_verges(layout)
    catenary = Catenary(layout)
    catenary.build(camera)
    if not insulators:
        catenary.insulators.clear()

    picture = draw_ground(camera, soil)
    for rail in RAILS:
        rail.draw(picture, camera)

    reduction = max(round(camera.px_per_m / LIGHT_PX_PER_M), 1)
    coarse = camera.reduced(reduction)
    shadows = np.zeros(coarse.size_wh[::-1], np.uint8)
    for caster in (*catenary.wires, *catenary.steelwork, *catenary.insulators, *plants, *RAILS):
        caster.cast_shadow(shadows, coarse)
    _light(picture, draw_stains(coarse, stains), shadows, reduction)

    for solid in (*RUNNING_SURFACES, *plants, *catenary.steelwork):
        solid.draw(picture, camera)
    drawn = [insulator.draw(picture, camera) for insulator in catenary.insulators]
    for wire in catenary.wires:
        wire.draw(picture, camera)
    _roughen(picture, soil)
    return picture, Boxes.of([xyxy for xyxy in drawn if xyxy is not None])


def _light(picture: np.ndarray, stains: np.ndarray, shadows: np.ndarray, reduction: int) -> None:
    soft = cv2.GaussianBlur(shadows, (0, 0), shadows.shape[1] / 1800)
    sunlight = cv2.merge([cv2.convertScaleAbs(soft, alpha=-loss, beta=255) for loss in SHADOW_LOSS])
    gains = cv2.multiply(stains, sunlight, scale=1 / 255)
    # In bands, because a second full-size picture costs more than the arithmetic.
    for top in range(0, len(picture), BAND_ROWS):
        first = max(top // reduction - 1, 0)
        coarse = gains[first : (top + BAND_ROWS) // reduction + 2]
        fine = cv2.resize(coarse, None, fx=reduction, fy=reduction)[top - first * reduction :]
        _multiply(picture[top : top + BAND_ROWS], fine)


def _roughen(picture: np.ndarray, rng: np.random.Generator) -> None:
    """Blotches and grain over everything, without which steel looks like plastic."""
    noise = clouds((BAND_ROWS, picture.shape[1]), picture.shape[1] / 200, rng, fading=0.9)
    gains = cv2.cvtColor(cv2.convertScaleAbs(noise, alpha=4, beta=UNSTAINED), cv2.COLOR_GRAY2RGB)
    for rows in np.split(picture, range(BAND_ROWS, len(picture), BAND_ROWS)):
        _multiply(rows, gains)


def _multiply(rows: np.ndarray, gains: np.ndarray) -> None:
    cv2.multiply(rows, gains[: rows.shape[0], : rows.shape[1]], dst=rows, scale=1 / UNSTAINED)
