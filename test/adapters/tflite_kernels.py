"""Seeded random forms of the operators that may overlap, quantised so that their outputs vary."""

import random
from math import prod

import numpy as np
from tflite_models import Model, Op, schema

DTYPES = ("int8", "int16", "float32")
_SCALES = {"int8": 2**-7, "uint8": 2**-7, "int16": 2**-15}


def scaled(scale, zero=0):
    return {"quantization": schema.QuantizationParametersT(scale=[scale], zeroPoint=[zero])}


def unit(dtype):
    """For values from -1 to 1."""
    return scaled(_SCALES[dtype], 128 * (dtype == "uint8")) if dtype in _SCALES else {}


class Kernels(Model):
    """Each method adds one operator, of a random form, to a tensor of four dimensions."""

    def __init__(self, seed, dtype):
        super().__init__()
        self.choose, self.random, self.dtype = random.Random(seed), np.random.default_rng(seed), dtype

    def image(self):
        size = self.choose.randint
        shape = [self.choose.choice([1, 1, 2, 3]), size(1, 13), size(1, 13), self.choose.choice([1, 2, 3, 4, 6, 16])]
        return self.input(shape, self.dtype, **unit(self.dtype))

    def shape(self, tensor):
        return list(self.graph.tensors[tensor].shape)

    def result(self, shape):
        return self.tensor(shape, self.dtype, **unit(self.dtype))

    def window(self, source, most_dilation):
        """The options for a convolution, the filter's size, and the result's shape but for its depth."""
        size, padding = self.choose.randint, self.choose.choice([schema.Padding.SAME, schema.Padding.VALID])
        batches, *lengths, _ = self.shape(source)
        options, taps, shape = {"padding": padding}, [], [batches]
        for axis, length in zip("HW", lengths, strict=True):
            stride, dilation = self.choose.choice([1, 1, 2, 3, 4]), size(1, most_dilation)
            taps.append(size(1, 6 if padding == schema.Padding.SAME else min(6, (length - 1) // dilation + 1)))
            starts = length if padding == schema.Padding.SAME else length - (taps[-1] - 1) * dilation
            shape.append(-(-starts // stride))
            options |= {f"stride{axis}": stride, f"dilation{axis}Factor": dilation}
        return options, taps, shape

    def filters(self, shape, summed, depth):
        """With a bias. No weight is 0, and a sum of `summed` products seldom saturates."""
        values = self.random.choice([-1, 1], shape) * self.random.integers(3, 8, shape)
        scale = 0.15 / summed**0.5
        if self.dtype == "float32":
            return [self.constant((values * scale).astype("float32")), self.weights(depth)]
        bias = self.random.integers(-9, 9, depth).astype("int32" if self.dtype == "int8" else "int64")
        filters = self.constant(values.astype("int8"), **scaled(scale))
        if self.dtype == "int8" and self.choose.random() < 0.2:  # the kernel unpacks these into scratch
            nibbles = np.append(values.ravel(), [0] * (values.size % 2)).astype("uint8") & 15
            self.model.buffers[-1].data = nibbles[::2] | nibbles[1::2] << 4
            self.graph.tensors[filters].type = schema.TensorType.INT4
        return [filters, self.constant(bias, **scaled(scale * _SCALES[self.dtype]))]

    def convolution(self, source):
        options, taps, shape = self.window(source, 3)
        depth = self.width(source)
        groups = self.choose.choice([1, 1, *(each for each in (2, 3) if depth % each == 0)])
        filters = [groups * self.choose.randint(1, 9), *taps, depth // groups]
        operands = [source, *self.filters(filters, prod(filters[1:]), filters[0])]
        return self.op(Op.CONV_2D, operands, [self.result([*shape, filters[0]])], schema.Conv2DOptionsT(**options))

    def depthwise(self, source):
        options, taps, shape = self.window(source, 3)
        multiplier = self.choose.choice([1, 1, 2, 3])
        depth = multiplier * self.width(source)
        operands = [source, *self.filters([1, *taps, depth], prod(taps), depth)]
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=multiplier, **options)
        return self.op(Op.DEPTHWISE_CONV_2D, operands, [self.result([*shape, depth])], options)

    def pool(self, source, code):
        window, (height, width), shape = self.window(source, 1)
        options = schema.Pool2DOptionsT(window["padding"], window["strideW"], window["strideH"], width, height)
        return self.op(code, [source], [self.result([*shape, self.width(source)])], options)

    def average_pool(self, source):
        return self.pool(source, Op.AVERAGE_POOL_2D)

    def max_pool(self, source):
        return self.pool(source, Op.MAX_POOL_2D)

    def pad(self, source):
        amounts = np.array([self.choose.choices([0, 0, 1, 2], k=2) for _ in range(4)], "int32")
        result = self.result(self.shape(source) + amounts.sum(axis=1))
        value = [self.constant(np.array(7, self.dtype), **unit(self.dtype))] if self.choose.random() < 0.5 else []
        return self.op(Op.PADV2 if value else Op.PAD, [source, self.constant(amounts), *value], [result])

    def reshape(self, source):
        return self.op(Op.RESHAPE, [source], [self.result(self.choose.sample(self.shape(source), 4))])

    def binary(self, source, other=None):
        """By default the other operand is the same, or a new input that may be broadcast."""
        if other is None and self.choose.random() < 0.8:
            shape = [self.choose.choice([1, each, each]) for each in self.shape(source)][
                self.choose.choice([0, 0, 3]) :
            ]
            other = self.input(shape, self.dtype, **unit(self.dtype))
        code, options = self.choose.choice(
            [(Op.ADD, schema.AddOptionsT()), (Op.SUB, schema.SubOptionsT()), (Op.MUL, schema.MulOptionsT())]
        )
        operands = self.choose.sample([source, source if other is None else other], 2)
        return self.op(code, operands, [self.result(self.shape(source))], options)

    def activation(self, source):
        codes = [Op.RELU, Op.RELU6, Op.LEAKY_RELU] + [Op.HARD_SWISH] * (self.dtype != "int16")
        code = self.choose.choice(codes)
        options = schema.LeakyReluOptionsT(0.5) if code == Op.LEAKY_RELU else None
        return self.op(code, [source], [self.result(self.shape(source))], options)

    def logistic(self, source):
        fields = scaled(2**-8, -128) if self.dtype == "int8" else unit(self.dtype)
        return self.op(Op.LOGISTIC, [source], [self.tensor(self.shape(source), self.dtype, **fields)])

    def conversion(self, source):
        targets = {"int8": ["int8", "uint8", "int16", "float32"], "int16": ["int8", "int16"], "float32": ["int8"]}
        dtype = self.choose.choice(targets[self.dtype])
        result = self.tensor(self.shape(source), dtype, **unit(dtype))
        return self.op(Op.DEQUANTIZE if dtype == "float32" else Op.QUANTIZE, [source], [result])


def one_operator(method, seed, dtype):
    model = Kernels(seed, dtype)
    model.graph.outputs = [getattr(model, method)(model.image())]
    return model


def network(seed, layers=12):
    """A chain with skips. A tensor that nothing reads is an output."""
    model = Kernels(seed, DTYPES[seed % 3])
    tensors = [model.image()]
    methods = "convolution convolution depthwise depthwise average_pool max_pool pad reshape activation binary".split()
    for _ in range(layers):
        source = model.choose.choice(tensors[-2:] + tensors[-1:] * 2)
        alike = [each for each in tensors if each != source and model.shape(each) == model.shape(source)]
        if alike and model.choose.random() < 0.5:
            tensors.append(model.binary(source, model.choose.choice(alike)))
        elif prod(model.shape(source)) > 4000:
            tensors.append(model.average_pool(source))
        else:
            tensors.append(getattr(model, model.choose.choice(methods))(source))
    read = {tensor for operator in model.graph.operators for tensor in operator.inputs}
    model.graph.outputs = [tensor for tensor in tensors if tensor not in read]
    return model
