"""Overlaps, held against the real kernels. SNUGFIT_CASES sets the number of random cases of each kind."""

import os

import numpy as np
import pytest
from tflite_kernels import DTYPES, Kernels, network, one_operator
from tflite_models import Model, Op, outputs_of, schema

from snugfit.tflite import _overlap, plan
from snugfit.tflite._file import File
from snugfit.tflite._rewrite import embed

CASES = int(os.environ.get("SNUGFIT_CASES", "25"))


def entries(model):
    file = File(model.pack())
    return _overlap.overlaps(file, file.subgraphs[0].operators[-1])


def forced(file, entry, distance):
    """The output with the pair at that distance. The runtime places all else."""
    offsets = [-1] * len(file.tensors)
    offsets[entry.buffer], offsets[entry.other] = 0, distance
    return outputs_of(embed(file, offsets))[0]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("method", ["convolution", "depthwise", "average_pool", "max_pool", "pad", "conversion"])
def test_the_distance_is_safe_and_no_smaller_one_is(method, dtype, monkeypatch):
    element = np.dtype(dtype).itemsize
    varied = apart = broken = broken_aligned = 0
    for seed in range(CASES):
        model = one_operator(method, seed, dtype)
        file = File(model.pack())
        expected = outputs_of(file.data)[0]
        (stated,) = entries(model)
        with monkeypatch.context() as unrounded:  # rounding up would hide most errors of a few bytes
            unrounded.setattr(_overlap, "ALIGNMENT", 1)
            (exact,) = entries(model)
        for distance in {exact.distance, stated.distance, stated.distance + 16 * (seed % 5)}:
            assert forced(file, stated, distance) == expected, (seed, distance)
        varied += len(set(expected)) == 3
        if exact.distance:
            apart += 1
            broken += forced(file, stated, exact.distance - element) != expected
            broken_aligned += forced(file, stated, stated.distance - 16) != expected
    assert varied >= 0.9 * CASES
    if method != "conversion" or dtype == "int8":  # the others only narrow, at no distance
        assert min(broken, broken_aligned) > apart / 4


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("method", ["binary", "activation", "logistic", "reshape"])
def test_one_offset_is_safe(method, dtype):
    for seed in range(CASES):
        model = one_operator(method, seed, dtype)
        file = File(model.pack())
        assert 0 in [entry.other for entry in entries(model)]
        for entry in entries(model):
            assert entry.distance is None
            assert forced(file, entry, 0) == outputs_of(file.data)[0], seed


@pytest.mark.parametrize("reorder", [False, True])
def test_planned_networks_compute_the_same_in_less(reorder):
    gains = 0
    for seed in range(CASES):
        data = network(seed).pack()
        planned = plan(data, overlap=True, reorder=reorder, work_limit=30_000)
        assert outputs_of(planned.model)[0] == outputs_of(data)[0], seed
        gains += planned.peak < plan(data, reorder=reorder, work_limit=30_000).lower_bound
    assert gains > CASES / 3


def test_a_broadcast_operand_is_spared():
    model = Model()
    row, table = model.input([1, 8]), model.input([4, 8])
    model.graph.outputs = [model.op(Op.ADD, [row, table], [model.tensor([4, 8])], schema.AddOptionsT())]
    (entry,) = entries(model)
    file = File(model.pack())
    assert entry.other == table
    assert forced(file, entry._replace(other=row), 0) != outputs_of(file.data)[0]


def spoiled(method, change):
    model = one_operator(method, 1, "float32")
    assert entries(model)
    change(model.graph.operators[-1], model.graph.tensors)
    return model


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("convolution", lambda operator, _: operator.inputs.__setitem__(2, operator.inputs[0])),
        ("convolution", lambda operator, _: setattr(operator.builtinOptions, "strideH", 0)),
        ("convolution", lambda operator, _: setattr(operator.builtinOptions, "padding", 2)),
        ("convolution", lambda operator, _: setattr(operator, "builtinOptionsType", 0)),
        ("convolution", lambda _, tensors: setattr(tensors[1], "type", schema.TensorType.INT8)),
        ("convolution", lambda _, tensors: tensors[-1].shape.__setitem__(1, 40)),
        ("depthwise", lambda operator, _: setattr(operator.builtinOptions, "depthMultiplier", 7)),
        ("max_pool", lambda _, tensors: tensors[-1].shape.__setitem__(3, 40)),
        ("max_pool", lambda _, tensors: [setattr(each, "type", schema.TensorType.UINT8) for each in tensors]),
        ("pad", lambda operator, tensors: setattr(tensors[operator.inputs[1]], "buffer", 0)),
        ("conversion", lambda _, tensors: setattr(tensors[-1], "type", schema.TensorType.INT16)),
        ("reshape", lambda _, tensors: tensors[-1].shape.append(2)),
    ],
)
def test_a_form_that_was_not_verified_gets_no_entry(method, change):
    assert entries(spoiled(method, change)) == []


def test_a_tensor_that_a_kernel_resizes_is_not_overlapped():
    model = Kernels(0, "float32")
    picked = model.gather(model.input([1, 4]), [3, 1, 0, 1] * 8)
    model.graph.outputs = [model.add(picked, picked)]
    assert plan(model.pack(), overlap=True).peak == 128 + 16
    model.forget_shape(picked)
    assert plan(model.pack(), overlap=True).peak == 2 * 128
