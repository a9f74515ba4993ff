"""Problems from ONNX models, against what ONNX Runtime computes."""

import json
import os
import signal
import tempfile

import numpy as np
import onnx
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download

import snugfit
from snugfit.onnx import ModelError, problem

onnxruntime.disable_telemetry_events()


def parse(graph, opset=18, more=""):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}, "mine" : 1]> {graph} {more}')


def rows(tensors):
    return dict(zip(tensors.names, zip(tensors.lower, tensors.upper, tensors.size, strict=True), strict=True))


def together(tensors, first, second):
    (lower, upper, _), (other_lower, other_upper, _) = rows(tensors)[first], rows(tensors)[second]
    return lower < other_upper and other_lower < upper


CHAIN = """g (float[n, 16] x) => (float[n, 16] z) <float[1] w = {2}> {
  c = Constant <value_float = 1.0> ()
  y = Mul (x, w)
  z = Add (y, c) }"""


def test_an_input_is_live_during_its_last_node_and_no_longer():
    tensors = problem(parse(CHAIN), dims={"n": 2})
    assert rows(tensors) == {"x": (0, 2, 128), "y": (1, 3, 128), "z": (2, 3, 128)}
    assert snugfit.solve(tensors).peak == 256


def test_an_early_output_lasts_to_the_end():
    tensors = problem(parse("g (float[4] x) => (float[4] a, float[4] c) { a = Neg (x)  b = Abs (x)  c = Abs (b) }"))
    assert together(tensors, "a", "c")


LOOP = """g (float[8] x, int64 n, bool go) => (float[8] y) {
  kept = Neg (x)
  y = Loop (n, go, x) <body = b (int64 i, bool more, float[8] state) => (bool still, float[8] next) {
    picked = If (more) <then_branch = t () => (float[8] r) { u = Add (state, kept)  r = Neg (u) },
                        else_branch = e () => (float[8] r) { u = Abs (state)  r = Neg (u) }>
    late = Abs (picked)
    next = Neg (late)
    still = Identity (more) }> }"""


def test_captures_outlast_their_loop_and_branches_share():
    tensors = problem(parse(LOOP))
    body, branch = "Loop1.body/", "Loop1.body/If0.{}_branch/u"
    assert together(tensors, "kept", body + "still")
    assert together(tensors, body + "state", body + "next")
    assert together(tensors, body + "picked", branch.format("then"))
    assert not together(tensors, branch.format("then"), branch.format("else"))
    assert not together(tensors, body + "picked", body + "next")


ARITHMETIC = """g (float[n, 6] x) => (float[a, b] y) <int64[1] two = {2}, int64[1] rest = {-1}> {
  length = Shape <end = 1> (x)
  half = Div (length, two)
  wanted = Concat <axis = 0> (half, rest)
  folded = Reshape (x, wanted)
  repeats = Shape (folded)
  y = Tile (folded, repeats) }"""


def test_shapes_that_take_arithmetic():
    model = parse(ARITHMETIC)
    assert rows(problem(model, dims={"n": 4}))["y"][2] == (2 * 12) ** 2 * 4


def test_a_long_chain_of_shapes_takes_one_round(monkeypatch):
    layers = "".join(
        f"s{at} = Shape (x{at})  t{at} = Div (s{at}, ones)  x{at + 1} = Reshape (x{at}, t{at})\n" for at in range(30)
    )
    model = parse(f"g (float[2, 3] x0) => (float[a, b] x30) <int64[2] ones = {{1, 1}}> {{ {layers} }}")
    rounds = []
    infer = onnx.shape_inference.infer_shapes
    monkeypatch.setattr(onnx.shape_inference, "infer_shapes", lambda *a, **k: rounds.append(1) or infer(*a, **k))
    assert (rows(problem(model))["x30"][2], len(rounds)) == (24, 2)


TWICE = '<domain: "mine", opset_import: ["" : 21]> Twice (a) => (c) { b = Neg (a)  c = Neg (b) }'


def test_functions_and_packed_elements():
    model = parse("g (float[5] x) => (int4[5] z) { y = mine.Twice (x)  z = Cast <to = 22> (y) }", 21, TWICE)
    assert list(problem(model).size) == [20, 20, 20, 3]


def test_shape_that_depends_on_the_data():
    model = parse("g (float[9] x) => (int64[1, ?] z) { y = NonZero (x)  z = Neg (y) }")
    with pytest.raises(ModelError, match=r"the shape of 'y' \(from NonZero.*--shape y="):
        problem(model)
    assert rows(problem(model, shapes={"y": [1, 9]}))["z"][2] == 72


@pytest.mark.parametrize(
    ("graph", "keywords", "message"),
    [
        ("g (float[a, b, c] x) => (float[a, b, c] y) { y = Neg (x) }", {"dims": {"b": 1}}, "unbound: a, c;"),
        (CHAIN, {"dims": {"m": 1}}, "no dimension is named 'm'; the model has: n"),
        (CHAIN, {"dims": {"n": -1}}, "cannot have the length -1"),
        (CHAIN, {"shapes": {"x": [2, 3]}}, r"cannot be \[2, 3\]"),
        (CHAIN, {"shapes": {"q": [2]}}, "is named 'q'"),
        ("g (float[?] x) => (float[?] y) { y = Neg (x) }", {}, r"'x' \(an input"),
        ("g (float[a] x, float[3] w) => (float[3] y) { y = Add (x, w) }", {"dims": {"a": 2}}, "inference failed"),
        ("g (string[2] x) => (string[2] y) { y = Identity (x) }", {}, "no fixed size"),
        ("g (float[2] x) => (float[2] z) { y = mine.Op (x)  z = mine.Op (y) }", {}, r"'y' \(from Op"),
        ("g (float[2] x) => (float[2] z) <float[2] y> { z = Neg (y)  y = Neg (x) }", {}, "'y' is used before"),
        ("g (float[2] x) => (float[2] y) { y = Neg (x)  y = Abs (x) }", {}, "more than one tensor is named 'y'"),
        (LOOP.replace("float[8] y", "float[2] y"), {}, "'y' is declared with 8 bytes, but its loop carries 32"),
        (CHAIN, {"dims": {"n": 2**60}}, "add up to 2\\^61 bytes"),
    ],
)
def test_errors_name_the_cause(graph, keywords, message):
    with pytest.raises(ModelError, match=message):
        problem(parse(graph), **keywords)


def test_command(command, tmp_path):
    path, dumped = tmp_path / "model.onnx", tmp_path / "problem.json"
    onnx.save(parse(CHAIN), path)
    figures = json.loads(command("onnx", path, "--dim", "n=2", "--json", "--dump", dumped).stdout)
    assert (figures["status"], figures["peak"], list(figures["offsets"])) == ("optimal", 256, ["x", "y", "z"])
    assert snugfit.solve(snugfit.load(dumped)).peak == 256

    done = command("onnx", path)
    assert (done.returncode, "unbound: n" in done.stderr) == (2, True)
    path.write_bytes(path.read_bytes()[:50])
    done = command("onnx", path)
    assert (done.returncode, "not a whole ONNX model" in done.stderr) == (2, True)


def test_minilm_survives_in_its_arena():
    """Writes each tensor that ONNX Runtime computes at its offset, and finds it intact wherever it is read."""
    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    tensors = problem(model, dims={"batch_size": 2, "sequence_length": 19})
    result = snugfit.solve(tensors)
    offsets = dict(zip(tensors.names, result.offsets, strict=True))

    ids = np.random.default_rng(0).integers(1000, 2000, (2, 19))
    values = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    computed = [name for name in tensors.names if name not in values]
    del model.graph.output[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, computed))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    values |= zip(computed, session.run(computed, values), strict=True)
    assert [values[name].nbytes for name in tensors.names] == list(tensors.size)

    arena = memoryview(bytearray(result.peak))

    def place_of(name):
        return arena[offsets[name] : offsets[name] + values[name].nbytes]

    steps = [([], [each.name for each in model.graph.input]), *((node.input, node.output) for node in model.graph.node)]
    for inputs, outputs in steps:
        for name in filter(offsets.__contains__, outputs):
            place_of(name)[:] = values[name].tobytes()
        assert [name for name in inputs if name in offsets and bytes(place_of(name)) != values[name].tobytes()] == []
    assert result.peak < sum(tensors.size) / 20


MESSAGE = onnx.ModelProto
LAYERS = """g (float[1, 2, 6, 6] x) => (float[1, 5] y, int64[1, 2] top) <int64[1] k = {2}, int64[2] parts = {1, 1},
    float[2, 2, 1, 1] w = {1, 2, 3, 4}, int64[4] pads = {0, 0, 0, 1}, int64[2] wanted = {1, -1}> {
  a = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (x, w)
  b = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (a)
  c, d = Split <axis = 1> (b, parts)
  e = MatMul (c, d)
  f = Transpose <perm = [0, 2, 1, 3]> (e)
  h = Reshape (f, wanted)
  y = Pad (h, pads)
  values, top = TopK (y, k) }"""


def samples_to_damage():
    calls = "g (float[5] x) => (float[5] z) { y = mine.Twice (x)  z = mine.Twice (y) }"
    graphs = [parse(each.replace("[n,", "[4,")) for each in (CHAIN, LOOP, ARITHMETIC, LAYERS)]
    return [model.SerializeToString() for model in (*graphs, parse(calls, 21, TWICE))]


def bytes_in_runtime(model, names):
    """Of each tensor that ONNX Runtime computes. It runs in a child, since it may crash, and then there are none."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.alarm(2)
            options = onnxruntime.SessionOptions()
            options.log_severity_level, options.intra_op_num_threads = 4, 1
            declared = {each.name for each in model.graph.output}
            model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, set(names) - declared))
            session = onnxruntime.InferenceSession(model.SerializeToString(), options, enable_fallback=0)
            kinds = {each.name: each.type.tensor_type.elem_type for each in model.graph.input}
            feeds = {
                each.name: np.ones(each.shape, onnx.helper.tensor_dtype_to_np_dtype(kinds[each.name]))
                for each in session.get_inputs()
            }
            os.write(writing, json.dumps([value.nbytes for value in session.run(names, feeds)]).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        sizes = json.loads(pipe.read() or "[]")
    os.waitpid(child, 0)
    return dict(zip(names, sizes, strict=False))


def plan_damaged(data):
    """True if ONNX Runtime runs the model, and then each of its tensors fits its place."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data)
        file.flush()
        tensors = problem(file.name)
    assert snugfit.solve(tensors, work_limit=1000).has_plan
    assert len(set(tensors.names)) == len(tensors.names)
    model = MESSAGE.FromString(data)
    sizes = dict(zip(tensors.names, tensors.size, strict=True))
    needed = bytes_in_runtime(model, [name for node in model.graph.node for name in node.output if name in sizes])
    assert {name: size for name, size in needed.items() if size > sizes[name]} == {}
    return bool(needed)


def test_damaged_models(damage):
    damage("onnx", 120)
