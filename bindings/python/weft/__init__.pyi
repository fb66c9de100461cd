import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

__version__: str

class Error(RuntimeError): ...

class Port:
    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int | None, ...]: ...
    @property
    def scale(self) -> float: ...
    @property
    def zero_point(self) -> int: ...

class Model:
    @property
    def inputs(self) -> list[Port]: ...
    @property
    def outputs(self) -> list[Port]: ...
    def __call__(
        self, /, *args: NDArray[Any] | np.generic, **kwargs: NDArray[Any] | np.generic
    ) -> dict[str, NDArray[Any]]: ...
    def profile(self, /, *args: NDArray[Any] | np.generic, **kwargs: NDArray[Any] | np.generic) -> str: ...
    def reset_state(self) -> None: ...

def load(
    model: str | os.PathLike[str] | bytes,
    backend: str = "cpu",
    threads: int = 1,
    *,
    signature: str = "",
    fp16: bool = False,
    dynamic_quantization: bool = False,
    resizable: bool = False,
    device: str = "",
    cache_dir: str | os.PathLike[str] | None = None,
) -> Model: ...
