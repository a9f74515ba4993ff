"""Models made here, run in TFLite Micro before and after."""

import json
import random
import re

import numpy as np
import pytest
from tflite_kernels import network
from tflite_micro import runtime
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema
from tflite_models import Model, Op, Type, chain, on_device, outputs_of, random_model

import snugfit
from snugfit.tflite import ModelError, open_model, plan
from snugfit.tflite._file import File
from snugfit.tflite._rewrite import embed

read_model = runtime.convert_bytearray_to_object


def run(data, capfd):
    """The outputs of three calls, and the arena."""
    outputs, interpreter = outputs_of(data)
    interpreter.print_allocations()
    return outputs, int(re.findall(r"allocation total (\d+)", capfd.readouterr().err)[-1])


def plan_and_compare(model, capfd, **keywords):
    data = model.pack()
    planned = plan(data, work_limit=200_000, **keywords)
    expected, arena = run(data, capfd)
    assert run(planned.model, capfd) == (expected, planned.arena)
    assert planned.arena <= planned.runtime_arena == arena
    return planned


def plan_and_compare_on_device(model, capfd, **keywords):
    """For a model with custom operators."""
    data = model.pack()
    planned = plan(data, work_limit=200_000, **keywords)
    assert planned.not_measured
    assert run(on_device(planned.model), capfd)[0] == run(on_device(data), capfd)[0]
    return planned


def embedded(data):
    model = read_model(data)
    (entry,) = [entry for entry in model.metadata if entry.name == b"OfflineMemoryAllocation"]
    return model.buffers[entry.buffer].data.view("<i4").tolist()


def test_an_operand_is_live_during_its_last_operator_and_no_longer(capfd):
    planned = plan_and_compare(chain(3, 3, 3), capfd)
    source, _, middle, _, result = planned.offsets
    assert planned.peak == 32
    assert source == result != middle
    assert embedded(planned.model) == [1, 1, 5, source, -1, middle, -1, result]


def test_beats_the_runtime_where_largest_first_goes_wrong(capfd):
    planned = plan_and_compare(chain(100, 60, 60, 80), capfd)
    assert planned.peak == planned.lower_bound == 640
    assert planned.runtime_arena - planned.arena == 160


@pytest.mark.parametrize("custom", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_random_models_compute_the_same(seed, custom, capfd):
    model = random_model(seed, custom)
    compare = plan_and_compare_on_device if custom else plan_and_compare
    planned = compare(model, capfd, overlap=seed % 2 == 1, reorder=seed % 4 > 1)
    assert max(planned.offsets) > 0
    tensors = [tensor for graph in model.model.subgraphs for tensor in graph.tensors]
    assert all(offset == -1 for offset, tensor in zip(planned.offsets, tensors, strict=True) if tensor.isVariable)


@pytest.mark.parametrize("custom", [False, True])
def test_random_models_notice_one_moved_offset(custom, capfd):
    """The input is read again by the last operator, so its bytes are never free."""
    model = random_model(0, custom)
    data, source = model.pack(), model.graph.inputs[0]
    offsets = plan(data, work_limit=200_000).offsets
    moved = next(at for at, offset in enumerate(offsets) if at not in model.graph.inputs and offset >= 0)

    def outputs_at(offset):
        return run(on_device(embed(File(data), [*offsets[:moved], offset, *offsets[moved + 1 :]])), capfd)[0]

    assert outputs_at(1 << 18) == run(on_device(data), capfd)[0] != outputs_at(offsets[source])


@pytest.mark.parametrize("custom", [False, True])
def test_every_kernel_that_enlarges_its_output(custom, capfd):
    model = Model()
    image, table = model.input([1, 4, 4, 4]), model.input([6, 8])
    rows = np.array([5, 0, 3, 3, 1], "int32")
    pool = schema.Pool2DOptionsT(schema.Padding.VALID, 1, 1, 2, 2)
    kernels = [
        (Op.DEPTH_TO_SPACE, [image], [1, 8, 8, 1], schema.DepthToSpaceOptionsT(2)),
        (Op.GATHER, [table, model.constant(rows)], [5, 8], schema.GatherOptionsT()),
        (Op.GATHER_ND, [table, model.constant(rows.reshape(5, 1))], [5, 8], None),
        (Op.L2_POOL_2D, [image], [1, 3, 3, 4], pool),
        (Op.SPACE_TO_DEPTH, [image], [1, 2, 2, 16], schema.SpaceToDepthOptionsT(2)),
    ]
    grown = [model.op(code, inputs, [model.tensor(shape)], options) for code, inputs, shape, options in kernels]
    model.graph.outputs = [model.negate(tensor, custom=custom) for tensor in grown]
    for tensor in grown:
        model.forget_shape(tensor)
    planned = plan_and_compare_on_device(model, capfd) if custom else plan_and_compare(model, capfd)
    assert [planned.offsets[tensor] >= 0 for tensor in grown] == [not custom] * len(grown)


def test_without_measuring_only_certain_sizes_are_planned():
    model = Model()
    source = model.input([1, 8])

    def reshape(tensor, *shape):
        return model.op(Op.RESHAPE, [tensor], [model.tensor(shape)])

    custom = model.negate(source, custom=True)
    certain = [source, reshape(source, 2, 4), model.negate(custom)]
    lacking = model.op(Op.TILE, [source, model.constant(np.array([1, 2], "int32"))], [model.tensor([1, 16])])
    model.graph.outputs = [*certain, reshape(source, 1, 4), reshape(custom, 2, 4), lacking]
    assert [at for at, offset in enumerate(plan(model.pack()).offsets) if offset >= 0] == certain

    model.subgraph()  # which only the custom kernel can run
    model.graph.outputs = [model.dense(model.input([1, 8]), 8)]
    assert set(plan(model.pack()).offsets) == {-1}


def test_a_model_too_large_for_its_shapes_to_be_read_is_still_measured(capfd):
    model = Model()
    source = picked = model.gather(model.input([1, 4]), [3, 1, 0, 1] * 4)
    for _ in range(1030):
        source = model.negate(source)
    model.graph.outputs = [source]
    model.forget_shape(picked)
    planned = plan_and_compare(model, capfd)
    assert planned.offsets[picked] == -1 < planned.offsets[source]


def test_a_tensor_that_a_kernel_shrinks_is_left_to_the_runtime(capfd):
    model = Model()
    source = model.input([1, 32])
    picked = model.gather(source, [3, 1, 4, 1])
    model.graph.outputs = [model.dense(picked, 8)]
    model.graph.tensors[picked].shape = [1, 32]
    planned = plan_and_compare(model, capfd)
    assert planned.offsets[picked] == -1 < planned.offsets[source]


@pytest.mark.parametrize("custom", [False, True])
def test_a_variable_in_a_subgraph(custom, capfd):
    model = Model()
    operands = [model.input([1], "bool"), model.input([1, 8])]
    chosen = model.op(Op.IF, operands, [model.tensor([1, 4])], schema.IfOptionsT(1, 2))
    model.graph.outputs = [model.negate(chosen, custom=custom)]
    for layer in (model.svdf, model.dense):
        model.subgraph()
        model.graph.outputs = [layer(model.input([1, 8]), 4)]
    planned = plan_and_compare_on_device(model, capfd) if custom else plan_and_compare(model, capfd)
    assert model.model.subgraphs[1].tensors[1].isVariable
    assert planned.offsets[1] == -1 < planned.offsets[0]


def test_leaves_a_hole_for_scratch(capfd):
    model = Model()
    narrow = model.chain(model.input([1, 100]), [60, 60, 80, 16])
    model.graph.outputs = [model.dense(model.svdf(narrow, 28), 130)]
    assert plan_and_compare(model, capfd).peak == 640


def opened(model, tmp_path, **keywords):
    (tmp_path / "model.tflite").write_bytes(model.pack())
    return open_model(tmp_path / "model.tflite", **keywords)


def test_a_worse_plan_gives_way_to_the_runtime(tmp_path):
    model = opened(chain(8, 8, 8, 8), tmp_path)
    planned = model.planned(snugfit.solve(model.problem, exclusive=range(4)))
    assert set(embedded(planned.model)[3:]) == set(planned.offsets) == {-1}
    assert planned.arena == planned.runtime_arena


def counter():
    """Its output depends on the order of the reads and writes of a resource, which share no tensor."""
    model = Model()
    source = model.input([1, 8])

    def read():
        return model.op(Op.READ_VARIABLE, [model.handle("total")], [model.tensor([1, 8])])

    model.op(Op.CALL_ONCE, [], [], schema.CallOnceOptionsT(1))
    before = read()
    model.op(Op.ASSIGN_VARIABLE, [model.handle("total"), model.chain(source, [90, 8])], [])
    model.graph.outputs = [model.dense(before, 20), model.add(read(), source)]
    model.subgraph()
    model.op(Op.ASSIGN_VARIABLE, [model.handle("total"), model.weights(1, 8)], [])
    return model


def test_resource_variables(capfd):
    planned = plan_and_compare(counter(), capfd)
    assert planned.peak == planned.lower_bound == 368 + 3 * 32


def shared_state():
    """Two layers that update one variable."""
    model = Model()
    source = model.input([1, 8])
    model.graph.outputs = [model.svdf(source, 4), model.svdf(model.negate(source), 4), model.dense(source, 5)]
    first, _, second, _ = model.graph.operators
    second.inputs[4] = first.inputs[4]
    return model


def called_twice():
    model = Model()
    condition, source = model.input([1], "bool"), model.input([1, 8])
    for _ in range(2):
        wide = model.dense(source, 30)
        source = model.op(Op.IF, [condition, source], [model.tensor([1, 8])], schema.IfOptionsT(1, 2))
        model.graph.outputs += [source, model.dense(wide, 3)]
    for layer in (model.svdf, model.dense):
        model.subgraph()
        source = model.input([1, 8])
        model.graph.outputs = [model.add(layer(source, 8), model.chain(source, [20, 8]))]
    return model


def random_order(operators, choose):
    writers = {buffer: at for at, operator in enumerate(operators) for buffer in operator.writes}
    waiting = {
        at: {*each.after, *(writers[b] for b in each.reads if b in writers)} for at, each in enumerate(operators)
    }
    order = []
    while waiting:
        order.append(choose.choice([at for at, before in waiting.items() if before.isdisjoint(waiting)]))
        del waiting[order[-1]]
    return order


@pytest.mark.parametrize("build", [counter, shared_state, called_twice, lambda: random_model(3, custom=False)])
def test_any_order_that_the_graph_allows_computes_the_same(build, tmp_path):
    data, model = build().pack(), opened(build(), tmp_path, overlap=True)
    operators, moved = model.problem.operators, 0
    for seed in range(8):
        order = random_order(operators, random.Random(seed))
        listed = [operators[at]._replace(after=()) for at in order]
        result = snugfit.solve(model.problem, operators=listed, work_limit=20_000)
        result.order = np.array(order)
        model._theirs = None  # or a poor order would give way to the runtime's plan
        planned = model.planned(result)
        assert outputs_of(planned.model)[0] == outputs_of(data)[0]
        moved += bool(planned.orders)
    assert moved


def fan(model, source):
    """Listed breadth first, so that the three wide tensors are live at once."""
    first, second, third = [model.dense(wide, 8) for wide in [model.dense(source, 100) for _ in range(3)]]
    return model.add(model.add(first, second), third)


def fan_model():
    model = Model()
    model.graph.outputs = [fan(model, model.input([1, 8]))]
    return model


def test_reorder_rewrites_the_operators(capfd):
    model = fan_model()
    planned = plan_and_compare(model, capfd, reorder=True)
    assert (plan(model.pack()).peak, planned.peak) == (3 * 400 + 32, 400 + 3 * 32)
    written = [operator.outputs[0] for operator in read_model(planned.model).subgraphs[0].operators]
    assert written == [model.graph.operators[at].outputs[0] for at in planned.orders[0]]
    assert plan(planned.model).peak == planned.peak


def test_reorder_within_a_subgraph(capfd):
    model = Model()
    operands = [model.input([1], "bool"), model.input([1, 8])]
    model.graph.outputs = [model.op(Op.IF, operands, [model.tensor([1, 8])], schema.IfOptionsT(1, 2))]
    for _ in range(2):
        model.subgraph()
        model.graph.outputs = [fan(model, model.input([1, 8]))]
        model.graph.name, model.graph.debugMetadataIndex = "arm", 0
    planned = plan_and_compare(model, capfd, reorder=True)
    assert set(planned.orders) == {1, 2}
    arm = read_model(planned.model).subgraphs[2]
    assert (arm.name, arm.debugMetadataIndex, len(arm.tensors)) == (b"arm", 0, len(model.graph.tensors))


def test_nothing_moves_past_a_custom_operator_or_against_metadata():
    model = fan_model()
    model.negate(model.graph.inputs[0], custom=True)
    model.graph.operators.insert(3, model.graph.operators.pop())
    assert plan(model.pack(), reorder=True).peak >= 3 * 400

    model = fan_model()
    model.model.metadata = [schema.MetadataT("model_control_dependencies", 0)]
    assert plan(model.pack(), reorder=True).orders == {}


@pytest.mark.parametrize("overlap", [False, True])
def test_kept_tensors_are_read_after_invoke(overlap):
    """The layers after them would reuse their bytes, and so would the runtime's scratch buffer."""
    model = Model()
    source = model.input([1, 16])
    hidden = model.dense(source, 16)
    model.graph.outputs = [model.chain(model.svdf(model.add(hidden, hidden), 4), [16, 16])]
    model.graph.tensors[hidden].name = "net/hidden/Relu;net/hidden/MatMul"
    planned = plan(model.pack(), overlap=overlap, keep=["net/hidden/Relu", source, model.graph.outputs[0]])
    assert list(planned.kept.values()) == [1, 2, 0]
    model.graph.outputs += [hidden, source]
    assert outputs_of(planned.model)[0] == outputs_of(model.pack())[0]
    assert max(planned.offsets) > 0
    assert plan(planned.model, overlap=overlap, keep=[f"net/hidden/Relu#{hidden}"]).model == planned.model


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("t", "tensors 0, 4; give an index"),
        ("hiden", "did you mean 'hidden'"),
        (1, "no operator writes"),
        (9, "no such"),
    ],
)
def test_a_tensor_that_cannot_be_kept(name, message):
    model = chain(8, 8, 8)
    model.graph.tensors[2].name = "hidden"
    with pytest.raises(ModelError, match=message):
        plan(model.pack(), keep=[name])


def test_a_stretched_dimension(capfd):
    model = Model()
    stretched = model.op(Op.RESHAPE, [model.input([2, 8])], [model.tensor([-1, 4])], schema.ReshapeOptionsT())
    model.graph.outputs = [model.op(Op.NEG, [stretched], [model.tensor([4, 4])])]
    planned = plan_and_compare(model, capfd)
    assert (planned.peak, min(planned.offsets)) == (128, 0)


def test_tensors_that_nothing_reads_and_one_that_is_written_twice(capfd):
    model = Model()
    source, _, _ = model.input([1, 8]), model.input([1, 40]), model.tensor([1, 48])
    twice = model.dense(source, 8)
    early = model.chain(twice, [16, 8])
    model.op(Op.NEG, [model.dense(early, 8)], [twice])
    model.graph.outputs = [model.add(twice, early)]
    planned = plan_and_compare(model, capfd, overlap=True, reorder=True)
    assert (planned.peak, planned.orders) == (192, {})


def test_a_capacity_is_the_whole_arena():
    model = Model()
    source = model.input([1, 4000])
    model.graph.outputs = [model.add(source, source)]
    data = model.pack()
    needed = plan(data).arena
    planned = plan(data, capacity=needed)
    assert outputs_of(planned.model, needed)[0] == outputs_of(data)[0]
    with pytest.raises(ModelError, match=f"infeasible(.|\n)*fits with --overlap, in {needed - 16_000:,} bytes"):
        plan(data, capacity=needed - 1)


def test_the_runtime_may_need_more_while_it_starts():
    data = chain(*[4] * 30).pack()
    planned = plan(data)
    assert planned.least_arena > planned.arena
    assert outputs_of(planned.model, planned.least_arena)[0] == outputs_of(data)[0]
    with pytest.raises(RuntimeError):
        outputs_of(planned.model, planned.least_arena - 16)
    with pytest.raises(ModelError, match=f"needs {planned.least_arena:,} bytes"):
        plan(data, capacity=planned.arena)


def test_no_flag_is_advised_if_the_runtime_could_not_start():
    model = chain(*[4] * 30)
    model.graph.outputs = [fan(model, model.graph.outputs[0])]
    data = model.pack()
    capacity = plan(data, reorder=True).arena
    assert capacity < plan(data).arena
    with pytest.raises(ModelError, match="infeasible") as refusal:
        plan(data, capacity=capacity)
    assert "fits with" not in str(refusal.value)


def test_names_follow_the_layers(tmp_path):
    model = chain(8, 8, 8, 8)
    for tensor in model.graph.tensors[2:5]:
        tensor.name = "net/dense/Relu;net/dense/MatMul"
    problem = opened(model, tmp_path).problem
    assert problem.names == ["t#0", "net/dense/Relu#2", "net/dense/Relu#4", "t#6"]
    kinds = ["net.dense/FULLY_CONNECTED", "net.dense/FULLY_CONNECTED#1", "FULLY_CONNECTED"]
    assert [operator.name for operator in problem.operators] == kinds


@pytest.mark.parametrize(
    "name", "INT8 UINT8 INT16 UINT16 FLOAT16 BFLOAT16 UINT32 INT64 FLOAT64 COMPLEX64 INT4 FLOAT8_E5M2".split()
)
def test_element_sizes_match_the_runtime(name):
    model = chain(4, 4)
    model.graph.tensors += [schema.TensorT(shape=shape, type=getattr(Type, name)) for shape in ([32], [])]
    model.graph.inputs += [3, 4]
    ours = File(model.pack()).tensors[3].arena_bytes()
    planned = plan(model.pack())
    assert (planned.not_measured, planned.peak, planned.arena) == (None, ours + 32, planned.runtime_arena)


def test_branches_and_loops(capfd):
    model = Model()
    condition, source = model.input([1], "bool"), model.input([1, 24])
    kept = model.dense(source, 24)
    chosen = model.op(Op.IF, [condition, kept], [model.tensor([1, 24])], schema.IfOptionsT(1, 2))
    carried = [model.tensor([1], "int32"), model.tensor([1, 24])]
    model.op(Op.WHILE, [model.constant(np.array([0], "int32")), chosen], carried, schema.WhileOptionsT(3, 4))
    again = model.op(Op.IF, [condition, carried[1]], [model.tensor([1, 24])], schema.IfOptionsT(1, 2))
    model.graph.outputs = [model.add(again, kept)]
    for widths in ([70, 24], [30, 50, 24]):
        model.subgraph()
        model.graph.outputs = [model.chain(model.input([1, 24]), widths)]
    model.subgraph()
    count, _ = model.input([1], "int32"), model.input([1, 24])
    model.graph.outputs = [
        model.op(Op.LESS, [count, model.constant(np.array([3], "int32"))], [model.tensor([1], "bool")])
    ]
    model.subgraph()
    count, state = model.input([1], "int32"), model.input([1, 24])
    model.graph.outputs = [
        model.add(count, model.constant(np.array([1], "int32")), "int32"),
        model.chain(state, [90, 24]),
    ]

    planned = plan_and_compare(model, capfd)
    count = sum(len(graph.tensors) for graph in model.model.subgraphs)
    assert embedded(planned.model)[:3] == [1, 5, count]
    assert planned.offsets[-1] >= 0


def test_a_kernel_that_enlarges_its_output():
    """The runtime leaves the added rows unwritten, so the outputs cannot be compared."""
    model = Model()
    source = model.input([2, 16])
    rows = model.constant(np.array([1, 0, 1, 1, 0, 0], "int32"))
    gathered = model.op(Op.GATHER, [source, rows], [model.tensor([1, 16])], schema.GatherOptionsT())
    model.graph.outputs = [gathered, model.add(source, source)]
    planned = plan(model.pack())
    assert planned.peak == planned.lower_bound == (6 + 2 + 2) * 64
    assert min(planned.offsets[source], planned.offsets[gathered]) >= 0


def test_keeps_the_rest_of_the_file_and_replaces_its_own_plan():
    model = chain(8, 16, 4)
    model.model.description = "kept"
    model.model.metadata = [schema.MetadataT("other", 1)]
    data = model.pack()
    once = plan(data).model
    assert once.index(data) % 64 == 0
    after = runtime.convert_bytearray_to_object(once)
    assert (after.description, after.metadata[0].name, after.metadata[0].buffer) == (b"kept", b"other", 1)
    assert plan(once).model == once

    model.model.metadata.append(schema.MetadataT("OfflineMemoryAllocation", 2))
    assert embedded(plan(model.pack()).model) == embedded(once)


def test_metadata_that_points_at_weights_spares_them():
    model = chain(3, 2)  # its weights are as long as its plan
    model.model.metadata = [schema.MetadataT("OfflineMemoryAllocation", 1)]
    assert model.model.buffers[1].data.tobytes() in plan(model.pack()).model

    model.model.metadata[0].buffer = 9
    with pytest.raises(ModelError, match="metadata refers to a buffer"):
        plan(model.pack())


def test_custom_operator(command, tmp_path):
    model = chain(8, 8)
    model.graph.outputs = [model.op(Op.CUSTOM, model.graph.outputs, [model.tensor([1, 8])], custom="Mine")]
    source, path = tmp_path / "in.tflite", tmp_path / "out.tflite"
    source.write_bytes(model.pack())
    done = command("tflite", source, path)
    assert (done.returncode, "not measured" in done.stderr) == (0, True)
    assert [offset >= 0 for offset in embedded(path.read_bytes())[3:]] == [True, False, True, False]
    with pytest.raises(ModelError, match="has a plan, on which its operators may rely"):
        plan(path.read_bytes())


def test_malformed_models():
    data = chain(8, 8).pack()
    for cut in range(8, len(data) - 16, 16):
        with pytest.raises(ModelError):
            plan(data[:cut])

    model = chain(8, 8)
    model.graph.outputs = [9]
    with pytest.raises(ModelError, match="that it lacks"):
        plan(model.pack())
    model = chain(8, 8)
    model.op(Op.CALL_ONCE, [], [0], schema.CallOnceOptionsT(0))
    with pytest.raises(ModelError, match="call themselves"):
        plan(model.pack())
    for shape, message in (([-1, 8], "no fixed size"), ([1 << 20, 1 << 10], "2 GiB")):
        model = chain(8, 8)
        model.graph.tensors[0].shape = shape
        with pytest.raises(ModelError, match=message):
            plan(model.pack())


def test_command(command, tmp_path):
    source, target = tmp_path / "in.tflite", tmp_path / "out.tflite"
    source.write_bytes(chain(100, 60, 60, 80).pack())
    done = command("tflite", source, target, "--json")
    assert json.loads(done.stdout)["offsets"] == embedded(target.read_bytes())[3:]

    before = target.read_bytes()
    source.write_text("id,lower,upper,size\n")
    done = command("tflite", source, target)
    assert (done.returncode, "not a TensorFlow Lite model" in done.stderr, target.read_bytes()) == (2, True, before)


@pytest.mark.parametrize("name", ["in.tflite", "soft", "hard", "absent/../in.tflite"])
def test_command_never_overwrites_its_input(name, command, tmp_path):
    source, data = tmp_path / "in.tflite", chain(8, 8).pack()
    source.write_bytes(data)
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    done = command("tflite", source, tmp_path / name)
    assert (done.returncode, "would overwrite the input" in done.stderr, source.read_bytes()) == (2, True, data)


MESSAGE = None


def samples_to_damage():
    """With few weights, so that most damage falls on the structure."""
    stateful = Model()
    source = stateful.input([1, 2])
    stateful.graph.outputs = [stateful.add(source, stateful.svdf(source, 2))]
    branching = Model()
    operands = [branching.input([1], "bool"), branching.input([1, 2])]
    branching.graph.outputs = [branching.op(Op.IF, operands, [branching.tensor([1, 2])], schema.IfOptionsT(1, 1))]
    branching.subgraph()
    branching.graph.outputs = [branching.chain(branching.input([1, 2]), [5, 2])]
    plain = chain(5, 2, 6, 1).pack()
    return [plain, plan(plain).model, stateful.pack(), branching.pack(), network(0, layers=3).pack()]


def plan_damaged(data):
    """True if the runtime loads the result. That must be the same model, and hold the plan."""
    planned = plan(data, work_limit=1000, overlap=True, reorder=True)
    before, after = File(data), File(planned.model)
    (offsets,) = [slice(*entry.contents) for entry in after.metadata if entry.name == "OfflineMemoryAllocation"]
    assert np.frombuffer(planned.model[offsets], "<i4")[3:].tolist() == planned.offsets
    assert contents(before) == contents(after)
    return planned.arena is not None


def contents(file):
    tensors = [(each.shape, each.type, each.weights and file.data[slice(*each.weights)]) for each in file.tensors]
    return tensors, [sorted(operator[:4] for operator in graph.operators) for graph in file.subgraphs]


def test_damaged_models(damage):
    damage("tflite", 12)
