"""Findings and reports."""

from fastapi import APIRouter

router = APIRouter(prefix="/api")
