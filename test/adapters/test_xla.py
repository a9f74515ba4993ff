"""Heap traces written here, and one that jax dumps."""

import json
import os
import re
import subprocess
import sys

import pytest

import snugfit
from snugfit.xla import ModelError, open_model, plan, read_heaps
from snugfit.xla._proto import ALLOC, FREE, SHARE_WITH, Hlo


def dump(places, events, size=None):
    """`places` maps a buffer to its offset and size, and an event is a kind, a buffer and perhaps its canonical one."""
    assigned = [{"logical_buffer_id": buffer, "offset": at, "size": length} for buffer, (at, length) in places.items()]
    allocation = {"index": 7, "size": size or max(map(sum, places.values())), "assigned": assigned}
    trace = {
        "events": [dict(zip(("kind", "buffer_id", "share_with_canonical_id"), each, strict=False)) for each in events]
    }
    return Hlo(
        buffer_assignment={"buffer_allocations": [allocation], "heap_simulator_traces": [trace]}
    ).SerializeToString()


@pytest.mark.parametrize(("middle", "peak"), [([(FREE, 1), (ALLOC, 2)], 64), ([(ALLOC, 2), (FREE, 1)], 128)])
def test_bytes_are_reused_from_the_free_and_no_sooner(middle, peak):
    (planned,) = plan(dump({1: (0, 64), 2: (64, 64)}, [(ALLOC, 1), *middle, (FREE, 2)]))
    assert (planned.heap.xla_peak, planned.peak, planned.lower_bound) == (128, peak, peak)


def test_a_late_tie_keeps_the_offset_and_lends_the_bytes_meanwhile():
    events = [(ALLOC, 1), (FREE, 1), (ALLOC, 2), (FREE, 2), (ALLOC, 3), (SHARE_WITH, 4, 1), (FREE, 3), (FREE, 4)]
    (planned,) = plan(dump({1: (0, 64), 2: (64, 192), 3: (64, 128), 4: (0, 64)}, events))
    assert planned.heap.problem.aliases == [snugfit.Alias(3, 0)]
    assert (planned.peak, planned.offsets[0]) == (192, planned.offsets[3])


def test_a_worse_plan_gives_way_to_xla(spoil_plans):
    spoil_plans(snugfit.xla)
    (planned,) = plan(dump({1: (0, 1024), 2: (0, 1024)}, [(ALLOC, 1), (FREE, 1), (ALLOC, 2)]))
    assert (planned.offsets, planned.peak, planned.saved) == ([0, 0], 1024, 0)


@pytest.mark.parametrize("name", ["in.pb", "link"])
def test_command_never_overwrites_its_input(name, command, tmp_path):
    source, data = tmp_path / "in.pb", dump({1: (0, 64)}, [(ALLOC, 1)])
    source.write_bytes(data)
    (tmp_path / "link").symlink_to(source)
    done = command("xla", source, "--dump", tmp_path / name)
    assert (done.returncode, "would overwrite the input" in done.stderr, source.read_bytes()) == (2, True, data)


def test_a_large_alignment_is_kept():
    (planned,) = plan(dump({1: (0, 8), 2: (4096, 8), 3: (8192, 8)}, [(ALLOC, 1), (ALLOC, 2), (FREE, 1), (ALLOC, 3)]))
    assert (planned.heap.alignment, planned.peak, sorted(set(planned.offsets))) == (4096, 4104, [0, 4096])


def test_buffers_outside_the_trace_count_in_both_arenas(command, tmp_path):
    path = tmp_path / "a.hlo.pb"
    path.write_bytes(dump({9: (0, 16), 1: (128, 100), 2: (256, 60)}, [(ALLOC, 1), (FREE, 1), (ALLOC, 2)], size=400))
    figures = json.loads(command("xla", path, "--json").stdout)
    (heap,) = figures["heaps"]
    assert (heap["start"], heap["alignment"], heap["xla_peak"], heap["peak"]) == (128, 128, 188, 100)
    assert (figures["xla_arena"], figures["arena"]) == (400, 400)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"HloModule jit_step, entry_computation_layout={()->f32[]}", "not a whole binary HloProto"),
        (b"", "no buffer assignment"),
        (dump({1: (0, 8)}, [(FREE, 1)]), "event 0"),
        (dump({1: (0, 8)}, [(ALLOC, 1), (ALLOC, 2)]), "event 1"),
        (dump({1: (0, 8)}, [(SHARE_WITH, 1, 5)]), "tied to buffer 5"),
        (dump({1: (0, 8), 2: (4, 8)}, [(ALLOC, 1), (ALLOC, 2)]), "contradict the lifetimes"),
        (dump({1: (0, 8), 2: (4, 8)}, [(ALLOC, 1)]), "no lifetime"),
        (dump({1: (4, 8), 2: (0, 8)}, [(ALLOC, 1)]), "buffer 2 lies in a heap"),
        (dump({1: (0, 8)}, [(ALLOC, 1)], size=4), "outside allocation 7"),
        (dump({1: (0, -8)}, [(ALLOC, 1)]), "size -8 is negative"),
        (2 * dump({1: (0, 8)}, [(ALLOC, 1)]), "assigned twice"),
    ],
)
def test_errors_name_the_cause(data, message):
    with pytest.raises(ModelError, match=message):
        read_heaps(data)


TRAINING_STEP = """
import jax, jax.numpy as jnp
def layer(x, w):
    x = x + jax.nn.softmax((x @ w[0]) @ (x @ w[1]).T) @ (x @ w[2])
    return x + jax.nn.gelu(x @ w[3]) @ w[4], None
def loss(weights, x):
    for w in weights[:3]:
        x, _ = layer(x, w)
    return (jax.lax.scan(layer, x, weights[3:])[0] ** 2).mean()
def step(weights, x):
    return weights - 0.1 * jax.grad(loss)(weights, x)
shapes = [jax.ShapeDtypeStruct(shape, jnp.float32) for shape in [(6, 5, 64, 64), (100, 64)]]
print(jax.jit(step).lower(*shapes).compile().memory_analysis().temp_size_in_bytes)
def choices(weights, x):
    def turn(at, x):
        arms = [lambda x: jnp.sin(x @ weights[0, 0]), lambda x: jnp.cos(x @ weights[1, 1] @ weights[2, 2]), jnp.tanh]
        return jax.lax.switch(at % 3, arms, x) @ weights[3, 3]
    both = [lambda x: (x @ weights[4, 0], x.T @ x), lambda x: (jnp.exp(x), weights[5, 0] @ weights[5, 1])]
    y, w = jax.lax.cond(x.sum() > 0, *both, jax.lax.fori_loop(0, 5, turn, x))
    return (y @ w).sum()
jax.jit(jax.grad(choices)).lower(*shapes).compile()
"""


@pytest.fixture(scope="module")
def jax_dump(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dump")
    dumping = f"--xla_dump_to={folder} --xla_dump_hlo_as_proto --xla_dump_hlo_as_text"
    flags = {"XLA_FLAGS": dumping, "JAX_PLATFORMS": "cpu"}
    return folder, int(subprocess.check_output([sys.executable, "-c", TRAINING_STEP], env=os.environ | flags))


@pytest.mark.parametrize("module", ["step", "choices"])
def test_the_text_gives_the_same_heap_as_the_proto(jax_dump, module):
    (proto,), (text,) = (jax_dump[0].glob(f"*{module}*after_optimizations{end}") for end in (".hlo.pb", ".txt"))
    (exact,), (guessed,) = open_model(proto).heaps, open_model(text).heaps
    assert (guessed.start, guessed.xla_peak) == (exact.start, exact.xla_peak)
    values = re.findall(r"value: <(\d+) (\S+)", text.with_name(f"{text.stem}-buffer-assignment.txt").read_text())
    positions = {name: at for at, name in enumerate(guessed.problem.names)}
    same = [positions[dict(values)[each].removesuffix("{}")] for each in exact.problem.names]
    assert snugfit.check(exact.problem, snugfit.solve(guessed.problem, work_limit=100_000).offsets[same])
    bases = {each.buffer: each.base for each in guessed.problem.aliases}
    for tie in exact.problem.aliases:
        assert bases.get(same[tie.buffer], same[tie.buffer]) == bases.get(same[tie.base], same[tie.base])
    assert len(bases) <= 1.05 * len(exact.problem.aliases)


def test_a_dump_from_jax(command, jax_dump, tmp_path):
    folder, temporary_bytes = jax_dump
    (path,) = folder.glob("*step*after_optimizations.hlo.pb")

    (planned,) = plan(path.read_bytes(), work_limit=500_000)
    assert planned.heap.allocation_size == temporary_bytes
    assert len(planned.heap.problem.aliases) > 10
    assert snugfit.check(planned.heap.problem, planned.offsets).peak == planned.peak <= planned.heap.xla_peak

    summary = command("xla", path, "--work-limit", 500_000, "--dump", tmp_path / "heap.json").stdout
    assert (
        re.search("arena: (.*)", summary)[1]
        == f"XLA {temporary_bytes:,} bytes, Snugfit {temporary_bytes - planned.saved:,}"
    )
    assert snugfit.check(snugfit.load(tmp_path / "heap.json"), planned.offsets)

    (early,) = folder.glob("*step*before_optimizations.hlo.pb")
    done = command("xla", early)
    assert (done.returncode, "after_optimizations" in done.stderr) == (2, True)


MESSAGE = Hlo


def samples_to_damage():
    events = [(ALLOC, 1), (FREE, 1), (ALLOC, 2), (FREE, 2), (ALLOC, 3), (SHARE_WITH, 4, 1), (FREE, 3), (FREE, 4)]
    first = dump({1: (0, 64), 2: (64, 192), 3: (64, 128), 4: (0, 64), 9: (256, 16)}, events)
    second = Hlo.FromString(dump({5: (0, 100), 6: (128, 60)}, [(ALLOC, 5), (FREE, 5), (ALLOC, 6)]))
    second.buffer_assignment.buffer_allocations[0].index = 8
    return [first, first + second.SerializeToString()]


def plan_damaged(data):
    """True if there is a heap. No buffer that has moved may meet one outside its heap, or leave its allocation."""
    plans = plan(data, work_limit=1000)
    allocations = {each.index: each for each in Hlo.FromString(data).buffer_assignment.buffer_allocations}
    for planned in plans:
        heap, allocation = planned.heap, allocations[planned.heap.allocation]
        assert snugfit.check(heap.problem, planned.offsets)
        assert 0 <= heap.start <= heap.start + planned.peak <= allocation.size
        for each in allocation.assigned:
            if each.size > 0 and planned.peak > 0 and str(each.logical_buffer_id) not in heap.problem.names:
                assert each.offset + each.size <= heap.start or each.offset >= heap.start + planned.peak
    return bool(plans)


def test_damaged_dumps(damage):
    damage("xla", 200)
