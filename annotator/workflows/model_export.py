"""Models out of the project: as a model file for another project, or as ONNX for the drone."""

import uuid
from functools import partial
from pathlib import Path

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.jobs.workers import await_job, start_job
from annotator.workflows.models import card_of, resolve_model, write_model
from storage.files import replacing, safe_name
from storage.models import get_model
from storage.project import Project

JOB = "export-model"


def export_model(
    project: Project, *, model: str | None = None, out: Path, progress: Progress = SILENT
) -> Result:
    """The ending of `out` chooses the format."""
    if out.suffix.lower() not in (".safetensors", ".onnx"):
        raise WorkflowError(f"{out.name} must end in .safetensors or .onnx.")
    if out.exists():
        raise WorkflowError(f"{out} exists already; choose another name.")
    chosen = resolve_model(project, model)
    progress.update(0, 0, f"Exporting {chosen.name}")
    if out.suffix.lower() == ".safetensors":
        write_model(project, chosen, out)
    else:
        from detector.inference.onnx_export import standalone_onnx
        from detector.modelfile import load_model

        network, _ = load_model(chosen.file(project.folder))
        with replacing(out) as scratch:
            scratch.write_bytes(standalone_onnx(network, card_of(project, chosen)))
    return {"model": chosen.name, "file": str(out)}


def prepare_download(project: Project, model_id: int, suffix: str) -> Path:
    """For the window. ONNX needs torch, so a worker makes it while this waits."""
    with project.reading() as db:
        name = get_model(db, model_id).name
    out = project.cache / "transfers" / uuid.uuid4().hex / f"{safe_name(name)}{suffix}"
    work = partial(export_model, model=name, out=out)
    if suffix != ".onnx":
        work(project)
        return out
    start_job(project, JOB, work)
    if (state := await_job(project, JOB)).phase != "done":
        raise WorkflowError(state.message)
    return out
