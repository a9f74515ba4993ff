"""Models made here, run in TFLite Micro before and after."""

import json
import random
import re
import struct

import flatbuffers
import numpy as np
import pytest
from tflite_micro import runtime
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

import snugfit.tflite
from snugfit.tflite import ModelError, plan
from snugfit.tflite._flatbuffer import read_model
from snugfit.tflite._lifetimes import Timeline

Op, Options, Type = schema.BuiltinOperator, schema.BuiltinOptions, schema.TensorType
TYPES = {"float32": Type.FLOAT32, "int32": Type.INT32, "bool": Type.BOOL}


class Model:
    def __init__(self):
        self.model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()], metadata=[])
        self.random = np.random.default_rng(0)
        self.subgraph()

    def subgraph(self):
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape, dtype="float32", **fields):
        self.graph.tensors.append(schema.TensorT(shape=list(shape), type=TYPES[dtype], name="t", **fields))
        return len(self.graph.tensors) - 1

    def input(self, shape, dtype="float32"):
        self.graph.inputs.append(self.tensor(shape, dtype))
        return self.graph.inputs[-1]

    def constant(self, array):
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8)))
        return self.tensor(array.shape, array.dtype.name, buffer=len(self.model.buffers) - 1)

    def weights(self, *shape):
        return self.constant(self.random.uniform(-0.3, 0.3, shape).astype("float32"))

    def op(self, code, inputs, outputs, options=None, custom=None):
        self.model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), custom, 1, code))
        kind = getattr(Options, type(options).__name__[:-1]) if options else Options.NONE
        self.graph.operators.append(schema.OperatorT(len(self.model.operatorCodes) - 1, inputs, outputs, kind, options))
        return outputs[0] if outputs else None

    def width(self, tensor):
        return self.graph.tensors[tensor].shape[-1]

    def dense(self, source, width):
        operands = [source, self.weights(width, self.width(source)), -1]
        return self.op(Op.FULLY_CONNECTED, operands, [self.tensor([1, width])], schema.FullyConnectedOptionsT())

    def add(self, first, second, dtype="float32"):
        result = self.tensor(self.graph.tensors[first].shape, dtype)
        return self.op(Op.ADD, [first, second], [result], schema.AddOptionsT())

    def svdf(self, source, width):
        """Has a variable tensor and a scratch buffer."""
        filters, memory = 4 * width, 3
        state = self.tensor([1, filters * memory], isVariable=True)
        operands = [source, self.weights(filters, self.width(source)), self.weights(filters, memory)]
        return self.op(
            Op.SVDF, [*operands, self.weights(width), state], [self.tensor([1, width])], schema.SVDFOptionsT(4)
        )

    def chain(self, source, widths):
        for width in widths:
            source = self.dense(source, width)
        return source

    def pack(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def chain(*widths):
    model = Model()
    model.graph.outputs = [model.chain(model.input([1, widths[0]]), widths[1:])]
    return model


def run(data, capfd):
    """The outputs of three calls, and the arena."""
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=1 << 20)
    graph = runtime.convert_bytearray_to_object(data).subgraphs[0]
    generator = np.random.default_rng(1)
    outputs = []
    for call in range(3):
        for at in range(len(graph.inputs)):
            details = interpreter.get_input_details(at)
            values = generator.uniform(-1, 1, details["shape"]) if details["dtype"] == np.float32 else call % 2
            interpreter.set_input(np.full(details["shape"], values, details["dtype"]), at)
        interpreter.invoke()
        outputs += [interpreter.get_output(at).tobytes() for at in range(len(graph.outputs))]
    interpreter.print_allocations()
    return outputs, int(re.findall(r"allocation total (\d+)", capfd.readouterr().err)[-1])


def plan_and_compare(model, capfd):
    data = model.pack()
    planned = plan(data, work_limit=200_000)
    expected, arena = run(data, capfd)
    assert run(planned.model, capfd) == (expected, planned.arena)
    assert planned.arena <= planned.runtime_arena == arena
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


def test_the_comparison_notices_an_overlap(capfd):
    data = chain(100, 60, 60, 80).pack()
    planned = plan(data)
    piled = [min(offset, 0) for offset in planned.offsets]
    broken = planned.model.replace(struct.pack("<7i", *planned.offsets), struct.pack("<7i", *piled))
    assert run(broken, capfd)[0] != run(data, capfd)[0]


@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_with_state_and_scratch(seed, capfd):
    choose = random.Random(seed)
    model = Model()
    tensors = [model.input([1, 40])]
    for _ in range(14):
        source, other = choose.choice(tensors[-3:]), choose.choice(tensors)
        if choose.random() < 0.3:
            tensors.append(model.add(other, model.dense(source, model.width(other))))
        else:
            tensors.append(choose.choice([model.dense, model.svdf])(source, choose.randint(5, 90)))
    used = {index for operator in model.graph.operators for index in operator.inputs}
    model.graph.outputs = [tensor for tensor in tensors if tensor not in used]
    planned = plan_and_compare(model, capfd)
    assert max(planned.offsets) > 0
    assert {planned.offsets[at] for at, tensor in enumerate(model.graph.tensors) if tensor.isVariable} == {-1}


def test_leaves_a_hole_for_scratch(capfd):
    model = Model()
    narrow = model.chain(model.input([1, 100]), [60, 60, 80, 16])
    model.graph.outputs = [model.dense(model.svdf(narrow, 28), 130)]
    assert plan_and_compare(model, capfd).peak == 640


def test_a_worse_plan_gives_way_to_the_runtime(capfd, spoil_plans):
    spoil_plans(snugfit.tflite)
    assert set(plan_and_compare(chain(8, 8, 8, 8), capfd).offsets) == {-1}


def test_resource_variables(capfd):
    model = Model()

    def handle():
        model.graph.tensors.append(schema.TensorT(shape=[], type=Type.RESOURCE))
        return model.op(Op.VAR_HANDLE, [], [len(model.graph.tensors) - 1], schema.VarHandleOptionsT("", "total"))

    source = model.input([1, 8])
    model.op(Op.CALL_ONCE, [], [], schema.CallOnceOptionsT(1))
    variable = handle()
    total = model.add(model.op(Op.READ_VARIABLE, [variable], [model.tensor([1, 8])]), source)
    model.op(Op.ASSIGN_VARIABLE, [variable, total], [])
    model.graph.outputs = [model.dense(total, 20)]
    model.subgraph()
    model.op(Op.ASSIGN_VARIABLE, [handle(), model.weights(1, 8)], [])
    assert plan_and_compare(model, capfd).offsets[variable] >= 0


@pytest.mark.parametrize("name", "INT8 UINT8 INT16 UINT16 FLOAT16 BFLOAT16 UINT32 INT64 FLOAT64 COMPLEX64 INT4".split())
def test_element_sizes_match_the_runtime(name):
    model = chain(4, 4)
    model.graph.tensors += [schema.TensorT(shape=shape, type=getattr(Type, name)) for shape in ([32], [])]
    model.graph.inputs += [3, 4]
    ours = Timeline(model.model).tensors[3].size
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
    path = tmp_path / "model.tflite"
    path.write_bytes(model.pack())
    done = command("tflite", path, path)
    assert (done.returncode, "not measured" in done.stderr) == (0, True)
    assert sorted(embedded(path.read_bytes())[3:])[0] == -1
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
    return [plain, plan(plain).model, stateful.pack(), branching.pack()]


def plan_damaged(data):
    """True if the runtime loads the result. That must be the same model, and hold the plan."""
    planned = plan(data, work_limit=1000)
    before, after = read_model(data), read_model(planned.model)
    assert embedded(planned.model)[3:] == planned.offsets
    assert Timeline(before).tensors == Timeline(after).tensors
    for tensor in (tensor for graph in before.subgraphs for tensor in graph.tensors or []):
        assert np.array_equal(before.buffers[tensor.buffer].data, after.buffers[tensor.buffer].data)
    return planned.arena is not None


def test_damaged_models(damage):
    damage("tflite", 12)
