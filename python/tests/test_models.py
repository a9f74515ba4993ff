"""Models through the one command and `load`, on files written here. None of it needs PyTorch or XLA."""

import gzip
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

import snugfit

COMMAND = Path(sys.executable).with_name("snugfit")
XLA_DUMP = Path(__file__).with_name("xla_dump")
KIB = 1024


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*words, **environment):
        line = [COMMAND, *map(str, words)]
        return subprocess.run(line, capture_output=True, text=True, check=False, env=os.environ | environment)

    return command


def write_pt2(path, sizes, nodes, outputs, ranges=None):
    """Every tensor is a row of floats. A node is a kind, its operands and its result. `x` is the input."""

    def size(value):
        return {"as_int": value} if isinstance(value, int) else {"as_expr": {"expr_str": value, "hint": None}}

    def tensor(name):
        return {"as_tensor": {"name": name}}

    common = {"dtype": 7, "device": {"type": "cpu"}, "strides": [size(1)], "storage_offset": size(0), "layout": 7}
    graph = {
        "inputs": [tensor("x")],
        "outputs": [*map(tensor, outputs)],
        "tensor_values": {name: {"sizes": [size(length)], **common} for name, length in sizes.items()},
        "nodes": [
            {
                "target": f"torch.ops.aten.{kind}.default",
                "inputs": [{"name": f"arg{at}", "arg": tensor(name), "kind": 1} for at, name in enumerate(operands)],
                "outputs": [tensor(result)],
                "metadata": {"nn_module_stack": f"L__self__,,Net;key,block.{result},Block"},
            }
            for kind, operands, result in nodes
        ],
    }
    document = {"graph_module": {"graph": graph, "signature": {"input_specs": []}}, "range_constraints": ranges or {}}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("net/models/model.json", json.dumps(document))
        archive.writestr("net/data/sample_inputs/model.pt", pickle.dumps(MakesFolder(path.with_name("ran"))))
    return path


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.fixture
def model(tmp_path):
    """Two branches that widen, apply a function, and narrow: 12 KiB as given, 8 with either flag, and 4 with both."""
    sizes = dict.fromkeys("xefg", 16) | dict.fromkeys("abcd", KIB)
    steps = ["repeat x a", "repeat x b", "relu a c", "relu b d", "sum c e", "sum d f", "mm ef g"]
    return write_pt2(tmp_path / "net.pt2", sizes, [each.split() for each in steps], "g")


def test_a_model_is_solved_and_its_plan_checked(run, model):
    done = run("solve", "--alignment", 64, "--threads", 1, model, "-o", "plan.json", "--json")
    figures = json.loads(done.stdout)
    assert (done.returncode, figures["status"], figures["peak"], figures["buffers"]) == (0, "optimal", 12 * KIB, 8)
    placements = json.loads(Path("plan.json").read_text())["placements"]
    assert figures["offsets"] == {each["id"]: each["offset"] for each in placements}
    assert figures["order"][2] == "block.c/relu"
    assert run("check", model, "plan.json").returncode == 0
    assert run("check", model, "plan.json", "-c", "11KiB").returncode == 1
    assert not Path("ran").exists()


def test_the_other_commands(run, model):
    assert run("convert", model, "--in-place", "-o", "net.json", "-c", "9k").returncode == 0
    converted = snugfit.load("net.json")
    assert converted.options["capacity"] == 9 * KIB
    assert snugfit.solve(converted).peak == snugfit.solve(snugfit.load(model, in_place=True)).peak < 9 * KIB
    assert run("report", model, "-o", "page.html").returncode == 0
    assert "net.pt2" in Path("page.html").read_text()
    assert "load 12 KiB" in run("simulate", model).stdout
    assert all(flag in run("solve", model, "--help").stdout for flag in ("--capacity", "--in-place"))


@pytest.mark.parametrize(
    ("capacity", "flags"), [("9KiB", ["--in-place", "--reorder"]), ("5KiB", ["--in-place --reorder"]), ("4000", [])]
)
def test_the_flags_that_would_make_it_fit(run, model, capacity, flags):
    done = run("solve", model, "-c", capacity, "--json", "-o", "plan.json")
    assert (done.returncode, list(json.loads(done.stdout)["fits_with"]), Path("plan.json").exists()) == (
        1,
        flags,
        False,
    )
    for each in flags:
        assert run("solve", model, "-c", capacity, *each.split()).returncode == 0
    if flags:
        assert f"fits     with {flags[0]}, in " in run("solve", model, "-c", capacity).stdout
        assert f"fits with {flags[0]}, in " in run("report", model, "-c", capacity, "-o", "page.html").stderr


def test_load_takes_reorder_and_refuses_a_keyword_for_csv(model):
    assert snugfit.solve(snugfit.load(model, reorder=True)).peak < 9 * KIB
    with pytest.raises(TypeError, match="'upper'"):
        snugfit.load(model, upper="inclusive")


def test_the_reordered_model_is_written(run, model):
    done = run("solve", model, "--reorder", "-o", "planned.pt2", "-o", "-")
    assert json.loads(done.stdout)["order"][1] in ("block.c/relu", "block.d/relu")
    assert "optimal" in done.stderr
    assert snugfit.solve(snugfit.load("planned.pt2")).peak < 9 * KIB


@pytest.mark.parametrize(
    "words",
    [("solve", "-o", "net.pt2"), ("solve", "-o", "link"), ("solve", "--summary", "link"), ("convert", "--output=link")],
)
def test_the_input_is_never_overwritten(run, model, words):
    Path("link").symlink_to(model)
    before = model.read_bytes()
    done = run(*words, model)
    assert (done.returncode, "would overwrite the input" in done.stderr, model.read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--nonsense"], "--nonsense"),
        (["-c", "much"], "--capacity: 'much'"),
        (["--alignment", "0"], "--alignment: expected a positive"),
        (["--dim", "x"], "--dim: expected"),
        (["--dim", "n=1"], "there is no dimension n"),
        (["-o", "net.onnx"], "must end in .json or .pt2"),
        (["-o", "nowhere/plan.json"], "nowhere/plan.json: cannot write"),
        (["--hints", "other.pt2"], "other.pt2 is a second model"),
    ],
)
def test_bad_usage(run, model, words, message):
    done = run("solve", model, *words)
    assert (done.returncode, done.stdout, message in done.stderr, "Traceback" in done.stderr) == (2, "", True, False)


def test_outputs_are_written_as_for_a_problem(run, model):
    for name in ("planned.pt2", "plan.json"):
        Path(name).touch(0o600)
    assert run("solve", model, "-o", "planned.pt2", "-o", "plan.json").returncode == 0
    assert {Path(name).stat().st_mode & 0o777 for name in ("planned.pt2", "plan.json")} == {0o600}
    assert run("solve", model, "--hints", "plan.json", "-o", "plan.json").returncode == 0
    assert "would overwrite" in run("solve", model, "--hints", "plan.json", "--summary", "plan.json").stderr
    assert run("solve", model, "-o", "/dev/stdout").stdout == Path("plan.json").read_text()
    assert "only solve" in run("report", model, "--json", "--summary", "summary.json").stderr


def test_a_name_like_a_flag(run, model):
    model.rename("-net.pt2")
    assert run("solve", "-o", "plan.json", "--", "-net.pt2").returncode == 0
    assert run("check", "--", "-net.pt2", "plan.json").returncode == 0


def test_every_command_takes_reorder(run, model):
    assert run("solve", model, "--reorder", "-o", "plan.json").returncode == 0
    assert run("check", model, "plan.json", "--reorder", "-c", "9KiB").returncode == 0
    assert run("convert", model, "--reorder", "-o", "net.json").returncode == 0
    assert run("solve", "net.json", "-c", "9KiB").returncode == 0
    assert "needs a graph" in run("convert", XLA_DUMP, "--reorder", "-o", "heap.json").stderr


def test_the_current_directory_shadows_no_module(run, model):
    for name in ("json", "snugfit", "argparse"):
        Path(f"{name}.py").write_text("raise SystemExit(42)")
    assert run("solve", model).returncode == 0


def test_what_is_missing_comes_with_its_install_line(run, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    done = run("solve", "net.onnx", SNUGFIT_PYTHON=str(tmp_path / "bare/bin/python"), PYTHONPATH="")
    assert (done.returncode, "-m pip install '.[onnx]'" in done.stderr) == (2, True)

    Path("onnx.py").write_text("raise ModuleNotFoundError(name='onnx')")
    done = run("solve", "net.onnx", PYTHONPATH=os.pathsep.join([str(tmp_path), *filter(None, sys.path)]))
    assert (done.returncode, "pip install 'snugfit[onnx]'" in done.stderr) == (2, True)
    done = subprocess.run([sys.executable, "-m", "snugfit.onnx", "net.onnx"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (2, b"snugfit.onnx needs onnx: pip install 'snugfit[onnx]'\n")


def test_views_and_mutations(tmp_path):
    steps = ["sin x a", "view a v", "cos a b", "relu_ v w", "cos a c"]
    problem = snugfit.load(write_pt2(tmp_path / "m.pt2", dict.fromkeys("xavbwc", 4), [*map(str.split, steps)], "bc"))
    assert problem.names == list("xabc")
    assert [(each.reads, each.after) for each in problem.operators] == [([0], []), ([1], []), ([1], [1]), ([1], [2])]


def test_sizes_are_worked_out_and_never_run(tmp_path):
    def load(expression, **keywords):
        ranges = {"u0": {"min_val": 2, "max_val": 10}, "u1": {"min_val": 0, "max_val": None}}
        path = write_pt2(tmp_path / "m.pt2", {"x": 1, "y": expression}, [("nonzero", "x", "y")], "y", ranges)
        return snugfit.load(path, **keywords).size[1] // 4

    assert load("FloorDiv(Mul(Integer(3), Symbol('u0', integer=True)), Integer(4))") == 7
    assert load("Add(Integer(20), Mul(Integer(-1), Symbol('u0', integer=True)))") == 18
    assert load("Symbol('u1', integer=True)", dims={"u1": 5}) == 5
    with pytest.raises(snugfit.ModelError, match="--dim u1=N"):
        load("Symbol('u1', integer=True)")
    with pytest.raises(snugfit.ModelError, match="not known here"):
        load(f"__import__('os').mkdir({str(tmp_path / 'ran')!r})")
    assert not (tmp_path / "ran").exists()


def profile(*events):
    """An event is a time, an address, bytes and a device."""
    memory = [
        {
            "name": "[memory]",
            "ts": time,
            "tid": 1,
            "args": {"Addr": at, "Bytes": size, "Device Type": kind, "Device Id": 0},
        }
        for time, at, size, kind in events
    ]
    calls = [
        {"name": f"aten::{name}", "ph": "X", "ts": time, "dur": 4, "tid": 1}
        for name, time in (("linear", 1), ("mm", 2))
    ]
    return b"\n" + json.dumps({"schemaVersion": 1, "traceEvents": calls + memory}, indent=1).encode()


TRACE = profile((9, 7, 512, 1), (3, 7, 1024, 1), (6, 7, -1024, 1), (7, 8, -2048, 1), (4, 7, 9000, 0))


@pytest.mark.parametrize(
    ("name", "data"), [("t.json", TRACE), ("t.json.gz", gzip.compress(TRACE)), ("marked", b"\xef\xbb\xbf" + TRACE)]
)
def test_a_profiler_trace(run, name, data):
    Path(name).write_bytes(data)
    with pytest.warns(UserWarning, match="memory of cuda:0; --memory chooses cpu"):
        problem = snugfit.load(name)
    rows = [*zip(problem.names, problem.lower, problem.upper, problem.size, strict=True)]
    assert rows == [("linear#0", 1, 2, 1024), ("earlier#1", 0, 3, 2048), ("tensor#2", 4, 5, 512)]
    assert json.loads(run("solve", name, "--json", "--memory", "cpu").stdout)["peak"] == 9000
    assert "This is the memory of cuda:0" in run("report", name, "-o", "-").stdout


def catches_interrupts(process):
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("SigCgt:")[2].split()[0], 16) >> (signal.SIGTERM - 1) & 1


def test_ctrl_c_gives_the_best_plan_so_far(tmp_path):
    subprocess.run([COMMAND, "generate", "planted", "-n", "2000", "-o", tmp_path / "jigsaw.csv"], check=True)
    problem = snugfit.load(tmp_path / "jigsaw.csv")
    rows = [*enumerate(zip(problem.lower.tolist(), problem.upper.tolist(), problem.size.tolist(), strict=True))]
    events = [each for at, (lower, upper, size) in rows for each in ((lower, at, size, 0), (upper - 0.5, at, -size, 0))]
    (tmp_path / "t.json").write_bytes(profile(*events))
    line = [COMMAND, "solve", "t.json", "--alignment=1", "--time-limit=1h", "--json", "-o", "plan.json"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while process.poll() is None:
            if catches_interrupts(process.pid) and any(map(catches_interrupts, children.read_text().split())):
                break
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        figures = json.loads(process.communicate()[0])
    assert (process.returncode, figures["stop"], (tmp_path / "plan.json").exists()) == (0, "cancelled", True)


def test_a_terminated_command_leaves_no_files(tmp_path):
    os.mkfifo(path := tmp_path / "slow.pickle")
    with subprocess.Popen([COMMAND, "solve", path], env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        with path.open("wb"):  # once it is being read
            process.terminate()
        assert (process.wait(), [*tmp_path.iterdir()]) == (-signal.SIGTERM, [path])


def snapshot():
    frames = [{"filename": "site-packages/torch/nn/linear.py", "line": 1}, {"filename": "/src/train.py", "line": 7}]
    actions = [
        ("segment_alloc", 8192, 4096),
        ("alloc", 8192, 1000),
        ("free_requested", 8192, 1000),
        ("alloc", 9216, 512),
        ("free_completed", 8192, 1000),
        ("free_completed", 9216, 512),
        ("segment_free", 8192, 4096),
        ("alloc", 1024, 100),
    ]
    trace = [
        {"action": action, "addr": at, "size": size, "stream": 0, "frames": frames} for action, at, size in actions
    ]
    states = [("active_allocated", 1024, 1024), ("active_allocated", 512, 100), ("inactive", 512, 0)]
    blocks = [{"state": state, "size": size, "requested_size": asked} for state, size, asked in states]
    return {
        "segments": [{"device": 1, "address": 0, "total_size": 2048, "blocks": blocks}],
        "device_traces": [[], trace],
    }


@pytest.mark.parametrize("name", ["memory.pickle", "unnamed"])
def test_a_memory_snapshot(run, name):
    Path(name).write_bytes(pickle.dumps(snapshot()))
    figures = json.loads(run("solve", name, "--json").stdout)
    assert (figures["memory"], figures["load"], figures["reserved"]) == ("cuda:1", 1024 + 1000 + 512, 6144)
    assert list(figures["offsets"]) == ["train.py:7#0", "train.py:7#1", "train.py:7#2", "earlier#3"]


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_nothing_in_a_snapshot_is_run(run, tmp_path, protocol):
    Path("memory.pickle").write_bytes(pickle.dumps(snapshot() | {"extra": MakesFolder(tmp_path / "ran")}, protocol))
    done = run("solve", "memory.pickle")
    assert (done.returncode, "asks to run posix.mkdir" in done.stderr, Path("ran").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.json", profile(), "profile_memory=True"),
        ("t.json", TRACE[:-20], "not a whole profiler trace"),
        ("t.json", TRACE.replace(b"Addr", b"At"), "malformed: KeyError"),
        ("t.json.gz", gzip.compress(TRACE)[:-20], "malformed"),
        ("p.json.gz", gzip.compress(b'{"snugfit": 1}'), "decompress it"),
        ("s.pickle", pickle.dumps({"segments": []}), "_record_memory_history"),
        ("s.pickle", pickle.dumps([1]), "no segments"),
        ("s.pickle", pickle.dumps(snapshot())[:-9], "neither a whole memory snapshot"),
        ("m.pt2", b"", "not a zip file"),
        ("m.pt2", b"PK\x05\x06" + bytes(18), "torch.export.save"),
        ("m.txt", b"HloModule jit_step", "buffer-assignment.txt"),
        ("buffer-assignment.txt", b"BufferAssignment:\n", "live-range.txt must lie beside"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_errors_name_the_cause(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(snugfit.ModelError, match=message):
        snugfit.load(tmp_path / name)


def test_a_problem_is_not_taken_for_a_model(run):
    Path("p.json").write_text('{"snugfit": 1, "buffers": [{"id": "traceEvents", "live": [0, 1], "size": 8}]}')
    assert run("solve", "p.json", "-o", "plan.onnx", SNUGFIT_PYTHON="/nonexistent").returncode == 0


@pytest.mark.parametrize("name", [".", "buffer-assignment.txt", "live-range.txt"])
def test_xla_text(run, name):
    figures = json.loads(run("solve", XLA_DUMP / name, "--json").stdout)
    assert (figures["xla_peak"], figures["xla_arena"], figures["status"]) == (23_620, 24_128, "optimal")
    assert figures["peak"] <= figures["xla_peak"]
    offsets = figures["heaps"][0]["offsets"]
    assert offsets["wrapped_cosine"] == offsets["copy.24"] == offsets["cond.11{0}"]  # the arms of a condition
    assert offsets["copy.39"] == offsets["wrapped_add.1"] == offsets["while.4{0}"]  # a loop's counter


def test_an_xla_folder_gives_its_largest_heap(run):
    assignment, ranges = ((XLA_DUMP / name).read_text() for name in ("buffer-assignment.txt", "live-range.txt"))
    Path("dump").mkdir()
    Path("dump/a-buffer-assignment.txt").write_text(assignment.partition("allocation 18")[0])
    shutil.copy(XLA_DUMP / "live-range.txt", "dump/a-live-range.txt")
    Path("dump/b-buffer-assignment.txt").write_text(assignment + ranges, newline="\r\n")
    done = run("solve", "dump")
    assert "of 2 modules, b-buffer-assignment.txt has the largest heap" in done.stderr
    assert "23,620 bytes" in done.stdout
    assert "would overwrite" in run("convert", "dump", "--to", "json", "-o", "dump/a-live-range.txt").stderr
