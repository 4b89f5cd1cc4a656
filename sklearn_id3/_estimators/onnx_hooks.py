"""The methods by which skl2onnx finds a converter, with no set-up by the user."""

from typing import Any


class OnnxHooks:
    """Each imports the converter only when called, since that imports skl2onnx."""

    def onnx_parser(self) -> Any:
        """Tell skl2onnx the outputs. It calls this itself, before the other two."""
        from .._export.onnx import converter

        converter.register(type(self))
        return lambda scope, inputs: converter.declare_outputs(self, scope)

    def onnx_shape_calculator(self) -> Any:
        """Give skl2onnx the function that sets the outputs' shapes."""
        from .._export.onnx import converter

        return converter.set_shapes

    def onnx_converter(self) -> Any:
        """Give skl2onnx the function that writes the tree's operators."""
        from .._export.onnx import converter

        return converter.convert
