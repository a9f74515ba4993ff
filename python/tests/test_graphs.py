"""Graphs, clocks, branches, optional sharing and spill costs."""

import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import snugfit
from snugfit import MayShare, Operator, Pool, Problem

TOGETHER = {"lower": [0, 1], "upper": [2, 3], "size": [8, 8]}
CLOCKS = {"lower": [(0, 0), (0, 0), (2, 2)], "upper": [(2, 0), (0, 2), (3, 2)], "size": [8, 8, 16]}


def diamond():
    """As listed, both large buffers are live at once. Finishing one path first takes 102 bytes."""
    steps = [("grow_a", [0], [1]), ("grow_b", [0], [2]), ("cut_a", [1], [3]), ("cut_b", [2], [4])]
    operators = [*(Operator(*step) for step in steps), Operator("join", [3, 4], [5], after=[2])]
    return Problem(size=[1, 100, 100, 1, 1, 1], operators=operators, outputs=[5])


@pytest.mark.parametrize(
    ("problem", "peak"),
    [
        (Problem(**TOGETHER, may_share=[MayShare(1, 0)]), 8),
        (Problem(**TOGETHER, may_share=np.array([[1, 0, 3]])), 11),
        (Problem(**TOGETHER, branches=[[[0], np.array([1])]]), 8),
        (Problem(**CLOCKS), 16),
        (Problem(size=[8, 8], operators=[Operator("relu", [0], [1], in_place=[(1, 0)])]), 8),
        (Problem(size=[8, 8], operators=[Operator("", [], [0]), Operator("", [], [1], stream=1)]), 16),
        (diamond(), 201),
    ],
)
def test_each_feature_is_honoured_and_survives_a_file_and_a_pickle(problem, peak, tmp_path):
    result = snugfit.solve(problem)
    assert (result.status, result.peak) == ("optimal", peak)
    assert snugfit.check(problem, result.offsets, order=result.order).peak == peak
    assert "<svg" in result.svg()
    snugfit.dump(tmp_path / "problem.json", problem)
    assert snugfit.solve(snugfit.load(tmp_path / "problem.json")) == result
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result == snugfit.solve(copy.problem)


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        np.asfortranarray,
        lambda rows: np.array(rows, "i4"),
        lambda rows: np.array(rows, "f8"),
        lambda rows: np.array(rows[::-1])[::-1],
        lambda rows: list(np.array(rows)),
    ],
)
def test_every_kind_of_clock_table_gives_one_problem(convert):
    lower, upper = snugfit.lifetimes(Problem(convert(CLOCKS["lower"]), convert(CLOCKS["upper"]), CLOCKS["size"]))
    assert np.array_equal(lower, CLOCKS["lower"])
    assert np.array_equal(upper, CLOCKS["upper"])


def test_the_cheaper_buffer_is_spilled(tmp_path):
    problem = Problem(**TOGETHER, pools=[Pool("sram", 8), Pool("dram")], allowed_pools=[[0, 1]] * 2)
    for costs, pools in (([3, None], [1, 0]), ([None, 3], [0, 1])):
        snugfit.dump(tmp_path / "problem.json", problem, spill_cost=costs)
        loaded = snugfit.load(tmp_path / "problem.json")
        result = snugfit.solve(loaded)
        assert (loaded.spill_cost, result.pools.tolist(), result.objective["spill"]) == (costs, pools, 3)


def test_reordering_gives_an_order_that_check_and_lifetimes_take(tmp_path):
    problem = diamond()
    result = snugfit.solve(problem, reorder=True)
    assert (result.status, result.peak, result.given_load) == ("optimal", 102, 201)
    assert snugfit.check(problem, result.offsets, order=result.order)
    assert not snugfit.check(problem, result.offsets)
    assert snugfit.check(Problem(*snugfit.lifetimes(problem, result.order), problem.size), result.offsets)
    assert "invalid" not in result.svg()
    snugfit.dump(tmp_path / "problem.json", problem, reorder=True)
    assert snugfit.solve(snugfit.load(tmp_path / "problem.json")) == result
    with ThreadPoolExecutor(1) as executor:
        for where in (None, executor):
            assert list(snugfit.solve_many([problem], reorder=True, executor=where)) == [result]


def test_a_loaded_graph_has_named_fields(tmp_path):
    step = Operator("relu", (0,), (1,), in_place=(MayShare(1, 0, 4),), stream=2)
    snugfit.dump(tmp_path / "graph.json", size=[8, 8], operators=[step])
    (loaded,) = snugfit.load(tmp_path / "graph.json").operators
    assert (loaded, loaded.stream, loaded.in_place[0].distance) == (step, 2, 4)
    assert gc.isenabled()


def test_lifetimes_are_places_in_the_order():
    lower, upper = snugfit.lifetimes(diamond(), [0, 2, 1, 3, 4])
    assert (lower.tolist(), upper.tolist()) == ([0, 0, 2, 1, 3, 4], [3, 2, 4, 5, 5, 5])
    with pytest.raises(snugfit.InvalidProblemError, match="cut_a"):
        snugfit.lifetimes(diamond(), [2, 0, 1, 3, 4])


def test_the_explanation_offers_another_order_or_fewer_buffers():
    result = snugfit.solve(diamond(), capacity=102)
    assert result.order is None
    why = snugfit.explain(result)
    assert (why.reordered_peak, why.shortfalls[0].running) == (102, 1)
    why = snugfit.explain(snugfit.solve(lower=[0] * 4, upper=[1] * 4, size=[2, 2, 2, 10], capacity=10))
    assert (why.spill, why.spill_cost, why.fewest, why.fewest_bytes) == ([0, 1, 2], 6, [3], 10)


def test_a_changed_graph_is_not_drawn():
    result = snugfit.solve(diamond())
    result.problem.operators[2].reads.append(0)
    with pytest.raises(ValueError, match="changed"):
        result.svg()


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        (TOGETHER | {"may_share": [(1, 0, -1)]}, snugfit.InvalidProblemError, "may_share.*distance is negative"),
        (TOGETHER | {"may_share": [(1, None)]}, snugfit.InvalidProblemError, "may_share"),
        (TOGETHER | {"spill_cost": [1, -1]}, snugfit.InvalidProblemError, "spill_cost: buffer 1"),
        (TOGETHER | {"branches": [[[0], [0]]]}, snugfit.InvalidProblemError, "two arms"),
        (TOGETHER | {"branches": [[0, 1]]}, TypeError, "branches"),
        (TOGETHER | {"operators": [Operator("f")]}, snugfit.InvalidProblemError, "lower and upper"),
        (CLOCKS | {"upper": [(2, 0), (0, 2, 0), (3, 2)]}, snugfit.InvalidProblemError, "upper: the clock of buffer 1"),
        (CLOCKS | {"upper": [2, 2, 3]}, TypeError, "upper"),
        ({"size": [8], "operators": [{"name": "f"}]}, TypeError, "an Operator"),
        ({"size": [8], "operators": [Operator("f", [1])]}, snugfit.InvalidProblemError, "'f'"),
        ({"operators": [Operator("f")]}, TypeError, "size"),
    ],
)
def test_bad_input_is_named(keywords, error, words):
    with pytest.raises(error, match=words):
        snugfit.solve(**keywords)
