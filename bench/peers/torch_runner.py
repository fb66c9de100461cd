"""PyTorch's side of compare_gpu.py. It answers `open`, `time` and `save` as gpu_runner.cpp describes them.

Every model has seeded weights, keeps its inputs and outputs on the GPU, and runs with TF32 off. The mode
`graph` captures the module as it is in a CUDA graph, so each of its layers is a kernel of cuDNN's, cuBLAS's
or PyTorch's own. The mode `compile` is `torch.compile` with `reduce-overhead`, which also fuses layers.
`{"export": FOLDER}` writes the open transformer as ONNX, with its inputs.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

Inputs = tuple[torch.Tensor, ...]
Run = Callable[[], torch.Tensor]


def image_network(name: str, batch: int) -> tuple[torch.nn.Module, Inputs]:
    """With batch normalisation folded."""
    import torchvision
    from torch.fx.experimental.optimization import fuse

    return fuse(torchvision.models.get_model(name).eval()), (torch.randn(batch, 3, 224, 224),)


class LastHiddenState(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model
        # A new model's biases are all zeros and its scales all ones, as no trained model's are.
        for vector in (one for one in model.parameters() if one.dim() == 1):
            vector.add_(torch.randn_like(vector) / 50)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.model(features).last_hidden_state


def transformer(name: str, batch: int) -> tuple[torch.nn.Module, Inputs]:
    """MiniLM-L6 on 128 tokens, or Whisper tiny's encoder on 30 seconds, with PyTorch's fused attention."""
    import transformers

    if name == "minilm":
        sizes = {
            "hidden_size": 384,
            "num_hidden_layers": 6,
            "num_attention_heads": 12,
            "intermediate_size": 1536,
        }
        model = transformers.BertModel(
            transformers.BertConfig(**sizes, attn_implementation="sdpa"), add_pooling_layer=False
        )
        return LastHiddenState(model).eval(), (torch.randint(1000, 20000, (batch, 128)),)
    model = transformers.WhisperModel(transformers.WhisperConfig(attn_implementation="sdpa")).encoder
    return LastHiddenState(model).eval(), (torch.randn(batch, 80, 3000),)


def captured(model: torch.nn.Module, inputs: Inputs) -> Run:
    graph = torch.cuda.CUDAGraph()
    model(*inputs)
    with torch.cuda.graph(graph):
        output = model(*inputs)

    def replay() -> torch.Tensor:
        graph.replay()
        return output

    return replay


def compiled(model: torch.nn.Module, inputs: Inputs) -> Run:
    fast = torch.compile(model, mode="reduce-overhead", dynamic=False)
    return lambda: fast(*inputs)


def seconds(run: Run, runs: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(runs):
        run()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / runs


class Server:
    def __init__(self, prepare: Callable[[torch.nn.Module, Inputs], Run]) -> None:
        self.prepare = prepare
        self.run: Run = torch.Tensor
        self.subject: tuple[torch.nn.Module, Inputs] = torch.nn.Identity(), ()
        self.kept: list[object] = []  # a CUDA graph does not keep its weights and inputs alive

    def open(self, name: str, data_type: torch.dtype, batch: int) -> None:
        """An image network gets the faster of PyTorch's two memory formats."""
        is_transformer = name in ("minilm", "whisper_encoder")
        runs = []
        self.kept = []
        for layout in (
            [torch.preserve_format] if is_transformer else [torch.contiguous_format, torch.channels_last]
        ):
            torch.manual_seed(0)
            model, inputs = (transformer if is_transformer else image_network)(name, batch)
            model = model.to("cuda", data_type, memory_format=layout)
            inputs = tuple(
                one.to("cuda", data_type if one.is_floating_point() else one.dtype, memory_format=layout)
                for one in inputs
            )
            self.subject = model, inputs
            self.kept.append(self.subject)
            runs.append(self.prepare(model, inputs))
        self.run = min(runs, key=lambda run: statistics.median(seconds(run, 10) for _ in range(5)))

    def export(self, folder: str) -> None:
        model, inputs = self.subject
        torch.onnx.export(model, inputs, f"{folder}/model.onnx", dynamo=False, opset_version=17)
        np.save(f"{folder}/input.npy", inputs[0].cpu().numpy())

    def answer(self, request: dict[str, Any]) -> dict[str, object]:
        if "open" in request:
            self.open(request["open"], getattr(torch, request["type"]), request["batch"])
            return {"call_seconds": 0}
        if "time" in request:
            return {"seconds": seconds(self.run, request["time"])}
        if "export" in request:
            self.export(request["export"])
            return {}
        np.save(f"{request['save']}/output_0.npy", self.run().cpu().numpy())
        return {"files": [f"{request['save']}/output_0.npy"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=("graph", "compile"))
    parser.add_argument("threads", type=int)
    server = Server(captured if parser.parse_args().mode == "graph" else compiled)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.set_grad_enabled(False)
    for line in sys.stdin:
        try:
            answer = server.answer(json.loads(line))
        except Exception as error:  # PyTorch has many kinds
            answer = {"error": str(error).strip()[-300:]}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
