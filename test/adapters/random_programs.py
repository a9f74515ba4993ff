"""Seeded MLIR programs whose result depends on every element and on the alignment of every buffer."""

import random
import re
from typing import NamedTuple

ELEMENTS = ["i8", "i16", "i24", "i32"]
LENGTHS = [3, 13, 13, 13, 40, 87]
MALLOC_ALIGNMENT = 16


def with_real_addresses(text):
    """The pass would leave alone a buffer whose address it saw taken, so @address_* gain their bodies after it."""
    head = r"(@address_\w+\((%\w+): (memref<\?x\w+>)\) -> index {\s*%\w+ =) arith.constant 0 : index"
    return re.sub(head, r"\1 memref.extract_aligned_pointer_as_index \2 : \3 -> index", text)


def helpers(element):
    kind = f"memref<?x{element}>"
    return f"""
    func.func @address_{element}(%m: {kind}) -> index {{
      %zero = arith.constant 0 : index
      return %zero : index }}
    func.func @fill_{element}(%m: {kind}, %v: {element}) {{
      linalg.fill ins(%v : {element}) outs(%m : {kind})
      return }}
    func.func @poke_{element}(%m: {kind}, %v: {element}) {{
      {poke("%m", kind, "%v", element, "")}
      return }}"""


def poke(buffer, kind, value, element, n):
    """Writes the first element through a bare pointer, as a C kernel would."""
    return f"""%at{n} = memref.extract_aligned_pointer_as_index {buffer} : {kind} -> index
      %word{n} = arith.index_cast %at{n} : index to i64
      %pointer{n} = llvm.inttoptr %word{n} : i64 to !llvm.ptr
      llvm.store {value}, %pointer{n} : {element}, !llvm.ptr"""


class Buffer(NamedTuple):
    n: int
    length: int
    element: str
    alignment: int

    @property
    def kind(self):
        return f"memref<{self.length}x{self.element}>"


class RandomProgram:
    """The first two buffers are live from start to end, and can always be planned."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.with_address = 0
        (first, start), (second, after) = self.plain_buffer([]), self.plain_buffer([])
        self.text = f"""func.func @main() -> i64 {{
          %total = memref.alloca() : memref<i64>
          %zero = arith.constant 0 : i64
          %prime = arith.constant 1000003 : i64
          %c0 = arith.constant 0 : index
          %true = arith.constant true
          affine.store %zero, %total[] : memref<i64>
          {start}
          {after}
          {self.block([first, second], depth=0)}
          {self.ending(second)}
          {self.ending(first)}
          %result = affine.load %total[] : memref<i64>
          return %result : i64 }}""" + "".join(map(helpers, ELEMENTS))

    def block(self, outer, depth):
        lines, live = [], []
        for _ in range(self.random.randint(*[(14, 22), (3, 6), (2, 3)][depth])):
            choice = self.random.random()
            if choice < 0.12 and depth < 2:
                head = self.random.choice([f"affine.for %k{depth} = 0 to 3", "scf.if %true"])
                lines.append(f"{head} {{\n{self.block(outer + live, depth + 1)}\n}}")
            elif choice < 0.55 and live:
                lines.append(self.ending(live.pop(self.random.randrange(len(live)))))
            else:
                make = self.random.choice([self.plain_buffer] * 3 + [self.viewed_buffer, self.poked_buffer])
                buffer, start = make(outer + live)
                lines.append(start)
                live.append(buffer)
        return "\n".join(lines + [self.ending(buffer) for buffer in live])

    def allocate(self, length, element):
        self.count += 1
        n, asked = self.count, self.random.choice([None, None, 1, 8, 64])
        buffer = Buffer(n, length, element, asked or MALLOC_ALIGNMENT)
        attributes = f"{{alignment = {asked}}}" if asked else ""
        text = f"""%b{n} = memref.alloc() {attributes} : {buffer.kind}
          %any{n} = memref.cast %b{n} : {buffer.kind} to memref<?x{element}>
          %v{n} = arith.constant {n % 127} : {element}
          """
        return buffer, text

    def plain_buffer(self, live):
        """Computed from a live buffer where one is as long, which invites loop fusion."""
        buffer, text = self.allocate(self.random.choice(LENGTHS), self.random.choice(ELEMENTS))
        n, element = buffer.n, buffer.element
        sources = [other for other in live if other.length == buffer.length]
        if not sources:
            return buffer, text + f"func.call @fill_{element}(%any{n}, %v{n}) : (memref<?x{element}>, {element}) -> ()"
        source = sources[-1]
        return (
            buffer,
            text
            + f"""affine.for %i = 0 to {buffer.length} {{
            %x = affine.load %b{source.n}[%i] : {source.kind}
            %wide = arith.extui %x : {source.element} to i64
            %position = arith.index_cast %i : index to i64
            %sum = arith.addi %wide, %position : i64
            %narrow = arith.trunci %sum : i64 to {element}
            %y = arith.addi %narrow, %v{n} : {element}
            affine.store %y, %b{n}[%i] : {buffer.kind} }}""",
        )

    def viewed_buffer(self, _live):
        """Bytes that are written as vectors, which need more alignment than a byte does."""
        rows = self.random.randint(1, 5)
        buffer, text = self.allocate(16 * rows, "i8")
        n, kind = buffer.n, f"memref<{rows}xvector<2xi64>>"
        return (
            buffer._replace(alignment=max(buffer.alignment, 16)),
            text
            + f"""
          %view{n} = memref.view %b{n}[%c0][] : {buffer.kind} to {kind}
          %row{n} = arith.constant dense<{n * 0x0101010101}> : vector<2xi64>
          affine.for %i = 0 to {rows} {{ memref.store %row{n}, %view{n}[%i] : {kind} }}""",
        )

    def poked_buffer(self, live):
        buffer, text = self.plain_buffer(live)
        self.with_address += 1
        n, element = buffer.n, buffer.element
        kind = f"memref<?x{element}>"
        text += f"\n%mark{n} = arith.constant {n % 50 + 70} : {element}\n"
        yielded = f"scf.yield %any{n} : {kind}"
        return buffer, text + self.random.choice(
            [
                poke(f"%b{n}", buffer.kind, f"%mark{n}", element, n),
                f"func.call @poke_{element}(%any{n}, %mark{n}) : ({kind}, {element}) -> ()",
                f"%same{n} = scf.if %true -> {kind} {{ {yielded} }} else {{ {yielded} }}\n"
                + poke(f"%same{n}", kind, f"%mark{n}", element, n),
            ]
        )

    def ending(self, buffer):
        """Adds its misalignment and its contents to the total, and frees it."""
        n, element = buffer.n, buffer.element
        return f"""%address{n} = func.call @address_{element}(%any{n}) : (memref<?x{element}>) -> index
          %mask{n} = arith.constant {buffer.alignment - 1} : index
          %low{n} = arith.andi %address{n}, %mask{n} : index
          %misaligned{n} = arith.index_cast %low{n} : index to i64
          affine.for %i = 0 to {buffer.length} {{
            %x = affine.load %b{n}[%i] : {buffer.kind}
            %wide = arith.extui %x : {element} to i64
            %before = affine.load %total[] : memref<i64>
            %scaled = arith.muli %before, %prime : i64
            %sum = arith.addi %scaled, %wide : i64
            %after = arith.addi %sum, %misaligned{n} : i64
            affine.store %after, %total[] : memref<i64> }}
          memref.dealloc %b{n} : {buffer.kind}"""
