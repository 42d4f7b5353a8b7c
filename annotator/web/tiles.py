"""Tiles, thumbnails and crops."""

from fastapi import APIRouter

router = APIRouter(prefix="/api")
