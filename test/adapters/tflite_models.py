"""Builds TensorFlow Lite models, layer by layer or from a seed."""

import random

import flatbuffers
import numpy as np
from tflite_micro import runtime
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

Op, Options, Type = schema.BuiltinOperator, schema.BuiltinOptions, schema.TensorType


class Model:
    def __init__(self):
        self.model = schema.ModelT(version=3, operatorCodes=[], subgraphs=[], buffers=[schema.BufferT()], metadata=[])
        self.random = np.random.default_rng(0)
        self.subgraph()

    def subgraph(self):
        self.graph = schema.SubGraphT(tensors=[], inputs=[], outputs=[], operators=[])
        self.model.subgraphs.append(self.graph)

    def tensor(self, shape, dtype="float32", **fields):
        fields = {"name": "t", "type": getattr(Type, dtype.upper())} | fields
        self.graph.tensors.append(schema.TensorT(shape=list(shape), **fields))
        return len(self.graph.tensors) - 1

    def input(self, shape, dtype="float32", **fields):
        self.graph.inputs.append(self.tensor(shape, dtype, **fields))
        return self.graph.inputs[-1]

    def constant(self, array, **fields):
        self.model.buffers.append(schema.BufferT(data=np.frombuffer(array.tobytes(), np.uint8)))
        return self.tensor(array.shape, array.dtype.name, buffer=len(self.model.buffers) - 1, **fields)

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

    def handle(self, name):
        return self.op(Op.VAR_HANDLE, [], [self.tensor([], "resource")], schema.VarHandleOptionsT("", name))

    def negate(self, source, *, custom=False):
        result = self.tensor(self.graph.tensors[source].shape)
        return (
            self.op(Op.CUSTOM, [source], [result], custom="Negate") if custom else self.op(Op.NEG, [source], [result])
        )

    def gather(self, source, columns):
        operands = [source, self.constant(np.array(columns, "int32"))]
        return self.op(Op.GATHER, operands, [self.tensor([1, len(columns)])], schema.GatherOptionsT(axis=1))

    def forget_shape(self, tensor):
        """The converter stores a dynamic dimension as 1."""
        self.graph.tensors[tensor].shape = [1] * len(self.graph.tensors[tensor].shape)

    def chain(self, source, widths):
        for width in widths:
            source = self.dense(source, width)
        return source

    def pack(self):
        return pack(self.model)


def pack(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def outputs_of(data, arena=1 << 20):
    """Those of three calls on random inputs, with the interpreter."""
    interpreter = runtime.Interpreter.from_bytes(data, arena_size=arena)
    graph = schema.Model.GetRootAs(data, 0).Subgraphs(0)
    generator = np.random.default_rng(1)
    outputs = []
    for call in range(3):
        for at in range(graph.InputsLength()):
            details = interpreter.get_input_details(at)
            shape, dtype = details["shape"], np.dtype(details["dtype"])
            if dtype.kind == "b":
                values = call % 2
            elif dtype.kind == "f":
                values = generator.uniform(-1, 1, shape)
            else:
                values = generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, endpoint=True)
            interpreter.set_input(np.full(shape, values, dtype), at)
        interpreter.invoke()
        outputs += [interpreter.get_output(at).tobytes() for at in range(graph.OutputsLength())]
    return outputs, interpreter


def on_device(data):
    """Stands in for a device that has the custom kernel: the same file and plan, with NEG in its place."""
    model = schema.ModelT.InitFromPackedBuf(data, 0)
    for code in model.operatorCodes:
        if code.builtinCode == Op.CUSTOM:
            code.builtinCode = code.deprecatedBuiltinCode = Op.NEG
    return pack(model)


def chain(*widths):
    model = Model()
    model.graph.outputs = [model.chain(model.input([1, widths[0]]), widths[1:])]
    return model


def random_model(seed, custom):
    """With state, scratch buffers, stale shapes, branches and loops. Every tensor has a part in the output."""
    model = _RandomModel(seed, custom)
    source, _ = model.input([1, 40]), model.input([1], "bool")
    model.graph.outputs = [model.add(source, model.layers(model.negate(source, custom=custom), 40, depth=0))]
    return model


class _RandomModel(Model):
    def __init__(self, seed, custom):
        super().__init__()
        self.choose = random.Random(seed)
        self.custom = custom

    def layers(self, source, width, depth):
        choose = self.choose
        tensors, stale = [source], []
        for _ in range(4 if depth else 14):
            last = tensors[-1]
            match choose.randrange(6 if depth else 8):
                case 0 | 1:
                    other = choose.choice(tensors)
                    tensors.append(self.add(other, self.dense(last, self.width(other))))
                case 2 | 3:
                    tensors.append(choose.choice([self.dense, self.svdf])(last, choose.randint(5, 60)))
                case 4:
                    stale.append(self.gather(last, choose.choices(range(self.width(last)), k=choose.randint(20, 90))))
                    tensors.append(stale[-1])
                case 5:
                    tensors.append(self.negate(last, custom=self.custom))
                case 6:
                    tensors.append(self.branch(last))
                case 7:
                    tensors.append(self.loop(last))
        result = self.dense(tensors[-1], width)
        for tensor in stale:
            self.forget_shape(tensor)
        return result

    def callee(self, build):
        caller, index = self.graph, len(self.model.subgraphs)
        self.subgraph()
        self.graph.outputs = build()
        self.graph = caller
        return index

    def branch(self, source):
        width = self.width(source)
        arms = [self.callee(lambda: [self.layers(self.input([1, width]), width, depth=1)]) for _ in range(2)]
        return self.op(Op.IF, [self.graph.inputs[1], source], [self.tensor([1, width])], schema.IfOptionsT(*arms))

    def loop(self, source):
        width = self.width(source)

        def number(value):
            return self.constant(np.array([value], "int32"))

        def condition():
            count, _ = self.input([1], "int32"), self.input([1, width])
            return [self.op(Op.LESS, [count, number(2)], [self.tensor([1], "bool")])]

        def body():
            count, state = self.input([1], "int32"), self.input([1, width])
            return [self.add(count, number(1), "int32"), self.layers(state, width, depth=1)]

        carried = [self.tensor([1], "int32"), self.tensor([1, width])]
        self.op(Op.WHILE, [number(0), source], carried, schema.WhileOptionsT(self.callee(condition), self.callee(body)))
        return carried[1]
