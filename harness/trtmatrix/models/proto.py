"""ONNX's protobuf classes, without the rest of the onnx package.

Importing onnx takes over a second (1.24, through ml_dtypes 0.7), more than a whole cached run.
"""

import sys
from importlib import machinery, util
from typing import TYPE_CHECKING, Any

__all__ = ["alone", "pb"]


def alone(name: str) -> Any:
    """A module of onnx, under its own name, so that a later `import onnx` has the very same classes."""
    name = f"onnx.{name}"
    if name not in sys.modules:
        package = util.find_spec("onnx")
        spec = package and machinery.PathFinder.find_spec(name, package.submodule_search_locations)
        if not spec or not spec.loader:
            raise ModuleNotFoundError(name)
        sys.modules[name] = util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


if TYPE_CHECKING:
    from onnx import onnx_ml_pb2 as pb
else:
    pb = alone("onnx_ml_pb2")
