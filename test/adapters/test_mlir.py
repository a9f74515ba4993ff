"""The pass under mlir-opt, and its output under mlir-cpu-runner."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from random_flows import RandomFlow
from random_programs import RandomProgram, poke, with_real_addresses

ROOT = Path(__file__).parents[2]
PLUGIN = Path(os.environ.get("SNUGFIT_BUILD", ROOT / "build")) / "lib" / "SnugfitMlir.so"
TO_LLVM = (
    "convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-vector-to-llvm,"
    "convert-complex-to-llvm,finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,"
    "reconcile-unrealized-casts"
)
ALGORITHMS = ["snugfit", "best-fit", "trivial"]


def tool(command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=False, timeout=120)


def opt(text, passes):
    return tool(["mlir-opt-19", f"--load-pass-plugin={PLUGIN}", f"--pass-pipeline=builtin.module({passes})"], text)


def output_of(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def plan(text, options=""):
    return output_of(opt(text, f"snugfit-plan{{{options}}}"))


def execute(text, result="i64"):
    return tool(["mlir-cpu-runner-19", f"--entry-point-result={result}"], output_of(opt(text, TO_LLVM)))


def arena_size(text):
    return int(re.search(r"snugfit.arena_size = (\d+)", text)[1])


def offsets(text):
    return [int(offset) for offset in re.findall(r"constant (\d+) : index\n.*memref.view", text)]


def function(body, arguments=""):
    return f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"


def alloc(name, size, alignment=1):
    return f"%{name} = memref.alloc() {{alignment = {alignment}}} : memref<{size}xi8>\n"


def free(name, size):
    return f"memref.dealloc %{name} : memref<{size}xi8>\n"


FIVE_BUFFERS = "".join(
    [
        *(alloc("a", 128, 128), alloc("b", 56), alloc("c", 128, 128), free("b", 56)),
        *(alloc("d", 64, 128), alloc("e", 64, 256), free("a", 128), free("c", 128), free("d", 64), free("e", 64)),
    ]
)


@pytest.mark.parametrize(("options", "size"), [("", 448), ("algorithm=best-fit", 576), ("algorithm=trivial", 576)])
def test_five_aligned_buffers(options, size):
    planned = plan(function(FIVE_BUFFERS), options)
    assert f"memref.alloc() {{alignment = 256 : i64}} : memref<{size}xi8>" in planned
    assert [planned.count(f"memref.{op}") for op in ("alloc", "dealloc", "view")] == [1, 1, 5]
    assert all(at % alignment == 0 for at, alignment in zip(offsets(planned), [128, 1, 128, 128, 256], strict=True))


def test_an_unused_buffer_lives_from_its_alloc_to_its_dealloc():
    apart = function(alloc("a", 8) + free("a", 8) + alloc("b", 8) + free("b", 8))
    touching = function(alloc("a", 8) + alloc("b", 8) + free("a", 8) + free("b", 8))
    assert [arena_size(plan(apart, f"algorithm={name}")) for name in ALGORITHMS] == [8, 8, 16]
    assert [arena_size(plan(touching, f"algorithm={name}")) for name in ALGORITHMS] == [16, 16, 16]


def test_arena_takes_the_least_common_multiple_of_the_alignments():
    body = alloc("a", 1, 6) + "%b = memref.alloc() {alignment = 2} : memref<f64>\nmemref.dealloc %b : memref<f64>\n"
    assert "{alignment = 24 : i64}" in plan(function(body + free("a", 1)))


@pytest.mark.parametrize(
    "element",
    "i1 i24 i64 i128 i192 index bf16 f80 complex<f32> vector<3xf32> vector<3x5xi16> vector<4xi24> vector<f64>".split(),
)
def test_elements_have_the_room_that_llvm_gives_them(element):
    kind = f"memref<7x{element}>"
    text = f"""func.func @main() -> i64 {{
      %a = memref.alloc() : {kind}
      memref.dealloc %a : {kind}
      %zero = arith.constant 0 : i64
      return %zero : i64 }}"""
    lowered = output_of(opt(text, TO_LLVM))
    size = re.search(r"(%\d+) = llvm.ptrtoint", lowered)[1]
    asked = re.sub(r"llvm.return %\d+", f"llvm.return {size}", lowered)
    assert int(output_of(execute(asked))) == arena_size(plan(text))


def pair(kind, operands="()"):
    return f"%a = memref.alloc{operands} : {kind}\nmemref.dealloc %a : {kind}"


def used(*lines):
    return "\n".join([alloc("a", 8), CAST, *lines, free("a", 8)])


def address_of(name, kind="memref<?xi8>"):
    return f"%p = memref.extract_aligned_pointer_as_index {name} : {kind} -> index"


ANY, STRIDED = "memref<?xi8>", "memref<?xi8, strided<[1]>>"
LOOP = "%r = scf.for %i = %n to %n step %n"
ONE = alloc("a", 8) + free("a", 8)
CAST = "%v = memref.cast %a : memref<8xi8> to memref<?xi8>\n"
NEW = alloc("a", 8) + CAST
EITHER = f"%e = arith.select %c, %v, %other : {ANY}\n"
DECLARED = f"func.call @declared(%v) : ({ANY}) -> ()\n"
LEFT_ALONE = [
    ("dynamic-shape", pair("memref<?xi8>", "(%n)")),
    ("layout", pair("memref<4xi8, strided<[2]>>")),
    ("element-type", pair("memref<4xvector<[4]xf32>>")),
    ("element-type", pair("memref<4xmemref<4xi8>>")),
    ("too-large", pair("memref<4294967296x4294967296xf32>")),
    ("escapes", alloc("a", 8) + CAST + "memref.store %v, %slot[] : memref<memref<?xi8>>\n" + free("a", 8)),
    ("escapes", alloc("a", 8) + CAST + free("a", 8) + "%x = memref.load %v[%n] : memref<?xi8>"),
    ("escapes", alloc("a", 8) + "%b = memref.realloc %a : memref<8xi8> to memref<9xi8>\n" + free("a", 8)),
    ("escapes", f"{LOOP} iter_args(%s = %other) -> {ANY} {{ {NEW} scf.yield %v : {ANY} }}"),
    ("escapes", f"{LOOP} iter_args(%s = %other) -> {ANY} {{ {NEW} {EITHER} scf.yield %e : {ANY} }}"),
    ("escapes", f"scf.execute_region {{ {NEW} cf.br ^b ^b: %x = memref.load %v[%n] : {ANY} scf.yield }}"),
    ("dealloc", NEW + DECLARED),
    ("dealloc", NEW + DECLARED + "scf.if %c {" + free("a", 8) + "}"),
    ("dealloc", NEW + f"call @release(%v) : ({ANY}) -> ()"),
    ("dealloc", NEW + f"call @brief(%v) : ({ANY}) -> ()"),
    ("dealloc", NEW + f"{EITHER} memref.dealloc %e : {ANY}"),
    ("dealloc", NEW + f"%s = call @identity(%v) : ({ANY}) -> {ANY} memref.dealloc %s : {ANY}"),
    ("concurrent", pair("memref<4xi8, #gpu.address_space<workgroup>>")),
    ("concurrent", pair("memref<4xi8, 3>") + " gpu.barrier"),
    ("concurrent", f"scf.parallel (%i) = (%n) to (%n) step (%n) {{ scf.if %c {{ {ONE} }} }}"),
    ("concurrent", f"scf.forall (%i) in (4) {{ {ONE} }}"),
    ("concurrent", f"affine.parallel (%i) = (0) to (4) {{ {ONE} }}"),
    ("concurrent", f"%t = async.execute {{ {ONE} async.yield }}"),
    ("concurrent", f"omp.parallel {{ {ONE} omp.terminator }}"),
    ("address", used(address_of("%v"))),
    ("address", used(f"%s = arith.select %c, %v, %other : {ANY}", address_of("%s"))),
    ("address", used(f"%s = scf.execute_region -> {ANY} {{ scf.yield %v : {ANY} }}", address_of("%s"))),
    ("address", used(f"{LOOP} iter_args(%s = %v) -> {ANY} {{ {address_of('%s')} scf.yield %other : {ANY} }}")),
    ("address", used(f"{LOOP} iter_args(%s = %other) -> {ANY} {{ {address_of('%s')} scf.yield %v : {ANY} }}")),
    ("address", used(f"scf.execute_region {{ cf.br ^b(%v : {ANY}) ^b(%s: {ANY}): {address_of('%s')} scf.yield }}")),
    ("address", used(f"%s = memref.transpose %v (i) -> (i) : {ANY} to {STRIDED}", address_of("%s", STRIDED))),
    ("address", used(f"call @recursive(%v) : ({ANY}) -> ()")),
    ("address", used(f"%s = call @identity(%v) : ({ANY}) -> {ANY}", address_of("%s"))),
    ("unknown-use", used(f"%s = bufferization.clone %v : {ANY} to {ANY}")),
    ("unknown-use", used(f"%s = builtin.unrealized_conversion_cast %v : {ANY} to !llvm.ptr")),
    ("unknown-use", used(f"%s = memref.cast %v : {ANY} to memref<*xi8>", "gpu.host_register %s : memref<*xi8>")),
    ("unknown-use", used(f"%f = constant @recursive : ({ANY}) -> ()", f"call_indirect %f(%v) : ({ANY}) -> ()")),
    ("unknown-use", used(f"call @keep(%v, %slot) : ({ANY}, memref<{ANY}>) -> ()")),
]
CALLEES = f"""
  func.func private @declared({ANY})
  func.func private @brief({ANY} {{llvm.nocapture}})
  func.func @release(%m: {ANY}) {{ memref.dealloc %m : {ANY} return }}
  func.func @identity(%m: {ANY}) -> {ANY} {{ return %m : {ANY} }}
  func.func @recursive(%m: {ANY}) {{ call @recursive(%m) : ({ANY}) -> () {address_of("%m")} return }}
  func.func @keep(%m: {ANY}, %slot: memref<{ANY}>) {{ memref.store %m, %slot[] : memref<{ANY}> return }}
  func.func @assume(%m: {ANY}) {{ memref.assume_alignment %m, 128 : {ANY} return }}"""


@pytest.mark.parametrize(("kind", "body"), LEFT_ALONE)
def test_left_alone_with_a_remark(kind, body):
    text = function(body, f"%n: index, %c: i1, %slot: memref<{ANY}>, %other: {ANY}") + CALLEES
    done = opt(text, "snugfit-plan{statistics}")
    assert output_of(done) == output_of(opt(text, ""))
    assert done.stderr.count("remark: snugfit-plan: left alone because") == 1
    assert re.findall(r"([a-z-]+)=[1-9]", done.stderr) == [kind]


def test_a_callee_is_read_only_by_a_pass_on_its_module():
    text = function(used(f"%s = call @identity(%v) : ({ANY}) -> {ANY}")) + CALLEES
    assert arena_size(plan(text)) == 8
    assert "unknown-use=1" in opt(text, "func.func(snugfit-plan{statistics})").stderr


@pytest.mark.parametrize(
    ("body", "alignment"),
    [
        (used(), 1),
        (pair("memref<8xi8>"), 16),
        (alloc("a", 8, 0) + free("a", 8), 16),
        (used(f"call @declared(%v) : ({ANY}) -> ()"), 16),
        (used(f"memref.assume_alignment %v, 64 : {ANY}"), 64),
        (used(f"call @assume(%v) : ({ANY}) -> ()"), 128),
        (used(f"%s = memref.view %v[%n][] : {ANY} to memref<2xf32>"), 4),
        (used("%s = vector.type_cast %a : memref<8xi8> to memref<vector<8xi8>>"), 8),
    ],
)
def test_alignment_that_the_program_may_assume(body, alignment):
    assert f"snugfit.arena_alignment = {alignment} :" in plan(function(body, "%n: index") + CALLEES)


def test_arena_is_freed_on_every_return():
    text = f"func.func @f(%c: i1) {{ cf.cond_br %c, ^x, ^y\n^x: {ONE} return\n^y: {pair('memref<3xi8>')} return }}"
    planned = plan(text.replace("%a", "%b", 2))
    assert arena_size(planned) == 8
    assert len(re.findall(r"memref.dealloc %alloc : memref<8xi8>\s+return", planned)) == 2


def test_runs_on_a_module_or_on_each_function():
    text = "func.func private @declared()\n" + function(FIVE_BUFFERS) + function(ONE).replace("@f", "@g")
    assert output_of(opt(text, "func.func(snugfit-plan{algorithm=best-fit})")) == plan(text, "algorithm=best-fit")
    assert re.findall(r"arena_size = (\d+)", plan(text)) == ["448", "8"]


def test_argument_that_is_just_large_enough():
    planned = plan(function(FIVE_BUFFERS, "%arena: memref<448xi8>"), "arena-mode=arg")
    assert planned.count("memref.view %arg0") == 5
    assert "alloc" not in planned
    assert "snugfit.arena_alignment = 256" in planned


@pytest.mark.parametrize(
    ("arguments", "extra", "message"),
    [
        ("", "", "needs a first argument"),
        ("%arena: memref<448xf32>", "", "must be memref<Nxi8>"),
        ("%arena: memref<448xi8, 1>", "", "must be memref<Nxi8>"),
        ("%arena: memref<448xi8, strided<[2]>>", "", "must be memref<Nxi8>"),
        ("%arena: memref<448xi8>, %x: index {snugfit.arena}", "", "argument 1 is marked snugfit.arena"),
        ("%arena: index", "", "must be memref<Nxi8>"),
        ("%arena: memref<447xi8>", "", "has 447 bytes and the plan needs 448; no plan needs fewer than 448"),
        ("%arena: memref<448xi8>", free("arena", 448), "already in use"),
    ],
)
def test_bad_arena_argument(arguments, extra, message):
    done = opt(function(FIVE_BUFFERS + extra, arguments), "snugfit-plan{arena-mode=arg}")
    assert done.returncode == 1
    assert message in done.stderr


@pytest.mark.parametrize(("given", "runs"), [(448, True), (447, False)])
def test_dynamic_argument_is_checked_on_entry(given, runs):
    caller = f"""func.func @main() -> i64 {{
      %size = arith.constant {given} : index
      %arena = memref.alloca(%size) {{alignment = 256}} : memref<?xi8>
      call @f(%arena) : (memref<?xi8>) -> ()
      %zero = arith.constant 0 : i64
      return %zero : i64 }}"""
    planned = plan(function(FIVE_BUFFERS, "%arena: memref<?xi8>") + caller, "arena-mode=arg")
    assert (execute(planned).returncode == 0) == runs


@pytest.mark.parametrize(("shift", "runs"), [(256, True), (128, False)])
def test_alignment_of_the_argument_is_checked_on_entry(shift, runs):
    caller = f"""func.func @main() -> i64 {{
      %shift = arith.constant {shift} : index
      %room = memref.alloca() {{alignment = 256}} : memref<1024xi8>
      %arena = memref.view %room[%shift][] : memref<1024xi8> to memref<448xi8>
      call @f(%arena) : (memref<448xi8>) -> ()
      %zero = arith.constant 0 : i64
      return %zero : i64 }}"""
    planned = plan(function(FIVE_BUFFERS, "%arena: memref<448xi8>") + caller, "arena-mode=arg")
    assert (execute(planned).returncode == 0) == runs


def test_problem_past_the_limit_is_an_error():
    huge = 2**61
    done = opt(function(alloc("a", huge) + alloc("b", huge) + free("a", huge) + free("b", huge)), "snugfit-plan")
    assert done.returncode == 1
    assert "error: snugfit-plan: @f: " in done.stderr


def write(name, size=8):
    return f"linalg.fill ins(%byte : i8) outs(%{name} : memref<{size}xi8>)\n"


def copy(source, target):
    return f"memref.copy %{source}, %{target} : memref<8xi8> to memref<8xi8>\n"


def flow(body):
    return function(body, "%c: i1, %n: index, %byte: i8") + CALLEES


def made(name, size=8):
    return alloc(name, size) + write(name, size)


def either(first, second):
    arms = [f"{{ {body} scf.yield %{name} : memref<8xi8> }}" for body, name in (first, second)]
    return f"%r = scf.if %c -> memref<8xi8> {arms[0]} else {arms[1]}\n"


FOUR = "".join(alloc(name, 8) for name in "abde") + write("a") + copy("a", "b") + copy("b", "d") + copy("d", "e")
SELECT = "%s = arith.select %c, %a, %b : memref<8xi8>\n"
THEN_B = made("b") + free("b", 8) + free("a", 8)
TAG = "%tag = memref.alloca() : memref<1xi32> %far = memref.alloca() : memref<8xi8, 2>\n"
LIFETIMES = {
    "late deallocs": (FOUR + "".join(free(name, 8) for name in "abde"), 16),
    "no deallocs": (FOUR, 16),
    "freed in both arms": (NEW + f"scf.if %c {{ {DECLARED} {free('a', 8)} }} else {{ {free('a', 8)} }}", 8),
    "freed through a result": (NEW + either((DECLARED, "a"), ("", "a")) + free("r", 8), 8),
    "a select holds both": (made("a") + made("b") + SELECT + made("d") + write("s"), 24),
    "and then neither": (made("a") + made("b") + SELECT + write("s") + made("d", 16) + free("a", 8), 16),
    "the arms' results share": (either((made("a"), "a"), (made("b"), "b")) + write("r") + free("r", 8), 8),
    "a result outlives its arm": (either((made("a"), "a"), (made("b"), "b")) + made("d") + write("r"), 16),
    "allocated ahead of the arms": (
        alloc("a", 8) + alloc("b", 8) + f"scf.if %c {{ {write('a')} }} else {{ {write('b')} }}" + free("a", 8),
        8,
    ),
    "dead in the other arm": (made("a") + f"scf.if %c {{ {made('b')} }} else {{ {write('a')} }}", 8),
    "live through the arms": (made("a") + f"scf.if %c {{ {made('b')} }} else {{ {write('a')} }}" + write("a"), 16),
    "a loop uses it again": (made("a") + f"scf.for %i = %n to %n step %n {{ {write('a')} {made('b')} }}", 16),
    "a declared callee may keep it": (NEW + DECLARED + THEN_B, 16),
    "unless it says that it does not": (NEW + DECLARED.replace("declared", "brief") + THEN_B, 8),
    "so may a task": (made("a") + f"%t = async.execute {{ {write('a')} async.yield }}" + THEN_B, 16),
    "and a DMA": (
        made("a")
        + TAG
        + "memref.dma_start %a[%n], %far[%n], %n, %tag[%n] : memref<8xi8>, memref<8xi8, 2>, memref<1xi32>\n"
        + THEN_B,
        16,
    ),
}


@pytest.mark.parametrize("name", LIFETIMES)
def test_lifetimes(name):
    body, size = LIFETIMES[name]
    planned = plan(flow(body)).split("func.func private")[0]
    assert arena_size(planned) == size
    assert [planned.count(f"memref.{op}") for op in ("alloc(", "dealloc")] == [1, 1]


def test_a_shared_dealloc_keeps_all_its_buffers():
    body = either((made("a"), "a"), (made("b") + address_of("%b", "memref<8xi8>"), "b")) + free("r", 8)
    done = opt(flow(body), "snugfit-plan{statistics}")
    assert output_of(done) == output_of(opt(flow(body), ""))
    assert re.findall(r"([a-z-]+)=[1-9]", done.stderr) == ["dealloc", "address"]


SPACES = "\n".join(
    pair(kind).replace("%a", f"%a{at}")
    for at, kind in enumerate(["memref<256xf32, 1>", "memref<32xi8>", "memref<256xf32, 1>", 'memref<4xi8, "dram">'])
)


def test_each_memory_space_has_an_arena():
    done = opt(function(SPACES), "snugfit-plan{statistics}")
    planned = output_of(done)
    assert sorted(re.findall(r"memref.alloc.*memref<(.*)>", planned)) == ["1024xi8, 1", "32xi8", '4xi8, "dram"']
    assert arena_size(planned) == 32
    assert "snugfit.arenas = [{alignment = 16 : i64, memory_space = 1 : i64, size = 1024 : i64}, " in planned
    assert "memory space 1: arena=1024 lower-bound=1024 planned=2" in done.stderr


def test_a_space_with_no_dealloc_gains_none():
    text = "func.func @main() -> i64 { %a = memref.alloc() : memref<i64, 1> %x = arith.constant 7 : i64 "
    text += "memref.store %x, %a[] : memref<i64, 1> %y = memref.load %a[] : memref<i64, 1> return %y : i64 }"
    assert "memref.view" in plan(text)
    assert int(output_of(execute(plan(text)))) == 7


def test_only_a_marked_argument_is_a_further_arena():
    arguments = '%arena: memref<32xi8>, %data: memref<4xi8, "dram">, %fast: memref<?xi8, 1> {snugfit.arena}'
    done = opt(function(SPACES, arguments), "snugfit-plan{arena-mode=arg statistics}")
    assert re.findall(r"memref.view (%arg\d)", output_of(done)) == ["%arg2", "%arg0", "%arg2"]
    assert "memory-space=1" in done.stderr


@pytest.mark.parametrize(
    ("capacity", "status", "message"),
    [
        ("1KiB", 0, ""),
        ("32,1:1024", 0, ""),
        ("1:1023", 1, "the capacity of memory space 1 is too small: it has 1023 bytes and the plan needs 1024"),
        ("1024,0:31", 1, "the capacity is too small: it has 31 bytes"),
        ("2:8", 0, "warning: snugfit-plan: capacity: no alloc is in memory space 2"),
        ("1:lots", 1, "error: snugfit-plan: capacity: "),
        ("1:8,1:9", 1, "'1:9' is a second limit"),
    ],
)
def test_capacity(capacity, status, message):
    done = opt(function(SPACES), f"snugfit-plan{{capacity={capacity}}}")
    assert done.returncode == status
    assert message in done.stderr if message else not done.stderr


def test_capacity_holds_in_each_thread():
    text = "".join(function(ONE).replace("@f", f"@f{at}") for at in range(4))
    assert "is too small" in opt(text, "func.func(snugfit-plan{capacity=7})").stderr


def test_a_failure_points_at_the_source():
    body = made("a", 100) + made("b", 30) + write("a", 100) + made("d", 60)
    notes = re.findall(r"<stdin>:(\d+):\d+: note: (.*)", opt(flow(body), "snugfit-plan{capacity=120}").stderr)
    assert notes == [
        ("5", "the busiest point, with 130 bytes live"),
        ("2", "live there: 100 bytes"),
        ("4", "live there: 30 bytes"),
        ("4", "the rest fits without this buffer: 30 bytes"),
    ]


def test_a_failure_of_a_baseline_says_that_the_solver_fits():
    assert "algorithm=snugfit fits" in opt(flow(FOUR), "snugfit-plan{capacity=16 algorithm=trivial}").stderr


def test_bare_pointers_reach_their_own_buffers():
    kind = "memref<4xi64>"
    text = f"""func.func @main() -> i64 {{
      %first = arith.constant 1100 : i64
      %second = arith.constant 22 : i64
      %a = memref.alloc() : {kind}
      %b = memref.alloc() : {kind}
      {poke("%a", kind, "%first", "i64", 1)}
      {poke("%b", kind, "%second", "i64", 2)}
      %x = affine.load %a[0] : {kind}
      %y = affine.load %b[0] : {kind}
      memref.dealloc %a : {kind}
      memref.dealloc %b : {kind}
      %sum = arith.addi %x, %y : i64
      return %sum : i64 }}"""
    assert int(output_of(execute(plan(text)))) == 1122


@pytest.mark.parametrize("frees", [True, False])
def test_later_loop_fusion_keeps_buffers_that_share_bytes_apart(frees):
    """%c takes the bytes of %a, and would run ahead of it in a fused loop."""
    text = """func.func @fill(%m: memref<8xi32>) {
      %three = arith.constant 3 : i32
      linalg.fill ins(%three : i32) outs(%m : memref<8xi32>)
      return }
    func.func @main() -> i64 {
      %a = memref.alloc() : memref<8xi32>
      call @fill(%a) : (memref<8xi32>) -> ()
      %b = memref.alloc() : memref<8xi64>
      affine.for %i = 0 to 8 {
        %x = affine.load %a[%i] : memref<8xi32>
        %y = arith.extui %x : i32 to i64
        affine.store %y, %b[%i] : memref<8xi64> }
      memref.dealloc %a : memref<8xi32>
      %c = memref.alloc() : memref<8xi64>
      affine.for %i = 0 to 8 {
        %x = affine.load %b[%i] : memref<8xi64>
        %y = arith.muli %x, %x : i64
        affine.store %y, %c[%i] : memref<8xi64> }
      memref.dealloc %b : memref<8xi64>
      %result = affine.load %c[7] : memref<8xi64>
      memref.dealloc %c : memref<8xi64>
      return %result : i64 }"""
    planned = plan(text if frees else re.sub("memref.dealloc.*", "", text))
    unfenced = re.sub("memref.assume_alignment.*", "", planned)
    results = [
        output_of(execute(output_of(opt(each, "func.func(affine-loop-fusion)")))) for each in (planned, unfenced)
    ]
    assert int(results[0]) == 9 != int(results[1])


def test_later_loop_fusion_moves_no_write_ahead_of_a_lifetime():
    """%c takes the bytes of %a, and fusing its loop with the first would overwrite %a before it is read."""
    text = """func.func @fill(%m: memref<8xi64>) {
      %three = arith.constant 3 : i64
      linalg.fill ins(%three : i64) outs(%m : memref<8xi64>)
      return }
    func.func @main() -> i64 {
      %a = memref.alloc() : memref<8xi64>
      %c = memref.alloc() : memref<8xi64>
      %t = memref.alloca() : memref<8xi64>
      %five = arith.constant 5 : i64
      call @fill(%a) : (memref<8xi64>) -> ()
      affine.for %i = 0 to 8 { affine.store %five, %t[%i] : memref<8xi64> }
      %first = affine.load %t[0] : memref<8xi64>
      %old = affine.load %a[0] : memref<8xi64>
      affine.for %i = 0 to 8 {
        %x = affine.load %t[%i] : memref<8xi64>
        affine.store %x, %c[%i] : memref<8xi64> }
      %new = affine.load %c[7] : memref<8xi64>
      %sum = arith.addi %first, %old : i64
      %result = arith.addi %sum, %new : i64
      return %result : i64 }"""
    planned = plan(text)
    assert arena_size(planned) == 64
    assert int(output_of(execute(output_of(opt(planned, "func.func(affine-loop-fusion)"))))) == 13


def checksum(text):
    """MLIR 19 cannot lower a dealloc outside the default space."""
    return output_of(execute(re.sub(r"memref.dealloc \S+ : memref<\w+, 1>", "", with_real_addresses(text))))


@pytest.mark.parametrize("seed", range(6))
def test_random_programs_compute_the_same(seed):
    program = RandomProgram(seed)
    expected = checksum(program.text)
    plans = [plan(program.text, f"algorithm={name} work-limit=50000") for name in ALGORITHMS]
    assert [planned.count("memref.alloc(") for planned in plans] == [1 + program.with_address] * 3
    assert [checksum(planned) for planned in plans] == [expected] * 3
    assert arena_size(plans[0]) == min(map(arena_size, plans))
    assert checksum(output_of(opt(plans[0], "inline,canonicalize,cse,loop-invariant-code-motion"))) == expected


@pytest.mark.parametrize("seed", range(int(os.environ.get("SNUGFIT_FLOWS", "6"))))
def test_random_flows_compute_the_same(seed):
    text = RandomFlow(seed, frees=seed % 3 > 0).text
    expected, planned = checksum(text), plan(text, "work-limit=20000")
    assert planned.count("memref.dealloc") <= planned.count("memref.alloc(") <= 2
    assert checksum(planned) == expected
    later = "inline,canonicalize,cse,loop-invariant-code-motion,func.func(affine-loop-fusion,affine-scalrep)"
    # Now and then MLIR's fusion miscompiles the program even without the pass.
    fused = checksum(output_of(opt(planned, later)))
    assert fused == expected or fused == checksum(output_of(opt(text, later)))


def test_random_flows_notice_buffers_that_overlap():
    text = RandomFlow(1).text
    piled = re.sub(r"constant \d+( : index\n.*memref.view)", r"constant 0\1", plan(text, "work-limit=20000"))
    assert checksum(piled) != checksum(text)


def with_first_buffer_at(planned, offset):
    """The arena grows, so that the buffer stays inside it."""
    size = arena_size(planned)
    moved = re.sub(r"constant \d+( : index\n.*memref.view)", rf"constant {offset}\1", planned, count=1)
    return moved.replace(f"memref<{size}xi8>", f"memref<{size + 1024}xi8>")


def test_random_programs_notice_one_moved_offset():
    text = RandomProgram(0).text
    expected, planned = checksum(text), plan(text, "work-limit=50000")
    free_and_aligned = arena_size(planned) // 64 * 64 + 64
    assert checksum(with_first_buffer_at(planned, free_and_aligned)) == expected
    assert checksum(with_first_buffer_at(planned, free_and_aligned + 4)) != expected
    assert checksum(with_first_buffer_at(planned, offsets(planned)[1])) != expected


@pytest.mark.parametrize("frees", ["", ",func.func(buffer-deallocation)", ",buffer-deallocation-pipeline"])
def test_bufferized_perceptron_computes_the_same(frees):
    passes = "inline,canonicalize,one-shot-bufferize,canonicalize" + frees
    text = output_of(opt((ROOT / "examples" / "perceptron.mlir").read_text(), passes))
    plans = [plan(text, f"algorithm={name}") for name in ALGORITHMS]
    assert plans[0].count("memref.view") == 12
    assert [output_of(execute(planned, "f32")) for planned in plans] == [output_of(execute(text, "f32"))] * 3
    assert arena_size(plans[0]) <= arena_size(plans[1]) < arena_size(plans[2])
