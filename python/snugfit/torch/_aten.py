"""Which operators give views, change their arguments or draw random numbers. A file does not say.

The tests compare all of this with PyTorch's own schemas.
"""

from __future__ import annotations

from snugfit.torch._program import Call

# Operators from elsewhere may have effects that no argument shows.
PURE_NAMESPACES = frozenset(("aten", "prims", "quantized_decomposed", "_operator", "math", "builtins", "symbolic"))


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VIEWS = _names("""
    _conj _fw_primal _make_dual _neg_view _reshape_alias _unsafe_view adjoint alias as_strided atleast_1d atleast_2d
    atleast_3d broadcast_tensors broadcast_to chunk conj data detach diagonal dsplit expand expand_as hsplit imag
    lift_fresh linalg_diagonal mH mT matrix_H meshgrid moveaxis movedim narrow numpy_T permute positive real select
    slice slice_inverse split split_with_sizes squeeze swapaxes swapdims t tensor_split transpose unbind unflatten
    unflatten_dense_tensors unfold unsafe_chunk unsafe_split unsafe_split_with_sizes unsqueeze view view_as
    view_as_complex view_as_real vsplit
""")
_DROPOUTS = _names("alpha_dropout dropout feature_alpha_dropout feature_dropout")
# These copy only if the result's type or layout needs it.
VIEWS_IF_POSSIBLE = _DROPOUTS | _names("""
    _autocast_to_full_precision _autocast_to_reduced_precision cartesian_prod conj_physical contiguous dequantize
    flatten flatten_dense_tensors ravel reshape reshape_as resolve_conj resolve_neg sum_to_size to to_dense type_as
""")
READ_NO_DATA = _names("_assert_tensor_metadata sym_numel sym_size sym_storage_offset sym_stride")
RANDOM = _DROPOUTS | _names("""
    _cudnn_init_dropout_state _cudnn_rnn _fill_mem_eff_dropout_mask _fused_dropout _lstm_mps _sample_dirichlet
    _standard_gamma bernoulli binomial cauchy exponential geometric gru log_normal lstm miopen_rnn multinomial
    native_dropout normal normal_functional poisson rand rand_like randint randint_like randn randn_like random randperm
    rnn_relu rnn_tanh rrelu rrelu_with_noise rrelu_with_noise_functional uniform
""")
# Each element of the result needs only the same element of each operand.
_ELEMENT_WISE = _names("""
    abs add addcdiv addcmul ceil clamp clamp_max clamp_min clone cos div elu erf exp floor gelu gelu_backward
    hardsigmoid hardswish hardswish_backward hardtanh hardtanh_backward leaky_relu lerp log masked_fill maximum minimum
    mish mul neg pow reciprocal relu relu6 round rsqrt rsub sigmoid sigmoid_backward silu silu_backward sin softplus
    sqrt square sub tanh tanh_backward threshold_backward where
""")
# Arguments that are changed though they do not come first, by some operators that have them.
_STATE = _names("""
    exp_avg_sqs exp_avgs found_inf grads growth_tracker max_exp_avg_sqs momentum_buffer_list noise out output
    running_max running_mean running_min running_var state_steps state_sums
""")
_KEYWORD_OPERANDS = _names("""
    alibi_slopes atol attn_mask aweights bias block_table found_inf fweights grad_scale lr rtol scales seqlen_k
    seqused_k sorter spacing weight zero_points
""")


def is_training(call: Call) -> bool:
    return all(call.settings.get(name, True) for name in ("train", "training", "use_input_stats"))


def is_view(call: Call) -> bool:
    if call.kind != "einsum" or len(call.tensors["tensors"]) > 1:
        return call.kind in VIEWS
    axes, arrow, kept = str(call.settings["equation"]).replace(" ", "").partition("->")
    letters = axes.replace(".", "")
    return set(axes) <= set(kept) if arrow else len(set(letters)) == len(letters)  # it sums nothing


def must_copy(call: Call, *, is_complex: bool) -> bool:
    if call.kind in _DROPOUTS:
        return is_training(call) and call.settings.get("p") != 0
    return is_complex if call.kind == "conj_physical" else bool(call.settings.get("copy"))


def is_random(call: Call) -> bool:
    if "attention" in call.kind:
        return bool(call.settings.get("dropout_p"))
    return call.kind.rstrip("_") in RANDOM and is_training(call)


def is_element_wise(call: Call) -> bool:
    if call.kind in ("batch_norm", "_native_batch_norm_legit_no_training"):
        return call.kind.endswith("no_training") or not is_training(call)
    return call.namespace == "aten" and call.kind in _ELEMENT_WISE


def works_in_place(kind: str) -> bool:
    """It changes its first argument, and returns that."""
    return kind.startswith("__i") if kind.endswith("__") else kind.endswith("_")


def changed_arguments(call: Call) -> list[str]:
    kind = call.kind
    if "moving_avg_obs" in kind:
        return list(call.tensors)[1:]
    changed = list(call.tensors)[:1] if works_in_place(kind) else []
    if not kind.endswith(("backward", "backward_data", "no_training")) and is_training(call):
        changed += [name for name in call.tensors if name in _STATE]
    return changed


def result_arguments(call: Call) -> list[str]:
    """As in `max(x, 0, out=(values, indices))`."""
    if "segment_reduce" in call.kind:
        return [name for name in call.keywords if name == "out"]
    return [name for name in call.keywords if name not in _KEYWORD_OPERANDS]
