import array
import doctest
import json
import pickle
import subprocess
import sys
from importlib import metadata
from xml.etree import ElementTree

import numpy as np
import pytest
from samples import SMALL, random_problem

import snugfit
from snugfit import Alias, Gap, Penalty, Pool, Problem


def test_the_package_agrees_with_itself():
    assert doctest.testmod(snugfit) == (0, 3)
    assert snugfit.__version__ == metadata.version("snugfit")


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        lambda values: array.array("q", values),
        lambda values: [float(value) for value in values],
        lambda values: list(np.array(values)),
        lambda values: np.array(values[::-1])[::-1],
        np.ma.array,
        lambda values: np.repeat(values, 2)[::2],
        *(
            lambda values, kind=kind: np.array(values, kind)
            for kind in ("i8", "u8", "i4", "u4", "u1", ">i8", "f8", "f4")
        ),
    ],
)
def test_every_kind_of_column_gives_one_result(convert):
    assert snugfit.solve(**{name: convert(values) for name, values in SMALL.items()}) == snugfit.solve(**SMALL)


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({"size": [1, 2]}, snugfit.InvalidProblemError, ""),
        ({"size": [1, -2, 3]}, snugfit.InvalidProblemError, "buffer 1: size"),
        ({"size": [1, 2.5, 3]}, snugfit.InvalidProblemError, "size: '2.5'"),
        ({"size": [1, float("nan"), 3]}, snugfit.InvalidProblemError, "size"),
        ({"size": [1, 2**63, 3]}, snugfit.InvalidProblemError, "64-bit"),
        ({"size": np.array([1, 2**63, 3], "u8")}, snugfit.InvalidProblemError, "64-bit"),
        ({"size": [1, 2.0**53, 3]}, snugfit.InvalidProblemError, "rounded"),
        ({"size": np.array([1, 2**24 + 1, 3], "f4")}, snugfit.InvalidProblemError, "rounded"),
        ({"size": array.array("f", [1, 2**24 + 1, 3])}, snugfit.InvalidProblemError, "rounded"),
        ({"size": [1, np.float16(2049), 3]}, snugfit.InvalidProblemError, "rounded"),
        ({"capacity": np.float32(2**24 + 1)}, snugfit.InvalidProblemError, "rounded"),
        ({"size": np.ma.array([1, 2, 3], mask=[0, 1, 0])}, snugfit.InvalidProblemError, "masked"),
        ({"separations": np.ma.array([[0, 1]], mask=[[0, 1]])}, snugfit.InvalidProblemError, "masked"),
        ({"exclusive": np.ma.array([0, 1], mask=[0, 1])}, snugfit.InvalidProblemError, "masked"),
        ({"exclusive": [False, True]}, snugfit.InvalidProblemError, "each buffer"),
        ({"exclusive": [False, 2, True]}, snugfit.InvalidProblemError, "each buffer"),
        ({"pin": [False, False, True]}, TypeError, "pin"),
        ({"pin": np.array([False, False, True])}, TypeError, "pin"),
        ({"allowed_pools": [[False]] * 3}, TypeError, "allowed_pools"),
        ({"hint": [0, 64, 0], "hint_pool": [0, None, 1]}, snugfit.InvalidProblemError, "hinted pool 1"),
        ({"size": [1, "2", 3]}, TypeError, "size"),
        ({"size": {1, 2, 3}}, TypeError, "sequence"),
        ({"size": np.ones((3, 2), int)}, TypeError, "size"),
        ({"aliases": [(0, -1)]}, snugfit.InvalidProblemError, ""),
        ({"aliases": [(0,)]}, snugfit.InvalidProblemError, "aliases"),
        ({"objective": ["speed"]}, ValueError, "speed"),
        ({"capasity": 1}, TypeError, "capasity"),
        ({"capacity": -1}, ValueError, "capacity"),
        ({"time_limit": float("nan")}, ValueError, "time_limit"),
        ({"disable": ["gravity"]}, ValueError, "gravity"),
        ({"device": "tpu"}, ValueError, "tpu"),
    ],
)
def test_bad_input_is_named(keywords, error, words):
    with pytest.raises(error) as caught:
        snugfit.solve(**SMALL | keywords)
    assert words in str(caught.value)


@pytest.mark.parametrize("convert", [list, np.array, np.flatnonzero])
def test_exclusive_buffers_may_be_given_as_a_mask(convert):
    mask = convert([False, False, False, True])
    *others, last = snugfit.solve(lower=[0, 1, 2, 3], upper=[1, 2, 3, 4], size=[8] * 4, exclusive=mask).offsets
    assert set(others) == {8 - last}


def test_verdicts():
    assert isinstance(snugfit.solve(**SMALL).offsets[0], np.int64)
    assert snugfit.solve(lower=[], upper=[], size=[]).offsets.tolist() == []
    result = snugfit.solve(**SMALL, capacity=95)
    assert (result.status, result.offsets, result.peak, result.lower_bound) == ("infeasible", None, None, 96)
    clash = snugfit.solve(**SMALL, pin=[0, 0, None])
    assert clash.contradiction.buffers == snugfit.explain(clash).conflict == [0, 1]


TOGETHER = {"lower": [0, 1], "upper": [3, 2], "size": [8, 4]}
APART = {"lower": [0, 3], "upper": [3, 6], "size": [8, 4]}
TWO_POOLS = [Pool("sram", 13, reserved=[(0, 2)], banks=(4, 2)), Pool("dram", base=4, alignment=16)]


@pytest.mark.parametrize(
    ("problem", "peak"),
    [
        (Problem(**TOGETHER, alignment=5), 13),
        (Problem(**TOGETHER, pin=[3, None], names=["a", "é"]), 15),
        (Problem(**TOGETHER, gaps=[Gap(0, 2, 3), Gap(0, 1, 2, 0, 5)]), 9),
        (Problem(**TOGETHER, aliases=[Alias(1, 0, 3)], pin=[None, 5]), 10),
        (Problem(**TOGETHER, exclusions=np.array([[0, 1]])), 8),
        (Problem(**TOGETHER, pools=TWO_POOLS, allowed_pools=[[0], [0, 1]]), 10 + 16),
        (Problem(**APART, separations=[(0, 1)]), 12),
        (Problem(**APART, exclusive=[1]), 12),
        (Problem(**APART, penalties=[Penalty(0, 1, 5)], objective=["reuse_cost", "total_peak"]), 12),
    ],
)
def test_each_constraint_is_honoured_and_survives_a_file_and_a_pickle(problem, peak, tmp_path):
    result = snugfit.solve(problem)
    assert (result.status, result.peak) == ("optimal", peak)
    assert snugfit.check(problem, result.offsets, result.pools).peak == peak
    snugfit.dump(tmp_path / "problem.json", problem)
    assert snugfit.solve(snugfit.load(tmp_path / "problem.json")) == result
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result == snugfit.solve(copy.problem)


def test_check_names_the_fault():
    problem = Problem(**SMALL, names=["a", "b", "c"])
    assert snugfit.check(problem, [0, 64, 0])
    assert "'a' and 'b'" in snugfit.check(problem, [0, 63, 0]).fault
    assert not snugfit.check(problem, [0, 64, 0], capacity=95)
    assert not snugfit.check(problem, [0, 64])


def test_explain():
    why = snugfit.explain(snugfit.solve(**SMALL, capacity=90), over_capacity=True)
    assert (why.shortfalls[0].short_by, why.spill, why.over_capacity.peak) == (6, [1], 96)
    assert "6 bytes" in str(why)


def test_a_result_is_not_explained_or_drawn_from_a_changed_problem():
    size = np.array(SMALL["size"])
    keywords = SMALL | {"size": size, "capacity": 90}
    for result in [snugfit.solve(**keywords), *snugfit.solve_many([keywords])]:
        assert snugfit.explain(result).spill == [1]
        size += 1
        for use in (snugfit.explain, snugfit.Result.svg):
            with pytest.raises(ValueError, match="changed"):
                use(result)
        size -= 1


def test_hints_that_fit_are_kept():
    assert snugfit.solve(Problem(**SMALL), hint=[100, 7, 40], capacity=200).offsets.tolist() == [100, 7, 40]


def test_hints_keep_their_pools():
    problem = Problem([0, 0], [1, 1], [8, 8], pools=[Pool("sram", 8), Pool("dram")], allowed_pools=[[0, 1]] * 2)
    for pools in ([0, 1], [1, 0]):
        assert snugfit.solve(problem, hint=[0, 0], hint_pool=pools).pools.tolist() == pools


def test_the_statistics_name_the_methods():
    problem = Problem([0, 0], [1, 1], [8, 8], pools=[Pool("sram", 8), Pool("dram")], allowed_pools=[[0, 1]] * 2)
    stats = snugfit.solve(problem).stats
    assert stats.parallelism >= 1
    assert {method.name for method in stats.methods if method.calls} >= {"lowering", "spill-sweep"}


def test_a_seed_of_zero_overrides_the_problems_own():
    problem = Problem(**SMALL, options={"seed": 5})
    assert snugfit.solve(problem, seed=0).options == next(snugfit.solve_many([problem], seed=0)).options == {"seed": 0}


def test_a_dump_replaces_only_its_own_kind(tmp_path):
    source = tmp_path / "problem.csv"
    text = "id,lower,upper,size\na,0,1,8\n"
    source.write_text(text)
    (tmp_path / "link.json").symlink_to(source)
    for path in (source, tmp_path / "link.json"):
        with pytest.raises(snugfit.FileError, match="replaces only"):
            snugfit.dump(path, snugfit.load(source))
    assert source.read_text() == text
    (tmp_path / "dump.json").touch()
    for seed in (1, 2):
        snugfit.dump(tmp_path / "dump.json", **SMALL, seed=seed)
        assert snugfit.load(tmp_path / "dump.json").options == {"seed": seed}


def test_the_command_replays_a_dump(tmp_path):
    problem = random_problem(300)
    options = {"seed": 3, "work_limit": 5000, "disable": ["symmetry"]}
    snugfit.dump(tmp_path / "dump.json", problem, **options)
    assert snugfit.load(tmp_path / "dump.json").options == options
    command = [sys.executable, "-m", "snugfit", "solve", tmp_path / "dump.json", "--output", "-"]
    placements = json.loads(subprocess.check_output(command))["placements"]
    assert [entry["offset"] for entry in placements] == snugfit.solve(problem, **options).offsets.tolist()


def test_load_takes_what_a_file_cannot_say(tmp_path):
    path = tmp_path / "problem.csv"
    path.write_text("id,lower,upper,size,offset\na,0,1,8,0\nb,1,1,8,16\n")
    with pytest.raises(snugfit.FileError, match="inclusive"):
        snugfit.load(path)
    assert snugfit.solve(snugfit.load(path, upper="inclusive")).peak == 24
    assert snugfit.solve(snugfit.load(path, upper="inclusive", free_pins=True)).peak == 16
    assert snugfit.solve(snugfit.load(path, upper="exclusive", free_pins=True)).peak == 8


def test_a_file_error_names_the_row(tmp_path):
    (tmp_path / "bad.csv").write_bytes(b"id,lower,upper,size\n\xff,0,1,-1\n")
    with pytest.raises(snugfit.FileError, match="row 2"):
        snugfit.load(tmp_path / "bad.csv")


def test_a_result_draws_itself_with_names_as_text():
    result = snugfit.solve(**SMALL, names=["<script>", "b", "c"])
    assert "<script>" in "".join(ElementTree.fromstring(result._repr_svg_()).itertext())
    assert "<html" in result.html()
    assert "infeasible" in snugfit.solve(**SMALL, capacity=1).svg()
