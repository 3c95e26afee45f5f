"""The nodes that a failure points to."""

import re
from collections import Counter

from trtmatrix.probe.graphs import nested
from trtmatrix.triage.reduce.wiring import Nodes, Wiring

_FEW = 8
_BREAK = re.compile(r"[\s,;()\[\]{}'\"]+|\.\.\.")


def named_by(wiring: Wiring, node: str | None, operator: str | None, message: str) -> list[int]:
    """By name or else by operator. For a node in a subgraph, it is the node that holds it."""
    names: dict[str, list[int]] = {}
    operators: dict[str, list[int]] = {}
    for index, outer in enumerate(wiring.nodes):
        for each in nested([outer]):
            operators.setdefault(each.op_type, []).append(index)
            # TensorRT's parser makes up names in two ways.
            made_up = [f"{each.op_type}_{index}", *(f"node_of_{name}" for name in each.output[:1])]
            for name in [each.name] if each.name else made_up:
                if not operator or each.op_type == operator or name != node:
                    names.setdefault(name, []).append(index)
    words = [word.rstrip(".:") for word in _BREAK.split(message)]
    found = (
        names.get(node or "")
        or operators.get(operator or "")
        or [index for name in names if _BREAK.search(name) and name in message for index in names[name]]
        or [index for word in words if not word.isalnum() for index in names.get(word, ())]
        or [index for word in words for index in operators.get(word, ())]
    )
    return list(dict.fromkeys(found))


def rarest(wiring: Wiring, nodes: Nodes) -> Nodes:
    """A few nodes of the operators that occur least. What a model does all over is seldom what fails."""
    working = sorted(filter(wiring.computes, nodes))
    counts = Counter(wiring.nodes[index].op_type for index in working)
    found: list[int] = []
    for operator, count in sorted(counts.items(), key=lambda each: each[1]):
        if len(found) + count > _FEW:
            break
        found += [index for index in working if wiring.nodes[index].op_type == operator]
    return frozenset(found)
