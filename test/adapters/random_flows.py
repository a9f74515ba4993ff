"""Seeded MLIR programs whose buffers pass through choices and loops, in two memory spaces. Every arm is run."""

import random
from typing import NamedTuple

KINDS = ["memref<4xi64>", "memref<12xi64>", "memref<4xi64, 1>"]
RUNS = 24


class Memref(NamedTuple):
    name: str
    kind: str


def owner_of(chosen):
    """The flag that a choice yields beside a memref."""
    return chosen.name.replace("#0", "#1")


def helpers(at, kind):
    length = kind.removeprefix("memref<").split("x")[0]
    return f"""
    func.func @fill{at}(%m: {kind}, %v: i64) {{
      affine.for %i = 0 to {length} {{ affine.store %v, %m[%i] : {kind} }}
      return }}
    func.func @mix{at}(%m: {kind}, %total: memref<i64>) {{
      %prime = arith.constant 1000003 : i64
      affine.for %i = 0 to {length} {{
        %x = affine.load %m[%i] : {kind}
        %before = affine.load %total[] : memref<i64>
        %scaled = arith.muli %before, %prime : i64
        %after = arith.addi %scaled, %x : i64
        affine.store %after, %total[] : memref<i64> }}
      return }}"""


class RandomFlow:
    """Every buffer can be planned. Deallocs come at the end of a block, if `frees`."""

    def __init__(self, seed, *, frees=True):
        self.random = random.Random(seed)
        self.frees = frees
        self.count = 0
        self.allocated = set()
        self.text = f"""func.func @run(%total: memref<i64>) {{
          {self.block([], [], 0)}
          return }}
        func.func @main() -> i64 {{
          %total = memref.alloca() : memref<i64>
          %zero = arith.constant 0 : i64
          affine.store %zero, %total[] : memref<i64>
          affine.for %run = 0 to {RUNS} {{ func.call @run(%total) : (memref<i64>) -> () }}
          %result = affine.load %total[] : memref<i64>
          return %result : i64 }}""" + "".join(helpers(at, kind) for at, kind in enumerate(KINDS))

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def condition(self, lines, kind="i1"):
        """From the checksum so far, so that it differs from run to run."""
        total, shift, bits, two, flag = (self.name() for _ in range(5))
        lines.append(f"""{total} = affine.load %total[] : memref<i64>
          {shift} = arith.constant {self.random.randint(3, 30)} : i64
          {bits} = arith.shrui {total}, {shift} : i64
          {two} = arith.trunci {bits} : i64 to i2
          {flag} = arith.{"trunci" if kind == "i1" else "index_castui"} {two} : i2 to {kind}""")
        return flag

    def fill(self, lines, memref):
        value = self.name()
        lines.append(f"""{value} = arith.constant {self.count} : i64
          func.call @fill{KINDS.index(memref.kind)}({memref.name}, {value}) : ({memref.kind}, i64) -> ()""")

    def mix(self, lines, memref):
        call = f"func.call @mix{KINDS.index(memref.kind)}({memref.name}, %total)"
        lines.append(f"{call} : ({memref.kind}, memref<i64>) -> ()")

    def allocate(self, lines, kind):
        memref = Memref(self.name(), kind)
        lines.append(f"{memref.name} = memref.alloc() : {kind}")
        self.allocated.add(memref)
        return memref

    def free(self, memref):
        lines = []
        dealloc = f"memref.dealloc {memref.name} : {memref.kind}"
        if self.random.random() < 0.7:
            return dealloc
        flag = self.condition(lines)
        return f"{lines[0]}\nscf.if {flag} {{ {dealloc} }} else {{ {dealloc} }}"

    def block(self, filled, empty, depth, result=None):
        """`filled` memrefs may be read, and `empty` ones not until they are filled. `result` is as for choose()."""
        lines, ending, filled, empty = [], [], list(filled), list(empty)
        for _ in range(self.random.randint(*[(18, 26), (1, 5), (0, 3)][depth])):
            choice, kind = self.random.random(), self.random.choice(KINDS)
            recent = [memref for memref in filled if memref.kind == kind][-3:]
            if choice < 0.25:
                empty.append(self.allocate(lines, kind))
                ending.append(self.free(empty[-1]))
            if choice < 0.3 and empty:
                if self.random.random() < 0.75:
                    filled.append(empty.pop(self.random.randrange(len(empty))))
                    self.fill(lines, filled[-1])
            elif choice < 0.6 and filled:
                self.random.choice([self.mix] * 4 + [self.fill])(lines, self.random.choice(filled[-5:]))
            elif choice < 0.67 and recent:
                filled.append(self.select(lines, recent))
            elif choice < 0.75 and recent and depth < 2:
                filled.append(self.loop(lines, recent, filled, empty, depth))
            elif choice < 0.87 and depth < 2:
                arms = [self.block(filled, empty, depth + 1) for _ in range(2)]
                lines.append(f"scf.if {self.condition(lines)} {{ {arms[0]} }} else {{ {arms[1]} }}")
            elif depth < 2:
                outer = [memref for memref in filled if memref.kind == kind and memref in self.allocated][-2:]
                chosen = self.choose(lines, (kind, outer), filled, empty, depth)
                ending.append(f"scf.if {owner_of(chosen)} {{ memref.dealloc {chosen.name} : {kind} }}")
                filled.append(chosen)
        last = self.hand_out(lines, result, filled, empty, depth) if result else ""
        return "\n".join([*lines, *(ending if self.frees else []), last])

    def hand_out(self, lines, result, filled, empty, depth):
        """Yields a memref, and whether the receiver must free it."""
        kind, outer = result
        choice, owned = self.random.random(), self.name()
        if choice < 0.3 and outer:
            memref = self.random.choice(outer)
            lines.append(f"{owned} = arith.constant false")
        elif choice < 0.5 and depth < 2:
            memref = self.choose(lines, result, filled, empty, depth)
            owned = owner_of(memref)
        else:
            memref = self.allocate(lines, kind)
            self.fill(lines, memref)
            lines.append(f"{owned} = arith.constant true")
        if filled and self.random.random() < 0.5:
            self.mix(lines, self.random.choice(filled))
        return f"scf.yield {memref.name}, {owned} : {kind}, i1"

    def select(self, lines, recent):
        first, second = self.random.choices(recent, k=2)
        memref = Memref(self.name(), first.kind)
        lines.append(
            f"{memref.name} = arith.select {self.condition(lines)}, {first.name}, {second.name} : {first.kind}"
        )
        return memref

    def loop(self, lines, recent, filled, empty, depth):
        """Two memrefs change places in each round."""
        first, second = self.random.choices(recent, k=2)
        name, zero, one, step, x, y = (self.name() for _ in range(6))
        kind = first.kind
        body = self.block([*filled, Memref(x, kind), Memref(y, kind)], empty, depth + 1)
        lines.append(f"""{zero} = arith.constant 0 : index
          {one} = arith.constant 1 : index
          {name}:2 = scf.for {step} = {zero} to {self.condition(lines, "index")} step {one}
              iter_args({x} = {first.name}, {y} = {second.name}) -> ({kind}, {kind}) {{
            {body}
            scf.yield {y}, {x} : {kind}, {kind} }}""")
        return Memref(f"{name}#0", kind)

    def choose(self, lines, result, filled, empty, depth):
        """`result` is a kind, and buffers of it that outlive the choice. An arm yields one of those, or a new one."""
        kind = result[0]
        name, results = self.name(), f"{kind}, i1"
        count = self.random.choice([2, 2, 3])
        arms = [f"{{ {self.block(filled, empty, depth + 1, result)} }}" for _ in range(count)]
        if count == 2:
            lines.append(f"{name}:2 = scf.if {self.condition(lines)} -> ({results}) {arms[0]} else {arms[1]}")
        else:
            cases = f"case 0 {arms[0]} case 1 {arms[1]} default {arms[2]}"
            lines.append(f"{name}:2 = scf.index_switch {self.condition(lines, 'index')} -> {results}\n{cases}")
        return Memref(f"{name}#0", kind)
