"""The algorithm on tensors made here, and on real models under ExecuTorch's verifier and runtime."""

from types import SimpleNamespace

import pytest
import torch
import torchvision
import transformers
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import ExecutorchBackendConfig, to_edge_transform_and_lower
from executorch.exir.memory_planning import MemoryPlanningAlgorithmSuite, Verifier, greedy
from executorch.exir.passes import MemoryPlanningPass
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass
from executorch.exir.tensor import TensorSpec
from executorch.runtime import Runtime

import snugfit.executorch
from snugfit.executorch import memory_planning_pass, snugfit_algorithm


def spec(size, first, last, mem_id=None, inside=(None, 0)):
    made = TensorSpec(torch.uint8, torch.Size([size]))
    made.lifetime, made.mem_id = [first, last], mem_id
    made.storage_base, made.storage_base_offset = inside
    return made


def place(specs, alignment=16, padding=0, reserved=(), algorithm=snugfit_algorithm):
    module = SimpleNamespace(input_mem_buffer_sizes=list(reserved))
    result = algorithm(alignment, specs, module, None, padding)
    return result.bufsizes, [(result.spec_dict[each].mem_id, result.spec_dict[each].mem_offset) for each in specs]


def test_lifetimes_include_their_last_step():
    assert place([spec(16, 0, 1), spec(16, 1, 2)])[0] == [0, 32]
    assert place([spec(16, 0, 1), spec(16, 2, 2)])[0] == [0, 16]
    assert place([]) == ([0, 0], [])


def test_alignment_memory_ids_padding_and_submodules():
    specs = [spec(1, 0, 1), spec(1, 0, 1), spec(200, 0, 1, mem_id=3)]
    sizes, places = place(specs, alignment=128, padding=64, reserved=[0, 256, 32])
    assert sizes == [0, 256 + 256 + 64, 32, 256 + 64]
    assert sorted(places) == [(1, 256), (1, 384), (3, 0)]


def test_shared_storage():
    owner = spec(128, 0, 1, mem_id=2)
    part = spec(64, 1, 2, inside=(owner, 32))
    sizes, places = place([spec(16, 2, 5, inside=(part, 16)), part, owner, spec(16, 5, 6, mem_id=2)])
    assert sizes == [0, 0, 144]
    assert [(mem_id, offset - places[2][1]) for mem_id, offset in places[:3]] == [(2, 48), (2, 32), (2, 0)]
    for offset in (80, 8, -16):
        with pytest.raises(ValueError, match="cannot lie"):
            place([owner, spec(64, 0, 1, inside=(owner, offset))])


def test_a_worse_plan_gives_way_to_greedy(spoil_plans):
    spoil_plans(snugfit.executorch)
    specs = [spec(32, 0, 1), spec(16, 1, 2), spec(32, 2, 3)]
    assert place(specs) == place(specs, algorithm=greedy) == ([0, 48], [(1, 0), (1, 32), (1, 0)])


def test_a_misaligned_plan_from_greedy_is_not_taken(spoil_plans):
    spoil_plans(snugfit.executorch)
    _, places = place([spec(128, 0, 1), spec(128, 2, 3)], alignment=128, reserved=[0, 64])
    assert sorted(places) == [(1, 128), (1, 256)]


@pytest.mark.parametrize("algorithms", [[snugfit_algorithm], [greedy, snugfit_algorithm], [snugfit_algorithm, greedy]])
@pytest.mark.parametrize(("mem_id", "sizes"), [(1, [0, 48, 64]), (3, [0, 32, 64, 16])])
def test_a_suite_keeps_the_arenas_that_only_a_body_uses(algorithms, mem_id, sizes):
    module = SimpleNamespace(input_mem_buffer_sizes=[0, 32, 64])
    assert MemoryPlanningAlgorithmSuite(algorithms)(16, [spec(16, 0, 1, mem_id)], module, None, 0) == sizes


def test_tensors_that_are_live_together_name_no_common_memory_object():
    specs = [spec(16, 0, 1), spec(16, 1, 2)]
    MemoryPlanningAlgorithmSuite([snugfit_algorithm])(16, specs, SimpleNamespace(), None, 0)
    assert [each.mem_obj_id for each in specs] == [None, None]
    assert Verifier.mem_obj_id_match(*specs)


class Encoder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        name = "sentence-transformers/all-MiniLM-L6-v2"
        self.model = transformers.AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, ids):
        return self.model(ids).last_hidden_state


class Stateful(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(8, 8))

    def forward(self, x):
        y = x.cos()
        chosen = torch.cond(x.sum() > 0, lambda a: (a @ a).sin() + 1, lambda a: a.exp() * 2, (y,))
        self.total.add_(chosen)
        return self.total * y


class Branches(torch.nn.Module):
    """All the wide tensors are made before any is used, and the state is read both before and after it changes."""

    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.ones(8, 8))

    def forward(self, x):
        old = self.total.view(64).repeat(32)
        wide = [(x + at).repeat(1, 32) for at in range(4)]
        self.total.add_(x)
        return sum(each.view(8, 32, 8).sum(1) for each in wide) * self.total + old.sum()


IMAGE = (1, 3, 224, 224)
MODELS = {
    "mobilenet_v2": lambda: (torchvision.models.mobilenet_v2(), torch.randn(IMAGE)),
    "resnet18": lambda: (torchvision.models.resnet18(), torch.randn(IMAGE)),
    "minilm": lambda: (Encoder(), torch.randint(1000, 2000, (1, 128))),
    "stateful": lambda: (Stateful(), torch.randn(8, 8)),
    "branches": lambda: (Branches(), torch.randn(8, 8)),
}


def arena_and_outputs(exported, planner, inputs, partitioner):
    edge = to_edge_transform_and_lower(exported, partitioner=[partitioner()] if partitioner else None)
    initialised = [InitializedMutableBufferPass(["total"])]
    program = edge.to_executorch(ExecutorchBackendConfig(memory_planning_pass=planner, passes=initialised))
    final = program.exported_program()
    verifier = Verifier(final.graph_module, True, True, True, final.graph_signature)  # noqa: FBT003
    verifier.verify_graph_input_output()
    assert verifier.verify_storage_reuse() > 0
    method = Runtime.get().load_program(program.buffer).load_method("forward")
    outputs = [method.execute([each])[0].clone() for each in inputs]
    return sum(program.executorch_program.execution_plan[0].non_const_buffer_sizes), outputs


@pytest.mark.parametrize(("name", "partitioner"), [*((name, None) for name in MODELS), ("minilm", XnnpackPartitioner)])
def test_same_outputs_in_an_arena_no_larger(name, partitioner):
    torch.manual_seed(0)
    model, example = MODELS[name]()
    has_state = name in ("stateful", "branches")
    inputs = [example, -example, example] if has_state else [example]
    exported = torch.export.export(model.eval(), (example,))
    passes = [MemoryPlanningPass(), memory_planning_pass(), memory_planning_pass({"reorder": True})]
    (theirs, ours, reordered), outputs = zip(
        *(arena_and_outputs(exported, each, inputs, partitioner) for each in passes), strict=True
    )
    label = f"{name} with XNNPACK" if partitioner else name
    print(f"\n{label}: greedy {theirs:,} bytes, Snugfit {ours:,}, reordered {reordered:,}")
    assert reordered <= ours <= theirs
    assert name != "branches" or reordered < ours / 3
    torch.testing.assert_close(outputs[1:], (outputs[0], outputs[0]), rtol=0, atol=0)
    if not has_state:
        eager = model(example)
        assert (outputs[0][0] - eager).abs().max() < 1e-3 * eager.abs().max()


class Conditions(torch.nn.Module):
    """ExecuTorch leaves a condition's result in the memory of its body."""

    def __init__(self, *, overlapping):
        super().__init__()
        self.overlapping = overlapping

    def forward(self, x):
        def nested(a):
            return torch.cond(a.sum() < 0, torch.tanh, lambda b: b.t() @ b, (a,)) + 1

        first = torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))
        kept = first if self.overlapping else first.repeat(1, 16)  # which a reordering would like to put off
        second = torch.cond(x.sum() > 0, nested, torch.exp, (x.repeat(16, 1)[4:12] * 2,))
        return kept.sum(1) + second


@pytest.mark.parametrize("reorder", [False, True])
@pytest.mark.parametrize("overlapping", [False, True])
def test_a_later_body_spares_the_result_of_a_condition(overlapping, reorder):
    model, example = Conditions(overlapping=overlapping), torch.rand(8, 8)
    exported, inputs = torch.export.export(model, (example,)), [example, -example]
    arena, outputs = arena_and_outputs(exported, memory_planning_pass({"reorder": reorder}), inputs, None)
    torch.testing.assert_close(outputs, [*map(model, inputs)])
    assert overlapping or arena <= arena_and_outputs(exported, MemoryPlanningPass(), inputs, None)[0]
