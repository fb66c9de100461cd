"""Run-time sizes, control flow and variables, beside LiteRT."""

import os
import subprocess

import numpy as np
import pytest
from dynamic_cases import CASES, Function, add, branch, extent, loop, pack, shape, squeezed
from model_builder import BOOL, F32, I32, constant, data, given, op, options, several
from PIL import Image
from replaying import RefusalError, assert_agree, replay_litert, replay_weft


@pytest.mark.parametrize("backends", ["reference", "cpu", "opencl,cpu"])
@pytest.mark.parametrize("name", CASES)
def test_a_model_agrees_with_litert_in_each_turn(name, backends, tmp_path):
    model, turns = CASES[name].model.serialize(), CASES[name].turns
    assert_agree(replay_weft(model, turns, backends, tmp_path), replay_litert(model, turns))


def run(model, tmp_path, *inputs):
    return replay_weft(model.serialize(), [inputs], "cpu", tmp_path)[0][0]


def counting(*extents):
    return np.arange(np.prod(extents), dtype=np.float32).reshape(extents)


@pytest.mark.parametrize("free_axes", [(), (1,)])
def test_a_batch_that_the_file_fixes_may_still_grow(free_axes, tmp_path):
    x = data((1, 2, 3))
    for target in [
        constant([1, -1]),
        pack(constant(1), op("MUL", extent(x, 1), constant(3), using=options("Mul"))),
    ]:
        model = Function([x], [op("RESHAPE", x, target)]).free(*free_axes)
        np.testing.assert_array_equal(run(model, tmp_path, counting(4, 2, 3)), counting(4, 6))


def test_a_larger_batch_goes_by_axis(tmp_path):
    x = data((1, 3))
    assert run(Function([x], [op("EXPAND_DIMS", x, constant(0))]), tmp_path, counting(2, 3)).shape == (
        1,
        2,
        3,
    )
    dropped = op("SQUEEZE", x, using=options("Squeeze", squeezeDims=[0]))
    unpacked = several("UNPACK", [x], [F32], options("Unpack", num=1))[0]
    for output in [dropped, unpacked]:
        with pytest.raises(RefusalError, match=r"axis 0 of \[2, 3\]"):
            run(Function([x], [output]), tmp_path, counting(2, 3))


def test_a_shape_is_never_frozen(tmp_path):
    x = data((1, 8, 8, 1))
    size = op("SLICE", shape(x), constant([1]), constant([2]))
    model = Function([x], [op("RESIZE_BILINEAR", x, add(size, size), using=options("ResizeBilinear"))])
    assert run(model, tmp_path, counting(1, 12, 12, 1)).shape == (1, 24, 24, 1)


def test_what_was_assumed_of_a_rank_or_a_shape_is_checked(tmp_path):
    x = data((1, 1))
    rank = Function([x], [op("RANK", squeezed(x), out=I32)]).free(0, 1)
    assert run(rank, tmp_path, counting(1, 1)) == 0
    with pytest.raises(RefusalError, match="read for the rank 0"):
        run(rank, tmp_path, counting(2, 3))
    by_axis = Function([x], [op("SUM", x, extent(x, 0), using=options("Reducer"))])
    assert run(by_axis, tmp_path, counting(1, 3)).tolist() == [3]
    with pytest.raises(RefusalError, match=r"read for \[1\] here, and cannot take \[2\]"):
        run(by_axis, tmp_path, counting(2, 3))


def test_an_endless_loop_meets_the_limit(tmp_path):
    count = given(0, I32)
    callees = Function([count], [constant(True, BOOL)]), Function([count], [add(count, constant(1))])
    with pytest.raises(RefusalError, match="limit of 1000000 turns"):
        run(Function([count], loop([count])).calling(*callees), tmp_path, np.array(0, np.int32))


def test_a_subgraph_that_calls_itself_meets_the_limit(tmp_path):
    x = data((2,))
    with pytest.raises(RefusalError, match="nested past the limit"):
        run(Function([x], [branch([constant(True, BOOL), x], 0, 0)]), tmp_path, counting(2))


def test_one_message_lists_what_subgraphs_lack_too(tmp_path):
    x = data((2,))
    model = Function([x], [branch([constant(True, BOOL), op("First", x)], 1, 1)])
    with pytest.raises(RefusalError, match=r"First.*Second"):
        run(model.calling(Function([x], [op("Second", x)])), tmp_path, counting(2))


def test_the_command_sets_free_dimensions(tmp_path):
    x = data((1, 1, 1, 3))
    (tmp_path / "model.tflite").write_bytes(Function([x], [op("NEG", x)]).free(1, 2).serialize())
    Image.new("RGB", (7, 5)).save(tmp_path / "picture.png")
    np.save(tmp_path / "unbatched.npy", counting(4, 2, 3))

    def weft(*arguments):
        command = [os.environ["WEFT_COMMAND"], arguments[0], "model.tflite", *arguments[1:]]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        return result.stdout + result.stderr

    assert "float32[1, 5, 7, 3]" in weft("run", "--input", "picture.png")
    assert "float32[1, 4, 2, 3]" in weft("run", "--input", "unbatched.npy")
    assert "float32[1, 6, 9, 3]" in weft("run", "--shape", "t0=1x6x9x3", "--input", "picture.png")
    assert "float32[2, 6, 9, 3], free along [1, 2]" in weft("inspect", "--shape", "t0=2x6x9x3")
    assert 'no input named "image"' in weft("run", "--shape", "image=1x2")
    assert "no signature named" in weft("run", "--signature", "encode")
    for malformed in ["t0", "t0=", "t0=1x", "t0=1x-2", "t0=1,2"]:
        assert "expected a name and a shape" in weft("run", "--shape", malformed)
