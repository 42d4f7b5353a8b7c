"""Export the shipped ONNX graphs anew: `python -m scripts.graphs`."""

import shutil
from itertools import product
from typing import get_args

from annotator.workflows.runtimes import SHIPPED_GRAPHS
from detector.architecture import FAMILIES, Size
from detector.inference.graphs import export_graph, graph_name

if __name__ == "__main__":
    shutil.rmtree(SHIPPED_GRAPHS, ignore_errors=True)
    SHIPPED_GRAPHS.mkdir()
    for family, size in product(FAMILIES.values(), get_args(Size)):
        architecture = family.but(size=size)
        (SHIPPED_GRAPHS / graph_name(architecture)).write_bytes(export_graph(architecture))
