"""Edits, history, queue and classes."""

from fastapi import APIRouter

router = APIRouter(prefix="/api")
