"""Programs run with every tensor in the planned arena, in the given order, the planned one and random ones."""

import copy
import operator
import random
from graphlib import TopologicalSorter

import pytest
import torch
import torchvision
import transformers
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._pytree import tree_leaves

import snugfit
from snugfit.torch import Graph, ModelError, _aten, open_model, training_step
from snugfit.torch._program import Call

aten = torch.ops.aten


class InArena(torch.fx.Interpreter):
    """Views and mutations act on the arena itself, and each buffer is spoiled as soon as the plan lets go of it."""

    def __init__(self, module, graph, result):
        super().__init__(module)
        problem, self.owners = graph.problem, graph.owners
        self.bytes = bytearray(b"\xff" * (result.peak + 128))
        self.start = -torch.frombuffer(self.bytes, dtype=torch.uint8).data_ptr() % 64
        self.whole = torch.frombuffer(self.bytes, dtype=torch.uint8, offset=self.start)
        self.places = dict(zip(problem.names, zip(result.offsets.tolist(), problem.size, strict=True), strict=True))
        lower, upper = snugfit.lifetimes(problem, result.order)
        self.lives = [*zip(problem.names, lower, upper, strict=True)]
        order = range(len(graph.nodes)) if result.order is None else result.order
        self.ends = {graph.nodes[at]: time + 1 for time, at in enumerate(order)}

    def run_node(self, node):
        value = super().run_node(node)
        if isinstance(value, torch.Tensor):
            value = self.placed(node.name, value, node)
        elif isinstance(value, list | tuple) and node.op != "output":
            pickers = {user.args[1]: user.name for user in reversed(node.users) if user.target is operator.getitem}
            value = [self.placed(pickers.get(at), each, node) for at, each in enumerate(value)]
        if node in self.ends and self.ends[node] < max(self.ends.values()):
            self.spoil(self.ends[node])
        return value

    def placed(self, name, value, node):
        if name not in self.owners or value.numel() == 0:
            return value
        offset, size = self.places[self.owners[name]]
        at = value.untyped_storage().data_ptr() - self.whole.data_ptr()
        if 0 <= at < len(self.whole):
            assert at == offset, f"{name} is a view of another buffer"
            assert self.owners[name] != name or node.target is operator.getitem, f"{name} is a view"
            return value
        assert self.owners[name] == name or isinstance(node.target, torch._ops.HigherOrderOperator), f"{name} is a copy"
        room = torch.frombuffer(self.bytes, dtype=value.dtype, offset=self.start + offset, count=size // value.itemsize)
        return room.as_strided(value.shape, value.stride()).copy_(value)

    def spoil(self, time):
        live = [self.places[name] for name, lower, upper in self.lives if lower < time < upper]
        top = 0
        for offset, size in [*sorted(live), (len(self.whole), 0)]:
            self.whole[top:offset] = 255
            top = max(top, offset + size)


def shuffled(problem, seed):
    """The same problem, planned in a random order that its graph allows."""
    writers = {buffer: at for at, each in enumerate(problem.operators) for buffer in each.writes}
    earlier = {
        at: [*each.after, *(writers[b] for b in each.reads if b in writers)]
        for at, each in enumerate(problem.operators)
    }
    sorter, ready, order, chance = TopologicalSorter(earlier), [], [], random.Random(seed)
    sorter.prepare()
    while sorter.is_active():
        ready += sorter.get_ready()
        order.append(ready.pop(chance.randrange(len(ready))))
        sorter.done(order[-1])
    lower, upper = snugfit.lifetimes(problem, order)
    result = snugfit.solve(lower=lower, upper=upper, size=problem.size, alignment=64, work_limit=1000)
    result.order = order
    return result


def arguments_of(exported, inputs):
    state, given = exported.state_dict | exported.constants, iter(inputs)
    return [state[each.target] if each.target else next(given) for each in exported.graph_signature.input_specs]


def outputs_of(run, arguments):
    """With what became of the arguments outside the arena."""
    torch.manual_seed(1)
    copies = [each.detach().clone() for each in arguments]
    with torch.no_grad():
        return tree_leaves(run(*copies)), copies


def prove(program, arguments, shuffles=2, **keywords):
    """Gives the peaks in the given order and in the planned one."""
    module = getattr(program, "graph_module", program)
    expected, expected_state = outputs_of(module, arguments)
    graph = Graph(program, **keywords)
    results = [snugfit.solve(graph.problem, reorder=reorder, work_limit=200_000) for reorder in (False, True)]
    for result in [*results, *(shuffled(graph.problem, seed) for seed in range(shuffles))]:
        graph.reorder(result.order)
        outputs, state = outputs_of(InArena(module, graph, result).run, arguments)
        torch.testing.assert_close(outputs, expected, rtol=0, atol=0)
        for node, ours, theirs in zip(module.graph.find_nodes(op="placeholder"), state, expected_state, strict=True):
            assert node.name in graph.owners or torch.equal(ours, theirs), node.name
    return results[0].peak, results[1].peak


def export(function, *inputs, **keywords):
    module = type("Function", (torch.nn.Module,), {"forward": lambda _, *given: function(*given)})()
    return torch.export.export(module, inputs, **keywords)


def same_graph(first, second):
    return all(getattr(first, name) == getattr(second, name) for name in ("names", "size", "operators", "outputs"))


class Tangled(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = torch.nn.Linear(8, 16), torch.nn.BatchNorm1d(16)
        self.register_buffer("total", torch.zeros(4, 16))

    def forward(self, x):
        before = self.total * 2 + self.norm.running_mean
        y = self.norm(self.linear(x)).relu_()
        copied, viewed = y.t().reshape(-1), y.reshape(2, 32).contiguous().to(torch.float32)
        self.total.add_(y)
        chosen = torch.cond(x.sum() > 0, lambda a: a.sin() + 1, lambda a: a.cos(), (viewed,))
        with torch.no_grad():
            doubled = (chosen + 1) * 2
        viewed[0] = 1
        copied[1] = 2
        left, right = y.split(8, 1)
        noisy = torch.nn.functional.dropout(doubled, 0.5, training=True) + torch.rand(32)
        return before, torch.cat([left, right]).max(0)[0], copied, noisy, torch.randn(3), self.total + 1


@pytest.mark.parametrize("form", ["exported", "functional"])
@pytest.mark.parametrize("in_place", [False, True])
def test_views_mutations_bodies_and_random_numbers(form, in_place, tmp_path):
    inputs = (torch.randn(4, 8),)
    exported = torch.export.export(Tangled(), inputs)
    exported = exported.run_decompositions({}) if form == "functional" else exported
    torch.export.save(exported, tmp_path / "m.pt2")
    assert same_graph(snugfit.load(tmp_path / "m.pt2", in_place=in_place), Graph(exported, in_place=in_place).problem)
    prove(exported, arguments_of(exported, inputs), shuffles=10, in_place=in_place)


STEPS = [
    lambda a, b: a + b,
    lambda a, _: a.sin(),
    lambda a, _: a.t(),
    lambda a, _: a.reshape(2, 8).reshape(4, 4),
    lambda a, _: a.contiguous(),
    lambda a, _: a.flatten().view(4, 4).to(torch.float32),
    lambda a, b: a.add_(b.clone()),
    lambda a, _: a.mul_(0.5),
    lambda a, b: (a[1].copy_(b[2].clone()), a)[1],
    lambda a, b: torch.mul(b.cos(), 2, out=a),
    lambda a, b: a @ b.tanh(),
    lambda a, b: torch.cat([a, b]).chunk(2)[1],
    lambda a, _: a * torch.rand(4),
    lambda a, _: torch.einsum("ij->ji", a),
    lambda a, b: torch.einsum("ij->j", a) + torch.einsum("ii", b) + torch.meshgrid(a[0], b[0], indexing="ij")[1],
    lambda a, _: torch.cartesian_prod(a.flatten()).view(4, 4).to_dense().conj_physical(),
]


@pytest.mark.parametrize("seed", range(30))
def test_random_programs(seed):
    def program(*inputs):
        chance, values = random.Random(seed), [each + 1 for each in inputs]
        for _ in range(25):
            values.append(chance.choice(STEPS)(*chance.choices(values, k=2)))
        return [each * 1 for each in chance.sample(values, 4)]

    inputs = [torch.randn(4, 4), torch.randn(4, 4)]
    traced = export(program, *inputs) if seed % 2 else make_fx(program, tracing_mode="fake")(*inputs)
    prove(traced, inputs, shuffles=5, in_place=seed % 3 == 0)


def small_bert():
    config = transformers.BertConfig(
        vocab_size=500, hidden_size=64, num_hidden_layers=2, num_attention_heads=2, intermediate_size=256
    )
    return transformers.BertModel(config), torch.randint(500, (2, 32))


def small_llama():
    config = transformers.LlamaConfig(
        vocab_size=500,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        use_cache=False,
    )
    return transformers.LlamaModel(config), torch.randint(500, (2, 32))


MODELS = {
    "resnet18": lambda: (torchvision.models.resnet18(), torch.randn(2, 3, 64, 64)),
    "bert": small_bert,
    "llama": small_llama,
}


@pytest.mark.parametrize("name", MODELS)
def test_real_models(name, tmp_path):
    model, example = MODELS[name]()
    exported = torch.export.export(model.eval(), (example,))
    torch.export.save(exported, tmp_path / "m.pt2")
    problem = Graph(exported, in_place=True).problem
    assert same_graph(snugfit.load(tmp_path / "m.pt2", in_place=True), problem)
    assert any(".1." in each.name and "/" in each.name for each in problem.operators)
    given, planned = prove(exported, arguments_of(exported, [example]), shuffles=1, in_place=True)
    assert planned <= given < sum(problem.size) / 3


@pytest.mark.parametrize("name", ["resnet18", "bert"])
def test_a_training_step(name):
    model, example = MODELS[name]()
    state = copy.deepcopy(model.state_dict())
    step = training_step(model, [example], lambda out: out[0].square().mean(), lambda w, g: w.sub_(g, alpha=0.1))
    torch.testing.assert_close(model.state_dict(), state)
    given, planned = prove(step, [*model.parameters(), *model.buffers(), example], shuffles=1)
    assert planned < given  # each gradient is used as soon as it is known


def test_a_gradient_goes_by_the_module_that_it_is_for():
    model = torch.nn.Sequential(torch.nn.Linear(8, 8), torch.nn.ReLU(), torch.nn.Linear(8, 4))
    problem = Graph(training_step(model, [torch.randn(2, 8)], torch.sum)).problem
    assert "0/threshold_backward" in [each.name for each in problem.operators]


def test_gradients_live_to_the_end():
    model, example = torch.nn.Linear(8, 4), torch.randn(2, 8)
    problem = Graph(training_step(model, [example], torch.sum)).problem
    assert sorted(problem.size[at] for at in problem.outputs) == [4, 16, 128]


def test_what_the_arena_holds():
    exported = torch.export.export(torch.nn.Linear(16, 32, bias=False), (torch.randn(1, 16),))
    peaks = [snugfit.solve(Graph(exported, **each).problem).peak for each in ({"inputs": False}, {}, {"weights": True})]
    assert peaks == [128, 192, 192 + 2048]


@pytest.mark.parametrize(("function", "peak"), [(lambda x: x.sin(), 64), (lambda x: x + x.t(), 128)])
def test_in_place_only_in_the_same_layout(function, peak):
    assert snugfit.solve(Graph(export(function, torch.randn(4, 4)), in_place=True).problem).peak == peak


class Dynamic(torch.nn.Module):
    def forward(self, x):
        return torch.cat([x, x]).view(-1)[1:].nonzero()


def test_dynamic_sizes(tmp_path):
    exported = torch.export.export(Dynamic(), (torch.randn(4, 8),), dynamic_shapes=[{0: torch.export.Dim("b", max=64)}])
    torch.export.save(exported, tmp_path / "m.pt2")
    assert open_model(tmp_path / "m.pt2").notes == ["the plan holds only for the example's sizes: --dim x.0=4"]
    for problem in (Graph(exported, dims={"x.0": 10}).problem, snugfit.load(tmp_path / "m.pt2", dims={"x.0": 10})):
        assert problem.size == [320, 640, 8 * 1023]
    with pytest.raises(ModelError, match="cannot be 65"):
        Graph(exported, dims={"x.0": 65})


def test_derived_dimensions_and_integer_inputs():
    twice = export(torch.sin, torch.randn(8), dynamic_shapes=[({0: 2 * torch.export.Dim("half", max=50)},)])
    assert Graph(twice).notes == ["the plan holds only for the example's sizes: --dim given_0.0=8"]
    assert Graph(twice, dims={"given_0.0": 20}).problem.size == [80, 80]
    with pytest.raises(ModelError, match="cannot be 21"):
        Graph(twice, dims={"given_0.0": 21})
    repeated = export(torch.Tensor.repeat, torch.randn(8), 3, dynamic_shapes=[(None, torch.export.Dim.DYNAMIC)])
    with pytest.raises(ModelError, match="no bound: give --dim"):
        Graph(repeated)


def test_an_example_that_is_a_slice_takes_only_its_own_bytes():
    exported = export(lambda x: x[1:].sin(), torch.randn(1000, 4)[990:])
    assert Graph(exported).problem.size == Graph(exported.module()).problem.size == [160, 144]


def test_a_reordered_program_takes_other_strides(command, tmp_path):
    def program(x):
        y = x.sin()
        y[:, 0].zero_()
        return y.flatten(1) + 1  # a view in the example, and a copy with the channels last

    example = torch.randn(2, 3, 4, 4)
    exported, other = export(program, example), example.contiguous(memory_format=torch.channels_last)
    torch.export.save(exported, tmp_path / "m.pt2")
    assert command("torch", tmp_path / "m.pt2", "--reorder", "-o", tmp_path / "planned.pt2").returncode == 0
    graph = Graph(exported)
    graph.reorder(snugfit.solve(graph.problem, reorder=True).order)
    for each in (exported, torch.export.load(tmp_path / "planned.pt2")):
        assert torch.equal(each.module()(other), program(other))


def test_the_reordered_file_runs(command, tmp_path):
    def branches(x):
        wide = [x.repeat(1, 16) + at for at in range(4)]
        return sum(each.sum(1) for each in wide)

    example = torch.randn(8, 8)
    torch.export.save(export(branches, example), tmp_path / "m.pt2")
    done = command("torch", tmp_path / "m.pt2", "--reorder", "-o", tmp_path / "planned.pt2")
    assert done.returncode == 0, done.stderr
    before, after = (snugfit.solve(snugfit.load(tmp_path / name)).peak for name in ("m.pt2", "planned.pt2"))
    assert f"in {after:,} bytes" in done.stdout and after < before / 2
    assert torch.equal(torch.export.load(tmp_path / "planned.pt2").module()(example), branches(example))


@torch.library.custom_op("snugfit_test::bump", mutates_args=["x"])
def bump(x: torch.Tensor) -> None:
    x.add_(1)


def test_a_custom_operator_that_mutates(tmp_path):
    def program(x):
        y = x.sin()
        before = y * 2
        bump(y)
        return before, y * 3

    exported = export(program, example := torch.randn(4))
    torch.export.save(exported, tmp_path / "m.pt2")
    assert same_graph(snugfit.load(tmp_path / "m.pt2"), Graph(exported).problem)
    prove(exported, [example], shuffles=6)


def test_refusals():
    with pytest.raises(ModelError, match=r"through torch\.export\.export"):
        Graph(torch.fx.symbolic_trace(torch.nn.Sequential(torch.nn.ReLU())))
    with pytest.raises(ValueError, match="before"):
        Graph(export(lambda x: x.sin().cos(), torch.randn(2))).reorder([1, 0])


def aten_operators():
    for schema in torch._C._jit_get_all_schemas():
        name = f"{schema.name}.{schema.overload_name}".rstrip(".")
        if name.startswith("aten::") and torch._C._dispatch_has_kernel(name):
            found = getattr(getattr(aten, schema.name.removeprefix("aten::")), schema.overload_name or "default")
            tensors = [each for each in schema.arguments if "Tensor" in str(each.type)]
            call = Call(str(found), None, {each.name: [each.name] for each in tensors}, settings={"dropout_p": 0.5})
            call.keywords = [each.name for each in tensors if each.kwarg_only]
            yield found, schema, call


def test_the_tables_agree_with_every_schema():
    wrong = []
    for found, schema, call in aten_operators():
        written = {each.name for each in schema.arguments if each.alias_info and each.alias_info.is_write}
        outs = set(_aten.result_arguments(call))
        is_view = any(each.alias_info and not each.alias_info.is_write for each in schema.returns)
        faults = {
            "changes": not written <= outs | {*_aten.changed_arguments(call)},
            "returns": not outs <= written,
            "views": is_view and call.kind not in _aten.VIEWS | _aten.VIEWS_IF_POSSIBLE,
            "draws": torch.Tag.nondeterministic_seeded in found.tags and not _aten.is_random(call),
        }
        wrong += [f"{call.kind} {fault}" for fault, holds in faults.items() if holds]
    # Sparse and nested tensors are refused, and the rest do not appear in graphs.
    exempt = (
        "nested",
        "sparse",
        "indices",
        "values",
        "coalesce",
        "_test_",
        "_helper",
        "dual",
        "pin_memory",
        "sdp_choice",
    )
    exempt += ("record_stream", "retain_grad", "set_data")
    assert not {each for each in wrong if not any(part in each for part in exempt)}
