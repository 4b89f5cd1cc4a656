"""Collect the operators and constants of an ONNX graph."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..._extras import import_extra


class Builder:
    """Each method adds to the graph, and returns the name of the value that it adds."""

    def __init__(self, unique_name: Callable[[str], str]) -> None:
        self.onnx = import_extra("onnx", "onnx")
        self.unique_name = unique_name
        self.operators: list[Any] = []

    def constant(self, values: Any, dtype: Any = None) -> str:
        tensor = self.onnx.numpy_helper.from_array(np.asarray(values, dtype))
        return self.apply("Constant", value=tensor)

    def apply(
        self,
        operator: str,
        *inputs: str,
        output: str | None = None,
        name: str | None = None,
        **attributes: Any,
    ) -> str:
        """Add an operator with one output. A runtime's errors quote its `name`."""
        output = output or self.unique_name(operator)
        name = self.unique_name(name or operator)
        self.operators.append(
            self.onnx.helper.make_node(operator, inputs, [output], name, **attributes)
        )
        return output

    def cast(self, value: str, dtype: Any) -> str:
        return self.apply("Cast", value, to=self._element_type(dtype))

    def declare(self, name: str, dtype: Any, shape: list[Any]) -> Any:
        """Describe an input or an output."""
        helper = self.onnx.helper
        return helper.make_tensor_value_info(name, self._element_type(dtype), shape)

    def graph(self, name: str, inputs: list[Any], outputs: list[Any]) -> Any:
        return self.onnx.helper.make_graph(self.operators, name, inputs, outputs)

    def _element_type(self, dtype: Any) -> int:
        return self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
