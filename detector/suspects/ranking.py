"""Scores from descriptors, in numpy alone: the server learns from a new mark in an instant."""

import math

import numpy as np

# Enough crops to know what is usual. More would only make large surveys slow.
REFERENCE_CROPS = 2000
# Wide, or a defect seen in several overlapping photos would make itself usual.
NEIGHBOURHOOD = 0.2
# With this many crops marked sound, they get half their full weight.
SOUND_TO_TRUST = 20
# How far the covariance is pulled towards a sphere.
SHRINKAGE = 8.0


def suspicion(survey: np.ndarray, defective: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """A score for each row of `survey`, higher for the likelier defect. All are (n, d).

    `defective` and `sound` are crops that a person has examined; either may be empty.
    """
    if len(survey) < 2:
        return np.zeros(len(survey))
    # In units of each feature's spread over the survey, or a few loud ones would decide.
    centre, spread = _sample(survey).mean(axis=0), _sample(survey).std(axis=0) + 1e-6
    survey, defective, sound = ((rows - centre) / spread for rows in (survey, defective, sound))
    if not len(defective):
        return _unusualness(survey, _sample(sound))
    return survey @ _discriminant(_sample(survey), defective, sound).astype(survey.dtype)


def _unusualness(survey: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """How unlike a crop is to the nearest fifth of the survey, and to the nearest sound one."""
    usual, sound = unit(_sample(survey)), unit(sound)
    rank = -1 - math.ceil(NEIGHBOURHOOD * (len(usual) - 1))
    parts = np.array_split(survey, len(survey) // REFERENCE_CROPS + 1)
    likeness = [
        np.partition(crops @ usual.T, rank)[:, rank] + (crops @ sound.T).max(axis=1, initial=-1)
        for crops in map(unit, parts)
    ]
    return -np.concatenate(likeness)


def _discriminant(usual: np.ndarray, defective: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """Fisher's direction. Nearly all of a survey is sound, so it gives the covariance.

    The crops marked sound are mostly this ranking's own mistakes, so a few weigh a lot.
    """
    healthy = sound.sum(axis=0) / (len(sound) + SOUND_TO_TRUST) / 2
    covariance = np.cov(usual.T) + SHRINKAGE * np.eye(usual.shape[1])
    return np.linalg.solve(covariance, defective.mean(axis=0) - healthy)


def _sample(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // REFERENCE_CROPS + 1]


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
