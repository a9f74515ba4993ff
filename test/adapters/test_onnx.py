"""Problems from ONNX models, against what ONNX Runtime computes."""

import contextlib
import itertools
import json
import os
import signal
import tempfile

import numpy as np
import onnx
import onnxruntime
import pytest
from google.protobuf.message import DecodeError
from huggingface_hub import hf_hub_download
from onnx_arena import session_of
from onnx_programs import LARGEST, random_model
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors

import snugfit
from snugfit.onnx import ModelError, open_model, problem


def parse(graph, opset=18, more=""):
    imports = f'["" : {opset}, "mine" : 1, "com.microsoft" : 1]'
    return onnx.parser.parse_model(f"<ir_version: 9, opset_import: {imports}> {graph} {more}")


def rows(tensors):
    return dict(zip(tensors.names, zip(*snugfit.lifetimes(tensors), tensors.size, strict=True), strict=True))


def sizes_of(tensors):
    return dict(zip(tensors.names, tensors.size, strict=True))


def runner(model):
    """Runs the model in ONNX Runtime, and gives the bytes of each tensor that a node of its main graph makes."""
    model = onnx.ModelProto.FromString(model.SerializeToString())
    names = [name for node in model.graph.node for name in node.output if name]
    del model.graph.output[:], model.graph.value_info[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session = session_of(model.SerializeToString())
    return lambda **feeds: {name: each.nbytes for name, each in zip(names, session.run(names, feeds), strict=True)}


def ones_for(model):
    kinds = {each.name: each.type.tensor_type for each in model.graph.input}
    return {
        name: np.ones([dim.dim_value for dim in kind.shape.dim], onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type))
        for name, kind in kinds.items()
    }


def together(tensors, first, second):
    (lower, upper, _), (other_lower, other_upper, _) = rows(tensors)[first], rows(tensors)[second]
    return lower < other_upper and other_lower < upper


CHAIN = """g (float[n, 16] x) => (float[n, 16] z) <float[1] w = {2}> {
  c = Constant <value_float = 1.0> ()
  y = Mul (x, w)
  z = Add (y, c) }"""


def test_an_input_is_live_during_its_last_node_and_no_longer():
    tensors = problem(parse(CHAIN), dims={"n": 2})
    assert rows(tensors) == {"x": (0, 1, 128), "y": (0, 2, 128), "z": (1, 2, 128)}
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


def test_layers_that_repeat_are_inferred_once(monkeypatch):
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
    assert sizes_of(problem(model))["z"] == 72
    assert sizes_of(problem(model, shapes={"y": [1, 4]}))["z"] == 32


@pytest.mark.parametrize(
    ("opset", "inputs", "constants", "nodes", "size"),
    [
        (18, "float[1, 3, 100, 100] x", "float[4] s = {1, 1, 0.7, 0.7}", 'y = Resize (x, "", s)', 58_800),
        (10, "float[1, 1, 10, 10] x", "float[4] s = {1, 1, 0.7, 0.9}", "y = Resize (x, s)", 252),
        (7, "float[1, 1, 10, 30] x", "", "y = Upsample <scales = [1.0, 1.0, 1.3, 2.3]> (x)", 3588),
        (
            18,
            "float[1, 1, 10, 30] x",
            "int64[2] s = {7, 9}",
            'y = Resize <axes = [-2, -1], keep_aspect_ratio_policy = "not_smaller"> (x, "", "", s)',
            1200,
        ),
        (18, "", "float a = {0.1}, float b = {0.6}, float c = {0.1}", "y = Range (a, b, c)", 24),
        (18, "float[6] x", f"int64[1] a = {{-1}}, int64[1] b = {{{2**63 - 1}}}", 'y = Slice (x, a, b, "", a)', 24),
        (
            18,
            "float[1, 1, 5] x",
            "",
            'y = MaxPool <kernel_shape = [5], pads = [1, 0], auto_pad = "SAME_UPPER"> (x)',
            20,
        ),
        (18, "float[1, 1, 3, 3] x, float[1, 2, 3, 3] w", "", "y = ConvTranspose <output_shape = [2, 3]> (x, w)", 48),
        (
            18,
            "float[1, 50] x",
            "int64 step = {5}, int64 frame = {20}",
            'y = STFT <onesided = 1> (x, step, "", frame)',
            616,
        ),
        (9, "float[2, 3] x", "", "kept, y = Dropout (x)", 24),
        (18, "float[4, 1] x, float[5] slope", "", "y = PRelu (x, slope)", 80),
        (18, "float[1, 2, 3] x, float[5, 3, 4] w", "", 'y = Einsum <equation = "bij, bjk -> bik"> (x, w)', 160),
        (
            18,
            "float[1, 3, 5] x",
            "int64[0] a = {}, int64[1] b = {0}",
            "s = Squeeze (x, a)  t = Shape <end = 1> (s)  y = ConstantOfShape (t)",
            12,
        ),
        (
            18,
            "float[300] x",
            "",
            "s = Shape (x)  t = Cast <to = 3> (s)  u = Cast <to = 7> (t)  y = ConstantOfShape (u)",
            176,
        ),
    ],
)
def test_sizes_on_which_inference_differs_from_the_runtime(opset, inputs, constants, nodes, size):
    model = parse(f"g ({inputs}) => (float y) <{constants}> {{ {nodes} }}", opset)
    model.graph.output[0].ClearField("type")
    assert sizes_of(problem(model, sample=False))["y"] == runner(model)(**ones_for(model))["y"] == size


BYTES = "float s = {0.5}, uint8 z = {0}"


@pytest.mark.parametrize(
    ("inputs", "constants", "node"),
    [
        ("float[1, 2, 9] x, float[6, 2, 3] w", "", 'y = M.FusedConv <strides = [2], activation = "Relu"> (x, w)'),
        ("float[3, 2] x, float[5, 3] w", "", 'y = M.FusedGemm <transA = 1, transB = 1, activation = "Relu"> (x, w)'),
        ("float[7, 3, 2] x, float[5, 3] w", "", "y = M.FusedMatMul <transA = 1, transB = 1> (x, w)"),
        ("float[3] x, float[2, 3, 5] w", "", "y = M.FusedMatMul <transA = 1> (x, w)"),
        ("float[2, 3] x, uint8[3, 5] w", BYTES, "y = M.DynamicQuantizeMatMul (x, w, s, z)"),
        ("uint8[2, 3] x, uint8[3, 5] w", BYTES, "y = M.MatMulIntegerToFloat (x, w, s, s)"),
        ("uint8[2, 1] x, uint8[5] w", BYTES, "y = M.QLinearAdd (x, s, z, w, s, z, s, z)"),
        ("uint8[2, 1] x, uint8[5] w", BYTES, "y = M.QLinearMul (x, s, z, w, s, z, s, z)"),
        ("uint8[2, 3] x", BYTES, "a = M.QLinearSigmoid (x, s, z, s, z)  y = M.QLinearLeakyRelu (a, s, z, s, z)"),
        (
            "float[2, 3] x, float[3] w",
            "",
            "a = M.BiasGelu (x, w)  b = M.FastGelu (a)  c = M.Gelu (b)  y = M.QuickGelu (c)",
        ),
        ("float[2, 3] x, float[3] w", "", "a = LayerNormalization (x, w)  y = SimplifiedLayerNormalization (a, w)"),
        ("float[1, 2, 3] x, float[3] w", "", 'a, "", "", y = M.SkipLayerNormalization (x, x, w)'),
        ("float[1, 2, 3] x, float[3] w", "", 'a, "", "", y = M.SkipSimplifiedLayerNormalization (x, x, w)'),
    ],
)
def test_fused_operators_need_no_run(inputs, constants, node):
    model = parse(f"g ({inputs}) => (float y) <{constants}> {{ {node.replace('M.', 'com.microsoft.')} }}", 16)
    model.graph.output[0].ClearField("type")
    assert runner(model)(**ones_for(model)).items() < sizes_of(problem(model, sample=False)).items()


def test_a_length_that_runtimes_round_differently_may_be_either():
    model = parse("""g (float[100] x) => (float[?] y) <float[1] scale = {0.7}, int64[1] full = {72}> {
      small = Resize (x, "", scale)  length = Shape (small)
      missing = Sub (full, length)  y = ConstantOfShape (missing) }""")
    sizes = sizes_of(problem(model))
    assert (sizes["small"], sizes["y"]) == (70 * 4, (72 - 69) * 4)


def test_a_logarithm_may_round_either_way():
    model = parse("""g (float[8] x) => (float[?] y) <float two = {2}> {
      s = Shape (x)  n = Cast <to = 1> (s)  a = Log (n)  b = Log (two)  c = Div (a, b)  d = Ceil (c)
      bits = Cast <to = 7> (d)  y = ConstantOfShape (bits) }""")
    assert sizes_of(problem(model))["y"] == 4 * 4


PADDED = """g (float[100] x) => (int64[1, 100] y) <int64[2] full = {2, 100}> {
  found = NonZero (x)
  shape = Shape (found)
  missing = Sub (full, shape)
  padding = ConstantOfShape <value = int64[1] {-1}> (missing)
  y = Concat <axis = 1> (found, padding) }"""


def test_a_given_shape_is_only_the_largest():
    model = parse(PADDED)
    run = runner(model)
    assert [run(x=np.float32(np.arange(100) < count))["padding"] for count in (0, 1, 100)] == [800, 792, 0]
    sizes = sizes_of(problem(model, shapes={"found": [1, 100]}))
    assert (sizes["found"], sizes["padding"], sizes["y"]) == (800, 800, 800)
    assert sizes_of(problem(model, exact_shapes={"found": [1, 100]}))["padding"] == 0


@pytest.mark.parametrize(
    ("length", "keywords"), [("3", {}), ("3", {"shapes": {"found": [1, 100]}}), ("n", {"dims": {"n": 100}})]
)
def test_a_declared_length_does_not_fix_what_the_data_decides(length, keywords):
    model = parse(PADDED.replace("100}>", f"100}}, int64[1, {length}] found>"))
    sizes = sizes_of(problem(model, **keywords))
    assert (sizes["found"], sizes["padding"]) == (800, 800)


RUN_ERRORS = (runtime_errors.Fail, runtime_errors.InvalidArgument, runtime_errors.RuntimeException)


def shortfalls(seed):
    """Of the tensors that some run makes larger than planned. None if the model is refused, or never runs."""
    model, runs = random_model(seed), []
    with contextlib.suppress(ModelError, *RUN_ERRORS):
        sizes, run = sizes_of(problem(model, shapes={"x": LARGEST}, sample=False)), runner(model)
        data = np.random.default_rng(seed)
        for shape in itertools.product(*(range(length + 1) for length in LARGEST)):
            with contextlib.suppress(*RUN_ERRORS):
                runs.append(run(x=np.float32(data.random(shape) < data.choice([0, 0.3, 1]))))
    return (
        {name: (sizes[name], size) for each in runs for name, size in each.items() if size > sizes[name]}
        if runs
        else None
    )


def test_no_run_of_a_random_model_outgrows_its_plan():
    found = {seed: shortfalls(seed) for seed in range(200)}
    assert {seed: each for seed, each in found.items() if each} == {}
    assert list(found.values()).count({}) > 150


def test_random_models_catch_a_largest_shape_taken_as_exact(monkeypatch):
    plan = problem
    monkeypatch.setitem(globals(), "problem", lambda model, shapes, **more: plan(model, exact_shapes=shapes, **more))
    assert any(map(shortfalls, range(200)))


TILED = "g (float[4] x, int64[1] times) => (float[n] y) <int64[1] times = {1}> { y = Tile (x, times) }"


def test_an_initializer_that_is_an_input_is_only_a_default():
    model = parse(TILED)
    assert runner(model)(x=np.ones(4, np.float32), times=np.array([50])) == {"y": 800}
    assert sizes_of(problem(model, shapes={"y": [200]})) == {"x": 16, "times": 8, "y": 800}
    with pytest.raises(ModelError, match="give its value with --sample"):
        problem(model)
    assert open_model(model, sample={"times": [50]}).problem.size == [16, 8, 800]
    assert sizes_of(problem(model, constant_defaults=True)) == {"x": 16, "y": 16}
    model.ir_version = 3
    assert sizes_of(problem(model)) == {"x": 16, "y": 16}


def test_a_function_of_another_operator_set():
    model = parse("g (float[5] x) => (float[5] y) { y = mine.Twice (x) }", 18, TWICE)
    assert list(problem(model).size) == [20, 20, 20]
    model.functions[0].node[0].op_type = "Identity"
    with pytest.raises(ModelError, match="'Twice' uses Identity from operator set 21"):
        problem(model)


def test_a_function_falls_back_on_its_default_attributes():
    header = '<domain: "mine", opset_import: ["" : 18, "mine" : 1]>'
    functions = f"""{header} Inner <axis: int = 1> (a, i) => (b) {{ b = Gather <axis: int = @axis> (a, i) }}
      {header} Outer <axis> (a, i) => (b) {{ b = mine.Inner <axis: int = @axis> (a, i) }}"""
    graph = """g (float[9, 2] x) => (float[?, ?] y) <int64[1] i = {0}> {
      y = mine.Inner (x, i)  omitted = mine.Outer (x, i)  passed = mine.Outer <axis = 0> (x, i) }"""
    model = parse(graph, 18, functions)
    assert sizes_of(problem(model)) == {"x": 72, "y": 36, "omitted": 36, "passed": 8}
    del model.graph.node[1:]
    assert runner(model)(**ones_for(model)) == {"y": 36}


ARMS = """g (bool c, float[2] x, float[3, 3] w) => (float[2] y) {
  y = If (c) <then_branch = t () => (float[2] a) { a = Neg (x) },
              else_branch = e () => (float[3, 3] b) { b = Neg (w) }> }"""


def test_the_result_of_a_branch_holds_either_arm():
    assert sizes_of(problem(parse(ARMS.replace("float[2] y", "float[?] y"))))["y"] == 36
    assert sizes_of(problem(parse(ARMS.replace("[3, 3]", "[9]"))))["y"] == 36
    assert sizes_of(problem(parse(ARMS)))["y"] == 36


def test_an_arm_uses_a_constant_of_the_outer_graph():
    arm = "g () => (float[] {0}) {{ {0}_square = Reshape (x, square)  {0} = Relu ({0}_square) }}"
    model = parse(f"""g (float[16] x, bool c) => (float[4, 4] y) <int64[2] square = {{4, 4}}> {{
      y = If (c) <then_branch = {arm.format("a")}, else_branch = {arm.format("b")}> }}""")
    assert snugfit.solve(problem(model)).peak == 257


SQUEEZED = """g (float[1, 16, t] x, bool flag) => (float[] y) <int64 two = {2}, int64 one = {1}, int64[1] last = {2}> {
  s = Shape (x)  length = Gather (s, two)  c = Equal (length, one)
  y = If (c) <then_branch = t () => (float[] a) { a = Squeeze (x, last) },
              else_branch = e () => (float[] b) { b = Identity (x) }> }"""


def test_an_arm_that_cannot_run_needs_no_room():
    for length, arms in ((1, [64, 0]), (2, [0, 128])):
        opened = open_model(parse(SQUEEZED), dims={"t": length})
        assert (opened.problem.size[-3:], opened.notes) == ([64 * length, *arms], [])
    with pytest.warns(UserWarning, match="holds only if If3.then_branch is not taken, since shape inference failed"):
        assert sizes_of(problem(parse(SQUEEZED.replace("If (c)", "If (flag)")), dims={"t": 2}))["y"] == 128


def test_nodes_out_of_order():
    opened = open_model(parse("g (float[16] x) => (float[16] y) { y = Relu (a)  a = Relu (x) }"))
    plan = opened.outcome(snugfit.solve(opened.problem)).figures
    assert (plan["node_order"], plan["peak"], len(plan["notes"])) == (["a", "y"], 128, 1)


def test_a_long_vector_of_integers():
    model = parse("g (int64[257] x) => (int64[?] y) <int64[1] a = {0}, int64[1] b = {8}> { y = Slice (ids, a, b) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(257), "ids"))
    assert sizes_of(problem(model, sample=False))["y"] == 64


def test_a_shape_in_an_external_file(tmp_path):
    model = parse("g (float[4, 4] x) => (float[?, ?] y) { y = Expand (x, wanted) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([3, 4, 4]), "wanted"))
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, size_threshold=0)
    assert sizes_of(problem(tmp_path / "model.onnx", sample=False))["y"] == 192


def test_operators_are_named_by_their_modules():
    model = parse("g (float[4] x) => (float[4] d) { a = Neg (x)  b = Neg (a)  c = Neg (b)  d = Abs (c) }")
    first, second, third, _ = model.graph.node
    first.name, second.name = "/encoder/layer.0/Neg", "/encoder/layer.0/Neg_1"
    third.metadata_props.add(key="pkg.torch.onnx.name_scopes", value="['', 'head', 'head.0', 'neg_2']")
    names = [each.name for each in problem(model).operators]
    assert names == ["encoder.layer.0/Neg", "encoder.layer.0/Neg#2", "head.0/Neg", "Abs"]


def test_a_loop_stacks_as_many_results_as_it_has_rounds():
    model = parse("""g (float[8] x, bool go) => (float[2, 8] y) <int64 n = {5}> {
      y = Loop (n, go) <body = b (int64 i, bool more) => (bool still, float[8] each) {
        still = Identity (more)  each = Neg (x) }> }""")
    assert sizes_of(problem(model))["y"] == runner(model)(**ones_for(model))["y"] == 160


GROWING = """g (float[2] x) => (float[?] y) <int64 n = {5}> {
  y = Loop (n, "", x) <body = b (int64 i, bool more, float[?] state) => (bool still, float[?] next) {
    still = Identity (more)  next = Concat <axis = 0> (state, x) }> }"""


def test_a_state_that_grows_takes_a_given_shape():
    model = parse(GROWING)
    assert sizes_of(problem(model, shapes={"state": [10]}))["y"] == runner(model)(**ones_for(model))["y"] == 48


def test_a_scan_stacks_along_its_axes():
    model = parse("""g (float[3] first, float[3, 7] x) => (float[?] last, float[?, ?] y) <int64[1] axes = {0}> {
      last, y = Scan (first, x) <num_scan_inputs = 1, scan_input_axes = [-1], scan_output_axes = [1],
        body = b (float[?] state, float[?] column) => (float[?] next, float[?] both) {
          next = Add (state, column)  both = Concat <axis = 0> (next, column) }>
      row = ReduceMax <keepdims = 0> (y, axes) }""")
    real = runner(model)(**ones_for(model))
    assert real == {"last": 12, "y": 168, "row": 28}
    assert real.items() <= sizes_of(problem(model)).items()


def test_inference_goes_on_after_a_custom_operator():
    graph = "g (float[4] x) => (float[{}] z) <float[4] y> {{ y = mine.Op (x)  z = Concat <axis = 0> (y, y) }}"
    assert [sizes_of(problem(parse(graph.format(length))))["z"] for length in ("n", 9)] == [32, 36]
    with pytest.raises(ModelError, match="'z' is declared with 16 bytes, but its Concat makes 32"):
        problem(parse(graph.format(4)))


@pytest.mark.parametrize(
    ("batch", "mask", "fault"), [(2, "1, 8", "nonpad_kv_seqlen disagrees"), (1, "8, 8", "mask is larger")]
)
def test_attention_whose_operands_disagree(batch, mask, fault):
    graph = f"""g (float[1, 3, 1, 8] q, float[1, 3, 8, 8] k, float[{mask}] mask, int64[{batch}] counts)
      => (float[1, 3, 1, 8] y) {{
      y = Attention <is_causal = 1, left_window_size = 2> (q, k, k, mask, "", "", counts) }}"""
    model = parse(graph, 25)
    assert runner(model)(**ones_for(model))["y"] > 3 * 8 * 4
    with pytest.raises(ModelError, match=fault):
        problem(model)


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
        ("g (float[2] x) => (float[2] z) <float[2] y> { z = Neg (y)  y = Neg (z) }", {}, "'z' depends on itself"),
        ("g (float[2] x) => (float[2] z) { z = Neg (y) }", {}, "'y' is used, but no node makes it"),
        ("g (float[2] x) => (float[2] y) { y = Neg (x)  y = Abs (x) }", {}, "more than one tensor is named 'y'"),
        (LOOP.replace("float[8] y", "float[2] y"), {}, "'y' is declared with 8 bytes, but its loop carries 32"),
        (TILED, {}, "--shape y=.*--constant-defaults"),
        (TILED.replace("int64[1] times)", "int64[m] times)"), {"dims": {"m": 0}}, "but its default is INT64, 1"),
        ("g (float[3, 2] x, int64[1] a) => (float[2, 1] y) { y = ReduceMax (x, a) }", {}, "no ReduceMax makes of"),
        ("g (float[3, 2] x, int64[1] s) => (float[5] y) { y = Reshape (x, s) }", {}, "no Reshape makes of FLOAT, 3x2"),
        (GROWING, {"shapes": {"state": [1]}}, "state' starts as FLOAT, 2"),
        (GROWING, {}, r"state' \(it grows as its loop goes round"),
        (ARITHMETIC.replace("Div (length, two)", "Div (two, length)"), {"shapes": {"x": [2, 6]}}, "--exact-shape"),
        (ARITHMETIC.replace("Reshape", "Reshape <allowzero = 2>"), {"dims": {"n": 4}}, "neither 0 nor 1"),
        (CHAIN, {"dims": {"n": 2**60}}, "add up to 2\\^61 bytes"),
    ],
)
def test_errors_name_the_cause(graph, keywords, message):
    with pytest.raises(ModelError, match=message):
        problem(parse(graph), sample=False, **keywords)


def test_command(command, tmp_path):
    path, dumped = tmp_path / "model.onnx", tmp_path / "problem.json"
    onnx.save(parse(CHAIN), path)
    figures = json.loads(command("onnx", path, "--dim", "n=2", "--json", "--dump", dumped).stdout)
    assert (figures["status"], figures["peak"], list(figures["offsets"])) == ("optimal", 256, ["x", "y", "z"])
    assert snugfit.solve(snugfit.load(dumped)).peak == 256

    onnx.save(parse(TILED.replace("[4]", "[?]")), tiled := tmp_path / "tiled.onnx")
    assert "2 tensors in 80 bytes" in command("onnx", tiled, "--exact-shape", "x=4", "--constant-defaults").stdout

    done = command("onnx", path)
    assert (done.returncode, "unbound: n" in done.stderr) == (2, True)
    path.write_bytes(path.read_bytes()[:50])
    done = command("onnx", path)
    assert (done.returncode, "not a whole ONNX model" in done.stderr) == (2, True)
    path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ModelError, match="git lfs pull"):
        problem(path)


def test_minilm_has_the_sizes_that_onnx_runtime_computes():
    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    tensors = problem(model, dims={"batch_size": 2, "sequence_length": 19})
    ids = np.random.default_rng(0).integers(1000, 2000, (2, 19))
    values = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    computed = [name for name in tensors.names if name not in values]
    del model.graph.output[:]
    model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, computed))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    values |= zip(computed, session.run(computed, values), strict=True)
    assert [values[name].nbytes for name in tensors.names] == list(tensors.size)

    largest = problem(model, shapes=dict.fromkeys((each.name for each in model.graph.input), ids.shape))
    assert list(largest.size) == list(tensors.size)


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
        opened = open_model(file.name, sample=False, in_place=True)
    tensors = opened.problem
    assert snugfit.solve(tensors, work_limit=1000).has_plan
    assert len(set(tensors.names)) == len(tensors.names)
    try:
        model = MESSAGE.FromString(data)
    except DecodeError:  # the damage is in a part that no plan depends on
        return False
    sizes = sizes_of(tensors)
    needed = bytes_in_runtime(model, [name for node in model.graph.node for name in node.output if name in sizes])
    assert {name: size for name, size in needed.items() if size > sizes[name]} == {}
    return bool(needed)


@pytest.mark.parametrize(("name", "status"), [("in.onnx", 2), ("w", 2), ("c", 2), ("link", 2), ("out.json", 0)])
def test_command_never_overwrites_a_model_or_its_weights(name, status, command, tmp_path):
    model = parse("g (float[2] x) => (float[2] y) { c = Constant <value = float[1] {1}> () y = Sum(x, w, c) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(2, np.float32), "w"))
    model.graph.node[0].attribute[0].t.CopyFrom(onnx.numpy_helper.from_array(np.ones(2, np.float32), "c"))
    apart = {"all_tensors_to_one_file": False, "size_threshold": 0, "convert_attribute": True}
    onnx.save(model, tmp_path / "in.onnx", save_as_external_data=True, **apart)
    (tmp_path / "link").symlink_to("w")
    files = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = command("onnx", tmp_path / "in.onnx", "--dump", tmp_path / name)
    assert (done.returncode, "would overwrite the input" in done.stderr) == (status, status == 2), done.stderr
    assert {path: path.read_bytes() for path in files} == files


def test_damaged_models(damage):
    damage("onnx", 120)
