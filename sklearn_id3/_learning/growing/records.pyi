from typing import Any

from ..examples import Map

class Piece: ...

def assemble(
    pieces: list[Piece], with_means: bool, map_: Map, n_threads: int
) -> dict[str, Any]: ...
