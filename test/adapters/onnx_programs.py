"""Seeded random ONNX models whose shapes depend on an input's lengths, on the data, and on arithmetic with both."""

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
