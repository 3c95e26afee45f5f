"""Which node makes and reads each tensor. Nodes are known by their place, since names repeat or lack."""

from collections.abc import Callable, Iterable
from enum import IntEnum

from trtmatrix.models.graph import in_order
from trtmatrix.models.proto import pb
from trtmatrix.probe.graphs import subgraphs

Nodes = frozenset[int]


class Kind(IntEnum):
    """What a tensor's value depends on."""

    CONSTANT = 0
    SHAPES = 1
    DATA = 2


class Wiring:
    def __init__(self, graph: pb.GraphProto) -> None:
        self.nodes = list(graph.node)
        self.reads = list(map(reads_of, self.nodes))
        self.stored = stored_in(graph)
        self.inputs = {each.name: each for each in graph.input if each.name not in self.stored}
        self.outputs = {each.name: each for each in graph.output}
        self.maker = {name: index for index, node in enumerate(self.nodes) for name in node.output if name}
        self.readers: dict[str, list[int]] = {}
        for index, names in enumerate(self.reads):
            for name in names:
                self.readers.setdefault(name, []).append(index)
        self.order = in_order({index: self.parents(index) for index in range(len(self.nodes))})
        self.kinds = dict.fromkeys(self.stored, Kind.CONSTANT) | dict.fromkeys(self.inputs, Kind.DATA)
        for index in self.order:
            self.kinds |= dict.fromkeys(self.made(index), self._kind(index))

    def made(self, index: int) -> list[str]:
        return list(filter(None, self.nodes[index].output))

    def parents(self, index: int) -> list[int]:
        return [self.maker[name] for name in self.reads[index] if name in self.maker]

    def children(self, index: int) -> list[int]:
        return [reader for name in self.made(index) for reader in self.readers.get(name, ())]

    def upstream(self, start: Iterable[int]) -> Nodes:
        return _reached(start, self.parents)

    def downstream(self, start: Iterable[int]) -> Nodes:
        return _reached(start, self.children)

    def computes(self, index: int) -> bool:
        """Whether it works on data, and not just on constants and shapes."""
        return any(self.kinds[name] == Kind.DATA for name in self.made(index))

    def dequantizers(self, index: int) -> list[int]:
        """Those that pair with this node, if it quantizes."""
        node = self.nodes[index]
        if not node.op_type.endswith("QuantizeLinear") or node.op_type.startswith("Dynamic"):
            return []
        return [
            each for each in self.children(index) if self.nodes[each].op_type.endswith("DequantizeLinear")
        ]

    def _kind(self, index: int) -> Kind:
        operator = self.nodes[index].op_type
        kind = max((self.kinds.get(name, Kind.DATA) for name in self.reads[index]), default=Kind.CONSTANT)
        if operator.startswith("Random"):
            return Kind.DATA
        return min(kind, Kind.SHAPES) if operator in ("Shape", "Size") else kind


def stored_in(graph: pb.GraphProto) -> set[str]:
    return {each.name for each in graph.initializer} | {each.values.name for each in graph.sparse_initializer}


def defined_in(graph: pb.GraphProto) -> set[str]:
    made = {name for node in graph.node for name in node.output if name}
    return made | stored_in(graph) | {each.name for each in graph.input}


def reads_of(node: pb.NodeProto) -> list[str]:
    """Its inputs but for omitted ones, and what its subgraphs take from outside."""
    names = list(node.input)
    for body in subgraphs(node):
        own = defined_in(body)
        inner = [
            *(name for each in body.node for name in reads_of(each)),
            *(each.name for each in body.output),
        ]
        names += [name for name in inner if name not in own]
    return list(dict.fromkeys(filter(None, names)))


def _reached(start: Iterable[int], step: Callable[[int], list[int]]) -> Nodes:
    found = set(start)
    waiting = list(found)
    while waiting:
        fresh = set(step(waiting.pop())) - found
        found |= fresh
        waiting += fresh
    return frozenset(found)
