"""ONNX plans as a runtime uses them: in place, reordered, from a sample run, and as JSON or a C header."""

import json
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from onnx_arena import Arena, session_of
from onnx_programs import random_dataflow
from test_onnx import CHAIN, GROWING, ones_for, parse, sizes_of

import snugfit
from snugfit.onnx import ModelError, open_model, problem


def outcome_of(model, *, reorder=False, **keywords):
    opened = open_model(model, **keywords)
    return opened.outcome(snugfit.solve(opened.problem, reorder=reorder, work_limit=20_000))


def runs_right(model, outcome, feeds, folder):
    """Whether the model as it is written gives, in its arena, what ONNX Runtime gives for the original."""
    written = onnx.ModelProto.FromString(outcome.files[".onnx"](folder / "written.onnx"))
    got = Arena(written, outcome.figures).run(feeds)
    wanted = session_of(model.SerializeToString()).run(None, feeds)
    return all(np.allclose(a, b, rtol=1e-4, atol=1e-4) for a, b in zip(got, wanted, strict=True))


def dataflow_feeds(seed):
    x, w = np.float32(np.random.default_rng(seed).normal(size=(2, 8, 8)))
    return {"x": x, "w": w, "flag": np.array(seed % 2 == 0)}


def test_random_models_run_in_their_arenas(tmp_path):
    totals = np.zeros(3, int)
    for seed in range(30):
        model = random_dataflow(seed)
        outcomes = [outcome_of(model), outcome_of(model, in_place=True), outcome_of(model, in_place=True, reorder=True)]
        assert [runs_right(model, each, dataflow_feeds(seed), tmp_path) for each in outcomes] == [True] * 3, seed
        peaks = [each.figures["peak"] for each in outcomes]
        assert peaks == sorted(peaks, reverse=True), seed
        totals += peaks
    assert totals[0] > totals[1] > totals[2]


def test_the_arena_catches_an_operator_that_cannot_run_in_place(monkeypatch, tmp_path):
    monkeypatch.setitem(snugfit.onnx._in_place._ELEMENTWISE, ("", "Transpose"), (0,))
    models = enumerate(map(random_dataflow, range(30)))
    assert not all(runs_right(m, outcome_of(m, in_place=True), dataflow_feeds(seed), tmp_path) for seed, m in models)


TILED = """g (float[16] x) => (float y) <int64[1] r = {64}, int64[2] s = {32, 32}> {
  a = Tile (x, r)  b = Relu (a)  c = Reshape (b, s)  y = ReduceSum <keepdims = 0> (c) }"""


def test_a_view_and_a_relu_take_no_room():
    assert outcome_of(parse(TILED)).figures["peak"] == 8192
    plan = outcome_of(parse(TILED), in_place=True).figures
    assert plan["peak"] <= 4160
    assert plan["tensors"]["c"] == {
        "offset": plan["offsets"]["a"],
        "size": 4096,
        "type": "FLOAT",
        "shape": [32, 32],
        "view_of": "b",
    }
    assert snugfit.solve(open_model(parse(TILED)).remedies()["--in-place"]).peak == plan["peak"]


def test_an_operand_that_may_be_stretched_is_not_overwritten():
    model = parse("g (float[a] x, float[b] w) => (float[?] y) { y = Add (x, w) }")

    def overwritten(**keywords):
        return [row.other for row in problem(model, in_place=True, **keywords).operators[0].in_place]

    assert overwritten(dims={"a": 64, "b": 64}) == [0, 1]
    assert overwritten(dims={"a": 1, "b": 64}) == [1]
    assert overwritten(shapes={"x": [64], "w": [64]}) == []


@pytest.fixture(scope="module")
def minilm():
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


def tokens():
    ids = np.random.default_rng(0).integers(1000, 2000, (1, 128))
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}


def test_minilm_runs_in_less_than_onnx_runtime_takes(minilm, tmp_path):
    outcomes = [outcome_of(minilm, sample=tokens(), in_place=True, reorder=reorder) for reorder in (False, True)]
    assert [(each.figures["peak"], each.figures["notes"]) for each in outcomes] == [(1_966_592, []), (1_769_984, [])]
    assert runs_right(onnx.load(minilm), outcomes[1], tokens(), tmp_path)


def optimised(model, path):
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(path), 3
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    return onnx.load(path)


def test_a_fused_convolution_accumulates_in_place(tmp_path):
    model = parse("""g (float[1, 16, 8, 8] x) => (float[1, 16, 8, 8] y) {
      a = Conv <pads = [1, 1, 1, 1]> (x, u, b)  c = Conv <pads = [1, 1, 1, 1]> (x, v, b)
      d = Add (a, c)  y = Relu (d) }""")
    data = np.random.default_rng(0)
    for name, shape in {"u": (16, 16, 3, 3), "v": (16, 16, 3, 3), "b": 16}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(data.normal(size=shape)), name))
    fused = optimised(model, tmp_path / "fused.onnx")
    outcome = outcome_of(fused, in_place=True)
    assert outcome.figures["peak"] == 2 * 4096
    assert runs_right(fused, outcome, {"x": np.float32(data.normal(size=(1, 16, 8, 8)))}, tmp_path)


@pytest.mark.parametrize("operands", ["x, w, b, v", "u, w, b, v"])
def test_a_fused_convolution_does_not_accumulate_in_a_view_of_its_input(operands, tmp_path):
    model = parse(f"""g (float[1, 4, 64, 64] x, float[4, 4, 3, 3] w, float[4] b) => (float[1, 4, 64, 64] y) {{
      u = Identity (x)  v = Identity (u)  y = com.microsoft.FusedConv <pads = [1, 1, 1, 1]> ({operands}) }}""")
    outcome = outcome_of(model, in_place=True)
    assert outcome.figures["offsets"]["y"] != outcome.figures["offsets"]["x"]
    assert runs_right(model, outcome, ones_for(model), tmp_path)


def test_minilm_as_onnx_runtime_saves_it(minilm, tmp_path):
    fused = optimised(onnx.load(minilm), tmp_path / "fused.onnx")
    assert "com.microsoft" in {node.domain for node in fused.graph.node}
    outcome = outcome_of(fused, dims={"batch_size": 1, "sequence_length": 128}, in_place=True)
    assert runs_right(fused, outcome, tokens(), tmp_path)


DURATIONS = """g (float[n] lengths, float[m] more) => (float[?] y, float[?] z) <float zero = {0}, float one = {1}> {
  total = ReduceSum <keepdims = 0> (lengths)  frames = Range (zero, total, one)  y = Neg (frames)
  other = ReduceSum <keepdims = 0> (more)  z = Range (zero, other, one) }"""


def test_a_run_gives_what_inference_cannot_and_says_so(command, tmp_path):
    with pytest.warns(UserWarning, match=r"holds only for these shapes.*made-up inputs.*frames=3, z=2\."):
        assert sizes_of(problem(parse(DURATIONS), dims={"n": 3, "m": 2}))["y"] == 12

    onnx.save(parse(DURATIONS), path := tmp_path / "model.onnx")
    np.savez(sample := tmp_path / "inputs.npz", lengths=[5.0, 6.0], more=[7])
    done = command("onnx", path, "--sample", sample, "--json", "--output", tmp_path / "plan.h")
    assert json.loads(done.stdout)["sampled_shapes"] == {"frames": [11], "z": [7]}
    assert "holds only for these shapes" in done.stderr
    assert "PLAN_SAMPLED_COUNT 2\n" in (tmp_path / "plan.h").read_text()


def test_all_missing_shapes_are_named_at_once():
    with pytest.raises(ModelError, match=r"'frames' \(from Range.*'z' \(from Range.*--shape frames="):
        problem(parse(DURATIONS), dims={"n": 3, "m": 2}, sample=False)
    assert open_model(parse(DURATIONS), dims={"n": 3, "m": 2}, shapes={"frames": [9], "z": [9]}).notes == []
    with pytest.raises(ModelError, match=r"unbound: n;.*'a' \(an input.*'b' \(an input"):
        problem(parse("g (float[n] x, float[?] a, float[?, 2] b) => (float[n] y) { y = Neg (x) }"))
    with pytest.raises(ModelError, match=r"'y' \(from Op.*'z' \(from Op.*A run did not help.*mine"):
        problem(parse("g (float[2] x) => (float[?] z) { y = mine.Op (x)  z = mine.Op (y) }"))


def test_weights_behind_links_as_in_a_hubs_cache(tmp_path):
    model = parse("""g (float[1] x) => (float[?] y) <float zero = {0}, float one = {1}> {
      a = Tile (x, times)  b = Mul (a, w)  total = ReduceSum <keepdims = 0> (b)  y = Range (zero, total, one) }""")
    weights = {"times": np.array([300]), "w": np.full(300, 2, np.float32)}
    model.graph.initializer.extend(map(onnx.numpy_helper.from_array, weights.values(), weights))
    onnx.save(model, tmp_path / "blob1", save_as_external_data=True, size_threshold=0, location="model.data")
    (tmp_path / "model.data").rename(tmp_path / "blob2")
    (folder := tmp_path / "snapshot").mkdir()
    (folder / "model.onnx").symlink_to("../blob1")
    (folder / "model.data").symlink_to("../blob2")
    assert outcome_of(folder / "model.onnx").figures["sampled_shapes"] == {"y": [600]}


def test_a_node_that_inference_rejects_is_left_to_the_run(monkeypatch):
    """As in Kokoro, the runtime learns the rank of the signal only as it runs."""
    monkeypatch.setattr(snugfit.onnx._inference, "_REAL_SIGNAL", None)
    model = parse("""g (float[1, n] x) => (float[?, ?, ?, ?] y)
      <int64 step = {5}, int64 frame = {20}, int64[1] start = {0}> {
      s = Shape (x)  length = Shape (s)  all = ReduceMax (length)  dims = Slice (s, start, all)  t = Reshape (x, dims)
      y = STFT <onesided = 1> (t, step, "", frame) }""")
    with pytest.raises(ModelError, match="inference failed at 'y'"):
        problem(model, dims={"n": 50}, sample=False)
    assert outcome_of(model, dims={"n": 50}).figures["sampled_shapes"] == {"y": [1, 7, 11, 2]}


def test_a_run_shows_every_round_of_a_loop():
    plan = outcome_of(parse(GROWING)).figures
    assert plan["sampled_shapes"] == {"Loop0.body/state": [10]}
    assert (plan["tensors"]["y"]["size"], plan["tensors"]["y"]["varies"]) == (48, True)


def test_an_arm_that_the_run_does_not_take_is_not_guessed():
    model = parse("""g (bool c, int64[1] n) => (float[?] y) {
      y = If (c) <then_branch = t () => (float[?] a) { a = ConstantOfShape (n) },
                  else_branch = e () => (float[?] b) { b = ConstantOfShape (n) }> }""")
    with pytest.raises(ModelError, match=r"fixed: 'If0.else_branch/b' .*--sample"):
        problem(model)
    assert outcome_of(model, shapes={"If0.else_branch/b": [50]}).figures["tensors"]["y"]["size"] == 200


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ({"length": [1.0]}, "the sample has 'length', but the model's inputs are: lengths, more"),
        ({"lengths": [[1.0]], "more": [1.0]}, r"'lengths' is FLOAT, 1, so it cannot be \[1, 1\]"),
        ({"lengths": ["a"], "more": [1.0]}, "'lengths' holds <U1, but the model takes float32"),
        (__file__, "is not an .npz file"),
    ],
)
def test_bad_samples(sample, message):
    with pytest.raises(ModelError, match=message):
        problem(parse(DURATIONS), sample=sample)


# In the file's order both wide tensors are live together.
WIDE = """g (float[16] x) => (float[1] y) <int64[1] r = {64}> {
  a = Tile (x, r)  b = Mul (x, w)  c = Tile (b, r)  d = ReduceSum (a)  e = ReduceSum (c)  y = Sub (d, e) }"""


def test_a_reordered_model_keeps_its_weights(command, tmp_path):
    model = parse(WIDE)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(16, dtype=np.float32), "w"))
    onnx.save(model, path := tmp_path / "in.onnx", save_as_external_data=True, size_threshold=0, location="weights")
    (folder := tmp_path / "elsewhere").mkdir()
    feeds = {"x": np.ones(16, np.float32)}
    for written in (tmp_path / "out.onnx", folder / "out.onnx"):
        peak = json.loads(command("onnx", path, "--reorder", "--json", "--output", written).stdout)["peak"]
        assert snugfit.solve(problem(written)).peak == peak < 8192 < snugfit.solve(problem(path)).peak
        assert session_of(written).run(None, feeds) == session_of(path).run(None, feeds) != [0]

    (folder / "weights").write_text("of another model")
    done = command("onnx", path, "--reorder", "--output", folder / "second.onnx")
    assert (done.returncode, "would replace" in done.stderr) == (2, True)
    assert (folder / "weights").read_text() == "of another model"


HOSTILE = ['"; int x = system("id"); //', "*/ ??/", "back\\", "line\nbreak\r", "%s{0}", "é☃\t1", "#endif"]
PRINT_PLAN = r"""
#include "3 my-plan.h"
#include "3 my-plan.h"
#include <stdio.h>
int main(void) {
  printf("%d %d", MODEL_3_MY_PLAN_ARENA_SIZE, (int)model_3_my_plan_node_order[MODEL_3_MY_PLAN_NODE_COUNT - 1]);
  for (int at = 0; at < MODEL_3_MY_PLAN_TENSOR_COUNT; ++at) {
    const struct model_3_my_plan_tensor* t = &model_3_my_plan_tensors[at];
    printf("|%s %d %d %d %d", t->name, (int)t->offset, (int)t->size, (int)t->type, (int)t->shape[t->rank - 1]);
  }
  return 0;
}"""


@pytest.mark.parametrize("compiler", ["gcc -std=c99", "g++ -std=c++11"])
def test_names_stay_text_in_a_header(compiler, tmp_path):
    model = parse(CHAIN)
    model.graph.node.extend(onnx.helper.make_node("Neg", ["z"], [name]) for name in HOSTILE)
    outcome = outcome_of(model, dims={"n": 2})
    header = tmp_path / "3 my-plan.h"
    header.write_bytes(outcome.files[".h"](header))
    (tmp_path / "main.c").write_text(PRINT_PLAN)
    subprocess.run([*compiler.split(), "-Wall", "-Wextra", "-pedantic", "-Werror", "main.c"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, check=True).stdout.decode().split("|")
    plan = outcome.figures
    rows = [f"{name} {plan['offsets'][name]} 128 1 16" for name in ["x", "y", "z", *HOSTILE]]
    assert printed == [f"{plan['peak']} {len(rows) - 1}", *rows]
