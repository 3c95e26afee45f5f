"""Makes ONNX's messages. onnx.helper would too, but importing it costs more than most searches."""

from collections.abc import Sequence

from trtmatrix.models.proto import pb
from trtmatrix.results.accuracy import Array

_FLOATS = {"float32": "FLOAT", "float64": "DOUBLE"}


def tensor_value(name: str, element: int, dims: Sequence[int | str | None] | None) -> pb.ValueInfoProto:
    """With no dims, even its rank is unknown."""
    value = pb.ValueInfoProto(name=name)
    tensor = value.type.tensor_type
    tensor.elem_type = element
    if dims is not None:
        tensor.shape.SetInParent()
    for dim in dims or ():
        tensor.shape.dim.add(**{"dim_param" if isinstance(dim, str) else "dim_value": dim})
    return value


def element_of(array: Array) -> int:
    """For numpy's own types."""
    name = "STRING" if array.dtype.kind in "OUS" else _FLOATS.get(array.dtype.name, array.dtype.name.upper())
    return pb.TensorProto.DataType.Value(name)


def stored(array: Array) -> pb.TensorProto:
    tensor = pb.TensorProto(data_type=element_of(array), dims=array.shape)
    if tensor.data_type == tensor.STRING:
        tensor.string_data.extend(str(each).encode() for each in array.flat)
    else:
        tensor.raw_data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return tensor
