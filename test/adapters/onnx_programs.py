"""Seeded random ONNX models: some whose shapes depend on an input's lengths and on the data, and some to run."""

import itertools
import random

import onnx

LARGEST = (6, 9)
END = 2**63 - 1

# Each makes the matrix {y} from the matrices {a} and {b}, the lengths {n} and {m}, and the small constant {k}.
MATRIX_STEPS = [
    "{y} = Transpose ({a})",
    "{y} = Concat <axis = {axis}> ({a}, {a})",
    "{y}_t = Transpose ({a})  {y} = MatMul ({a}, {y}_t)",
    "{y}_t = NonZero ({a})  {y} = Cast <to = 1> ({y}_t)",
    "{y}_t = ReduceSum ({a}, c{axis})  {y}_u = ReduceSum ({b}, c{other})  {y} = Add ({y}_t, {y}_u)",
    "{y} = Slice ({a}, {n}, {m}, c{axis}, {step})",
    "{y} = Slice ({a}, {k}, {m}, c{axis}, {step})",
    "{y} = Slice ({a}, {n}, {k}, c{axis}, {step})",
    "{y} = Slice ({a}, {k}, end, c{axis}, {step})",
    "{y}_t, {y} = Split <axis = {axis}, num_outputs = 2> ({a})",
    "{y}_t = Concat <axis = 0> ({n}, m1)  {y} = Reshape ({a}, {y}_t)",
    "{y}_t = Shape ({a})  {y}_u = Gather ({y}_t, c1)"
    "  {y}_v = Concat <axis = 0> ({y}_u, m1)  {y} = Reshape ({a}, {y}_v)",
    "{y}_t = Concat <axis = 0> ({n}, {m})  {y}_u = Max ({y}_t, c0)"
    "  {y} = ConstantOfShape <value = float[1] {{1}}> ({y}_u)",
    "{y}_t = Concat <axis = 0> ({n}, {m})  {y}_u = Max ({y}_t, c0)  {y} = Tile ({a}, {y}_u)",
    "{y}_t = Max ({n}, c0)  {y}_u = Concat <axis = 0> (c0, {y}_t, c1, c0)  {y} = Pad ({a}, {y}_u)",
    "{y}_t = Concat <axis = 0> ({n}, c1)  {y}_u = ReduceMax ({a}, c0)  {y} = Expand ({y}_u, {y}_t)",
    "{y}_t = Squeeze ({n}, c0)  {y}_u = Squeeze ({m}, c0)  {y}_v = Squeeze ({step}, c0)"
    "  {y}_w = Range ({y}_t, {y}_u, {y}_v)  {y}_x = Unsqueeze ({y}_w, c{axis})  {y} = Cast <to = 1> ({y}_x)",
    '{y} = Resize ({a}, "", scales)',
    "{y}_t = Squeeze ({a})  {y} = Flatten <axis = 0> ({y}_t)",
    "{y}_t = Less ({n}, {m})  {y} = If ({y}_t) <then_branch = t () => (float[?, ?] {y}_a) {{ {y}_a = Neg ({a}) }},"
    "  else_branch = e () => (float[?, ?] {y}_b) {{ {y}_b = Neg ({b}) }}>",
    '{y}_t = Squeeze (c2, c0)  {y} = Loop ({y}_t, "", {a}) <body = b (int64 {y}_i, bool {y}_c, float[?, ?] {y}_s)'
    "  => (bool {y}_d, float[?, ?] {y}_r) {{ {y}_d = Identity ({y}_c)  {y}_r = Transpose ({y}_s) }}>",
]
LENGTH_STEPS = [
    *["{y}_t = Shape ({a})  {y} = Gather ({y}_t, c{axis})"] * 5,
    *(f"{{y}} = {name} ({{n}}, {{m}})" for name in ("Add", "Sub", "Mul", "Min", "Max")),
    *(f"{{y}} = {name} ({{n}}, {{step}})" for name in ("Div", "Mod", "Mul")),
    "{y} = Sub (c9, {n})",
    "{y}_t = Equal ({n}, {m})  {y} = Where ({y}_t, {k}, {m})",
    "{y}_t = Cast <to = 1> ({n})  {y}_u = Mul ({y}_t, part)  {y}_v = Ceil ({y}_u)  {y} = Cast <to = 7> ({y}_v)",
]
CONSTANTS = {"c0": 0, "c1": 1, "c2": 2, "c3": 3, "c9": 9, "m1": -1, "m2": -2, "m4": -4, "end": END}


def random_model(seed):
    """Its one input, x, is a matrix of any shape up to LARGEST. Some shapes make it fail, as a Reshape may."""
    choose = random.Random(seed)
    matrices, lengths = ["x"], ["rows", "columns"]
    lines = ["rows = Shape <end = 1> (x)  columns = Shape <start = 1> (x)"]
    for at in range(choose.randint(3, 7)):
        steps, made = (LENGTH_STEPS, lengths) if at % 2 and choose.random() < 0.8 else (MATRIX_STEPS, matrices)
        axis = choose.randrange(2)
        line = choose.choice(steps).format(
            y=f"t{at}",
            a=matrices[-1],
            b=choose.choice(matrices),
            n=lengths[-1],
            m=choose.choice([*lengths, "c3"]),
            k=choose.choice(["c0", "c1", "c3", "m1", "m2", "m4"]),
            step=choose.choice(["c1", "c2", "c3", "m1", "m2"]),
            axis=axis,
            other=1 - axis,
        )
        lines.append(line)
        made.append(f"t{at}")
    constants = "".join(f"int64[1] {name} = {{{value}}}, " for name, value in CONSTANTS.items())
    # As an exporter does, it declares what NonZero found in some example.
    examples = "".join(f"int64[2, 1] {line.split()[0]}, " for line in lines if "NonZero" in line)
    return onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["" : 18]> g (float[?, ?] x) => (float[?, ?] y)
        <{constants} {examples} float[2] scales = {{0.7, 2.3}}, float[1] part = {{0.3}}>
        {{ {"  ".join(lines)}  y = Neg ({matrices[-1]}) }}"""
    )


# Each makes the 8 x 8 matrix {y} from the matrices {a}, {b} and {c}.
DATA_STEPS = [
    *(f"{{y}} = {name} ({{a}})" for name in ("Tanh", "Neg", "Relu", "Identity", "Transpose", "Softmax")),
    *(f"{{y}} = {name} ({{a}}, {{b}})" for name in ("Add", "Sub", "Max", "MatMul")),
    "{y} = Sum ({a}, {b}, {c})",
    "{y} = Mean ({a}, {b}, {a})",
    "{y}_t = Constant <value_float = 0.5> ()  {y} = Mul ({y}_t, {a})",
    "{y}_t = Less ({a}, {b})  {y} = Where ({y}_t, {b}, {c})",
    "{y}_t = ReduceMax ({a}, axis)  {y} = Sub ({y}_t, {b})",
    "{y}_t = Reshape ({a}, flat)  {y}_u = Sin ({y}_t)  {y} = Reshape ({y}_u, square)",
    "{y}_t = Cast <to = 11> ({a})  {y}_u = Abs ({y}_t)  {y} = Cast <to = 1> ({y}_u)",
    "{y}_t = Concat <axis = 0> ({a}, {b})  {y}_u, {y} = Split <num_outputs = 2> ({y}_t)",
]
MATRIX = "float[8, 8]"


def random_dataflow(seed):
    """A branchy model of views, element-wise and other operators, Ifs and Loops. Its inputs are x, w and flag."""
    choose, count = random.Random(seed), itertools.count()

    def steps(matrices, length, depth):
        lines, matrices = [], list(matrices)
        for _ in range(length):
            y, (a, b, c) = f"t{next(count)}", choose.choices(matrices[-6:], k=3)
            kind = choose.random() if depth < 2 else 1
            if kind < 0.06:
                (first, p), (second, q) = (steps(matrices, 3, depth + 1) for _ in range(2))
                lines.append(
                    f"{y} = If (flag) <then_branch = t () => ({MATRIX} {p[-1]}) {{ {first} }},"
                    f" else_branch = e () => ({MATRIX} {q[-1]}) {{ {second} }}>"
                )
            elif kind < 0.12:  # the state is swapped, so a result that is a view of it would be lost
                body, made = steps([*matrices, f"{y}_p", f"{y}_q"], 4, depth + 1)
                lines.append(
                    f'{y}_t, {y}_u = Loop (rounds, "", {a}, {b}) <body = b (int64 {y}_i, bool {y}_c, {MATRIX} {y}_p,'
                    f" {MATRIX} {y}_q) => (bool {y}_d, {MATRIX} {y}_r, {MATRIX} {y}_s) {{ {body}"
                    f"  {y}_d = Identity ({y}_c)  {y}_r = Tanh ({made[-1]})  {y}_s = Identity ({y}_p) }}>"
                    f"  {y} = Sub ({y}_t, {y}_u)"
                )
            else:
                lines.append(choose.choice(DATA_STEPS).format(y=y, a=a, b=b, c=c))
            matrices.append(y)
        return "  ".join(lines), matrices

    nodes, made = steps(["x", "w"], 14, 0)
    outputs = ", ".join(f"{MATRIX} {name}" for name in (*choose.sample(made[2:-2], 2), *made[-2:]))
    return onnx.parser.parse_model(
        f"""<ir_version: 9, opset_import: ["" : 18]> g ({MATRIX} x, {MATRIX} w, bool flag) => ({outputs})
        <int64[1] axis = {{1}}, int64[1] flat = {{64}}, int64[2] square = {{8, 8}}, int64 rounds = {{3}}>
        {{ {nodes} }}"""
    )
