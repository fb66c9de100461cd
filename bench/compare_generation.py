"""Times SmolLM2-135M on the example that generates text and on llama.cpp, which take turns.

Both have every matrix in 4 bits with a half for each 32 weights, the output head too. llama.cpp is timed by
its own llama-bench, with and without flash attention, and the better one counts.
"""

import argparse
import json
import re
import statistics
import subprocess
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (which teaches NumPy bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from runners import Runner, on_cores
from safetensors.numpy import load_file

TOKENS = 128
REPEATS = 2


def write_gguf(folder: Path, path: Path) -> None:
    """llama.cpp turns neighbouring pairs, so the rows of the queries and keys are reordered."""
    config = json.loads((folder / "config.json").read_text())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in load_file(folder / "model.safetensors").items():
        values = stored.astype(np.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = (
                values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
            )
        kind = gguf.GGMLQuantizationType.Q4_0 if values.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(
            names.get_name(name, [".weight"]), gguf.quants.quantize(values, kind), raw_dtype=kind
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def time_weft(example: Path, folder: Path, threads: int) -> tuple[float, float]:
    """Tokens a second, of a prompt and of generating from an empty context. The first prompt warms up."""
    prompts = [" ".join(str(1000 + token) for token in range(TOKENS))] * (1 + REPEATS) + ["1"] * REPEATS
    command = [str(example), str(folder), *prompts, f"--tokens={TOKENS + 1}", f"--threads={threads}"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    rates = [list(map(float, re.findall(r"\d+\.\d+", line))) for line in lines[1:]]
    return statistics.mean(rate[0] for rate in rates[:REPEATS]), statistics.mean(
        rate[1] for rate in rates[REPEATS:]
    )


def time_llama(program: Path, model: Path, threads: int) -> tuple[float, float]:
    options = f"-p {TOKENS} -n {TOKENS} -t {threads} -r {REPEATS} -fa 0,1 -o json".split()
    rows = json.loads(
        subprocess.check_output([str(program), "-m", str(model), *options], stderr=subprocess.DEVNULL)
    )
    prompt, generation = (max(row["avg_ts"] for row in rows if row[test]) for test in ("n_prompt", "n_gen"))
    return prompt, generation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--example", required=True, type=Path, help="the generate_text program")
    parser.add_argument(
        "--runner", required=True, help="the weft_runner program, which measures the bandwidth"
    )
    parser.add_argument(
        "--llama-bench", default="llama-bench", type=Path, help="conda-forge's llama.cpp has it"
    )
    parser.add_argument("--gguf", required=True, type=Path, help="where to keep llama.cpp's file")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    files = ["config.json", "model.safetensors"]
    folder = Path(snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=files))
    if not arguments.gguf.exists():
        write_gguf(folder, arguments.gguf)
    weight_bytes = arguments.gguf.stat().st_size
    print("| Threads | Prompt, weft / llama.cpp, 1/s | Ratio | Generating | Ratio | GB/s | Of a copy's |")
    print(f"|{'--:|' * 7}")
    for threads in arguments.threads:
        with on_cores(threads):
            rounds = [
                (
                    time_weft(arguments.example, folder, threads),
                    time_llama(arguments.llama_bench, arguments.gguf, threads),
                )
                for _ in range(arguments.rounds)
            ]
            with Runner([arguments.runner], threads) as runner:
                bandwidth = runner.ask(bandwidth=4 * weight_bytes)["rate"]
        rates = np.array(rounds)
        ours, theirs = np.median(rates, 0)
        ratios = np.median(rates[:, 0] / rates[:, 1], 0)
        cells = [f"{ours[test]:.0f} / {theirs[test]:.0f} | {ratios[test]:.2f}" for test in range(2)]
        read = ours[1] * weight_bytes
        print(f"| {threads} | {' | '.join(cells)} | {read / 1e9:.1f} | {read / bandwidth:.0%} |", flush=True)


if __name__ == "__main__":
    main()
