#include "formats/onnx/operators.h"

#include "formats/failure.h"

#define ABSENT "\"\""
#define AXES "axes_of({0}, {#1={axes=[]}}, {noop_with_empty_axes=0})"
#define REDUCE(name)                                 \
    {                                                \
#name, #name "({0}, " AXES ", {keepdims=1})" \
    }
#define PADDING "padding({auto_pad=\"NOTSET\"}, {pads=0})"
#define AUTO_PAD "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER"
#define WINDOW "{strides=1}, " PADDING ", {dilations=1}"
#define POOL "({0}, {kernel_shape}, " WINDOW ", {ceil_mode=0}"
#define RECURRENT(kind)                                                                       \
    "Recurrent(\"" kind "\", {0}, {1}, {2}, {3=" ABSENT "}, {4=" ABSENT "}, {5=" ABSENT "}, " \
    "{direction=\"forward\"}, {layout=0}"
#define DIRECTIONS "hidden_size direction=forward|reverse|bidirectional"
#define LOSS "({0}, {1}, {2=" ABSENT "}, {ignore_index=" ABSENT "}, {reduction=\"mean\"})"
#define REDUCTIONS "reduction=none|sum|mean"
#define NORMAL(shape, type) \
    "Normal(" shape ", {@dtype=" type "}, {seed=" ABSENT "}) * {scale=1.0} + {mean=0.0}"
#define UNIFORM(shape, type) \
    "Uniform(" shape ", {@dtype=" type "}, {seed=" ABSENT "}, {low=0.0}, {high=1.0})"
#define COSINES(terms) "Window(one({#0}), {periodic=1}, {@output_datatype=f32}, " terms ")"
#define UPSAMPLE(scales)  \
    "Resize({0}, " scales \
    ", [], [], [], \"stretch\", \"asymmetric\", {mode=\"nearest\"}, \"floor\")"

/* In order of name, and then of opset. */
static const struct onnx_operator operators[] = {
    {"Abs", "abs({0})"},
    {"Acos", "Acos({0})"},
    {"Acosh", "Acosh({0})"},
    {"Add", "{0} + {1}"},
    {"AffineGrid", "AffineGrid({0}, {#1}, {align_corners=0})"},
    {"And", "{0} and {1}"},
    {"ArgMax", "Extreme({0}, true, {axis=0}, {keepdims=1}, {select_last_index=0})"},
    {"ArgMin", "Extreme({0}, false, {axis=0}, {keepdims=1}, {select_last_index=0})"},
    {"Asin", "Asin({0})"},
    {"Asinh", "Asinh({0})"},
    {"Atan", "Atan({0})"},
    {"Atanh", "Atanh({0})"},
    {"Attention",
     "Attention({0}, {1}, {2}, {3=" ABSENT "}, {4=" ABSENT "}, {5=" ABSENT "}, {6=" ABSENT "}, "
     "{q_num_heads=0}, {kv_num_heads=0}, {scale=" ABSENT "}, {is_causal=0}, "
     "{left_window_size=-1}, {right_window_size=-1}, {softcap=0.0}, {qk_matmul_output_mode=0})",
     "softmax_precision", 4},
    /* ONNX's reference and ONNX Runtime divide by different counts where the three meet. */
    {"AveragePool", "avg_pool" POOL ", count_padding={count_include_pad=0})", AUTO_PAD,
     .clashing = (const char *const[]){"ceil_mode", "count_include_pad", "dilations", NULL}},
    {"BatchNormalization", "BatchNormalization({0}, {1}, {2}, {3}, {4}, {epsilon=1e-5})",
     "momentum spatial=1 training_mode=0"},
    {"BitShift", "BitShift({0}, {1}, {direction})", "direction=LEFT|RIGHT"},
    {"BitwiseAnd", "{0} & {1}"},
    {"BitwiseNot", "~{0}"},
    {"BitwiseOr", "{0} | {1}"},
    {"BitwiseXor", "{0} ^ {1}"},
    {"BlackmanWindow", COSINES("0.42, 0.5, 0.08")},
    {"Cast", "cast({0}, {@to}, safe=false)", "saturate round_mode"},
    {"CastLike", "typed_as({0}, {1})", "saturate round_mode"},
    {"Ceil", "ceil({0})"},
    {"Celu", "Elu({0}, {alpha=1.0}, {alpha=1.0})"},
    {"CenterCropPad", "CenterCropPad({0}, {#1}, axes_of({0}, {axes=[]}))"},
    {"Clip", "clip({0}, {1={min=null}}, {2={max=null}})"},
    {"Compress", "Compress({0}, {1}, {axis=" ABSENT "})"},
    {"Concat", "concatenate([{*}], {axis})"},
    {"ConcatFromSequence", "ConcatFromSequence({0}, {axis}, {new_axis=0})"},
    {"ConstantOfShape", "broadcast_to(reshape({value=array(0, {@=f32})}, []), {#0})"},
    {"Conv", "conv({0}, {1}, {2=null}, " WINDOW ", {group=1})", "kernel_shape " AUTO_PAD},
    {"ConvInteger", "ConvInteger({0}, {2=0}, {1}, {3=0}, " WINDOW ", {group=1})",
     "kernel_shape " AUTO_PAD, .is_quantised = true},
    {"ConvTranspose",
     "ConvTranspose({0}, {1}, {2=null}, " WINDOW ", {group=1}, {output_padding=0}, "
     "{output_shape=[]}, {auto_pad=\"NOTSET\"})",
     "kernel_shape " AUTO_PAD},
    {"Cos", "cos({0})"},
    {"Cosh", "Cosh({0})"},
    {"CumProd", "Running({0}, \"product\", one({#1}), {exclusive=0}, {reverse=0})"},
    {"CumSum", "Running({0}, \"sum\", one({#1}), {exclusive=0}, {reverse=0})"},
    {"DepthToSpace", "DepthToSpace({0}, {blocksize}, {mode=\"DCR\"})", "mode=DCR|CRD"},
    {"DequantizeLinear",
     "Dequantize({0}, {1}, {2=0}, {axis=1}, {block_size=0}, {@output_dtype=dtype({1})})",
     .is_quantised = true},
    {"Div", "Div({0}, {1})"},
    {"Dropout", "{0}, ones(shape({0}), bool)", "ratio seed 1 2=false", 2},
    {"DynamicQuantizeLinear", "DynamicQuantize({0})", .n_results = 3, .is_quantised = true},
    {"Einsum", "einsum({equation}, {*})"},
    {"Elu", "Elu({0}, {alpha=1.0}, 1)"},
    {"Equal", "{0} == {1}"},
    {"Erf", "erf({0})"},
    {"Exp", "exp({0})"},
    {"Expand", "Expand({0}, {#1})"},
    {"Expm1", "Expm1({0})"},
    {"EyeLike", "eye(shape({0})[0], shape({0})[1], {k=0}, {@dtype=dtype({0})})"},
    {"Flatten", "Flatten({0}, {axis=1})"},
    {"Floor", "floor({0})"},
    {"GRU", RECURRENT("GRU") ", linear_first={linear_before_reset=0})[:2]", DIRECTIONS, 2},
    {"Gather", "take({0}, {?1}, {axis=0})"},
    {"GatherElements", "GatherElements({0}, {1}, {axis=0})"},
    {"GatherND", "GatherND({0}, {1}, {batch_dims=0})"},
    {"GeGLU", "typed_as(Gelu(widen({0}), {approximate=\"none\"}) * {1}, {0})",
     "approximate=none|tanh"},
    {"Gelu", "Gelu({0}, {approximate=\"none\"})", "approximate=none|tanh"},
    {"Gemm", "Gemm({0}, {1}, {2=" ABSENT "}, {alpha=1}, {beta=1}, {transA=0}, {transB=0})"},
    {"GlobalAveragePool", "mean({0}, spatial_axes({0}), keepdims=true)"},
    {"GlobalLpPool", "Norm({0}, {p=2}, spatial_axes({0}))"},
    {"GlobalMaxPool", "ReduceMax({0}, spatial_axes({0}), true)"},
    {"Greater", "{0} > {1}"},
    {"GreaterOrEqual", "{0} >= {1}"},
    {"GridSample",
     "GridSample({0}, {1}, {mode=\"linear\"}, {padding_mode=\"zeros\"}, {align_corners=0})",
     "mode=nearest|linear|bilinear|cubic|bicubic padding_mode=zeros|border|reflection"},
    {"GroupNormalization", "GroupNormalization({0}, {1}, {2}, {num_groups}, {epsilon=1e-5})",
     "stash_type"},
    {"GroupedMatMul", "GroupedMatMul({0}, {1}, {2}, {3=" ABSENT "}, {transB=0})"},
    {"HammingWindow", COSINES("25 / 46, 21 / 46, 0")},
    {"HammingWindow", COSINES("{alpha=0.54}, {beta=0.46}, 0"), .since = 29},
    {"HannWindow", COSINES("0.5, 0.5, 0")},
    {"HardSigmoid", "clip({0} * {alpha=0.2} + {beta=0.5}, 0, 1)"},
    {"HardSwish", "{0} * clip({0} / 6 + 0.5, 0, 1)"},
    {"Hardmax", "reshape(Hardmax(Flatten({0}, {axis=1}), 1), shape({0}))"},
    {"Hardmax", "Hardmax({0}, {axis=-1})", .since = 13},
    {"InstanceNormalization", "GroupNormalization({0}, {1}, {2}, shape({0})[1], {epsilon=1e-5})"},
    {"IsInf",
     "({0} == inf and {detect_positive=1} != 0) or ({0} == -inf and {detect_negative=1} != 0)"},
    {"IsNaN", "isnan({0})"},
    {"LRN", "LRN({0}, {size}, {alpha=1e-4}, {beta=0.75}, {bias=1.0})"},
    {"LSTM", RECURRENT("LSTM") ", {6=" ABSENT "}, {7=" ABSENT "})", "input_forget=0 " DIRECTIONS,
     3},
    {"LayerNormalization",
     "LayerNormalization({0}, {1}, {2=" ABSENT "}, {axis=-1}, {epsilon=1e-5})", "stash_type=1", 3},
    {"LeakyRelu", "PRelu({0}, {alpha=0.01})"},
    {"Less", "{0} < {1}"},
    {"LessOrEqual", "{0} <= {1}"},
    {"Log", "log({0})"},
    {"Log1p", "log1p({0})"},
    {"LogCumSumExp", "Running({0}, \"log\", {axis=0}, 0, 0)"},
    {"LogSoftmax", "reshape(log_softmax(Rows({0}, {axis=1})), shape({0}))"},
    {"LogSoftmax", "log_softmax({0}, {axis=-1})", .since = 13},
    {"LpNormalization", "LpNormalization({0}, {p=2}, {axis=-1})"},
    {"LpPool", "LpPool" POOL ", {p=2})", AUTO_PAD},
    {"MatMul", "{0} @ {1}"},
    {"MatMulInteger", "MatMulInteger({0}, {2=0}, {1}, {3=0})", .is_quantised = true},
    {"Max", "{*maximum}"},
    {"MaxPool", "MaxPool" POOL ", {outputs})", "storage_order=0 " AUTO_PAD, 2},
    {"Mean", "{*add} / len([{*}])"},
    {"MeanVarianceNormalization",
     "MeanVarianceNormalization({0}, axes_of({0}, {axes=[0, 2, 3]}), {epsilon=1e-9})"},
    {"Min", "{*minimum}"},
    {"Mish", "{0} * tanh(Softplus({0}))"},
    {"Mod", "Mod({0}, {1}, {fmod=0})"},
    {"Mul", "{0} * {1}"},
    {"Neg", "-{0}"},
    {"NegativeLogLikelihoodLoss", "NegativeLogLikelihoodLoss" LOSS, REDUCTIONS},
    {"NonZero", "NonZero({0})"},
    {"Not", "not {0}"},
    {"OneHot", "OneHot({0}, one({#1}), {2}, {axis=-1})"},
    {"Or", "{0} or {1}"},
    {"PRelu", "PRelu({0}, {1})"},
    {"Pad", "Pad({0}, {#1={pads}}, {mode=\"constant\"}, {2={value=0}}, axes_of({0}, {#3=[]}))",
     "mode=constant|edge|reflect|wrap"},
    {"Pow", "typed_as({0} ** ({?1}), {0})"},
    {"QLinearConv",
     "QLinearConv(ConvInteger({0}, {2}, {3}, {5}, " WINDOW ", {group=1}), {8=0}, {1} * {4}, {6}, "
     "{7})",
     "kernel_shape " AUTO_PAD, .is_quantised = true},
    {"QLinearMatMul", "QLinearMatMul(MatMulInteger({0}, {2}, {3}, {5}), {1}, {4}, {6}, {7})",
     .is_quantised = true},
    {"QuantizeLinear",
     "Quantize({0}, {1}, {2=array(0, {@output_dtype=u8})}, {axis=1}, {block_size=0}, "
     "{@precision=dtype({1})})",
     "saturate", .is_quantised = true},
    {"RMSNormalization",
     "reshape(rms_norm(Rows({0}, {axis=-1}), eps={epsilon=1e-5}), shape({0})) * {1}", "stash_type"},
    {"RNN", RECURRENT("RNN") ")[:2]", "activations=Tanh " DIRECTIONS, 2},
    {"RandomNormal", NORMAL("{shape}", "f32"), .is_random = true},
    {"RandomNormalLike", NORMAL("shape({0})", "dtype({0})"), .is_random = true},
    {"RandomUniform", UNIFORM("{shape}", "f32"), .is_random = true},
    {"RandomUniformLike", UNIFORM("shape({0})", "dtype({0})"), .is_random = true},
    {"Range", "arange(one({#0}), one({#1}), one({#2}), dtype({0}))", "stash_type"},
    {"Reciprocal", "1 / {0}"},
    REDUCE(ReduceL1),
    REDUCE(ReduceL2),
    REDUCE(ReduceLogSum),
    REDUCE(ReduceLogSumExp),
    REDUCE(ReduceMax),
    REDUCE(ReduceMean),
    REDUCE(ReduceMin),
    REDUCE(ReduceProd),
    REDUCE(ReduceSum),
    REDUCE(ReduceSumSquare),
    {"Relu", "relu({0})"},
    {"Reshape", "Reshape({0}, {#1}, {allowzero=0})"},
    {"Resize", UPSAMPLE("{#1}"), "mode=nearest|linear"},
    {"Resize",
     "Resize({0}, {#2=[]}, {#3=[]}, {#1=[]}, {axes=[]}, {keep_aspect_ratio_policy=\"stretch\"}, "
     "{coordinate_transformation_mode=\"half_pixel\"}, {mode=\"nearest\"}, "
     "{nearest_mode=\"round_prefer_floor\"}, {cubic_coeff_a=-0.75}, {antialias=0}, "
     "{exclude_outside=0}, {extrapolation_value=0.0})",
     "mode=nearest|linear|cubic keep_aspect_ratio_policy=stretch|not_larger|not_smaller "
     "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil "
     "coordinate_transformation_mode=half_pixel|half_pixel_symmetric|pytorch_half_pixel|"
     "align_corners|asymmetric|tf_crop_and_resize",
     .since = 11},
    {"ReverseSequence", "ReverseSequence({0}, {1}, {batch_axis=1}, {time_axis=0})"},
    {"RotaryEmbedding", "RotaryEmbedding({0}, {1}, {2}, {3=" ABSENT "}, {num_heads=0}, "
                        "{rotary_embedding_dim=0}, {interleaved=0})"},
    {"Round", "round({0})"},
    {"STFT", "STFT({0}, one({#1}), {2=ones(one({#3=0}), dtype({0}))}, {onesided=1})"},
    {"Scatter", "ScatterElements({0}, {1}, {2}, {axis=0}, \"none\")"},
    {"ScatterElements", "ScatterElements({0}, {1}, {2}, {axis=0}, {reduction=\"none\"})",
     "reduction=none|add"},
    {"ScatterND", "ScatterND({0}, {1}, {2}, {reduction=\"none\"})", "reduction=none|add"},
    {"Selu", "Elu({0}, {alpha=1.67326319}, 1) * {gamma=1.05070102}"},
    {"SequenceAt", "{0}[one({#1})]"},
    {"SequenceLength", "array(len({0}), i64)", .gives_shape = true},
    {"Shape", "ints(shape({0})[{start=0}:{end=null}])", .gives_shape = true},
    {"Shrink", "Shrink({0}, {lambd=0.5}, {bias=0.0})"},
    {"Sigmoid", "sigmoid({0})"},
    {"Sign", "sign({0})"},
    {"Sin", "sin({0})"},
    {"Sinh", "Sinh({0})"},
    {"Size", "ints(product(shape({0})))", .gives_shape = true},
    {"Slice", "Slice({0}, {#1={starts}}, {#2={ends}}, {#3={axes=[]}}, {#4=[]})"},
    {"Softmax", "reshape(softmax(Rows({0}, {axis=1})), shape({0}))"},
    {"Softmax", "softmax({0}, {axis=-1})", .since = 13},
    {"SoftmaxCrossEntropyLoss", "SoftmaxCrossEntropyLoss" LOSS, REDUCTIONS, 2},
    {"Softplus", "Softplus({0})"},
    {"Softsign", "{0} / (1 + abs({0}))"},
    {"SpaceToDepth", "SpaceToDepth({0}, {blocksize}, {mode=\"DCR\"})", "mode=DCR|CRD"},
    {"Split", "Split({0}, {#1={split=[]}}, {axis=0}, {outputs})", "num_outputs", EACH_OUTPUT},
    {"SplitToSequence", "SplitToSequence({0}, {#1=1}, {axis=0})", "keepdims=1"},
    {"Sqrt", "sqrt({0})"},
    {"Squeeze", "squeeze({0}, {#1={axes=null}})"},
    {"Sub", "{0} - {1}"},
    {"Sum", "{*add}"},
    {"SwiGLU", "Swish({0}, {alpha=1}) * {1}"},
    {"Swish", "Swish({0}, {alpha=1})"},
    {"Tan", "tan({0})"},
    {"Tanh", "tanh({0})"},
    {"TensorScatter", "TensorScatter({0}, {1}, {2=[0]}, {axis=-2}, {mode=\"linear\"})",
     "mode=linear|circular"},
    {"ThresholdedRelu", "where({0} > {alpha=1.0}, {0}, 0)"},
    {"Tile", "Tile({0}, {#1})"},
    {"TopK", "TopK({0}, one({#1={k}}), {axis=-1}, {largest=1})", "sorted", 2},
    {"Transpose", "transpose({0}, {perm=null})"},
    {"Trilu", "Trilu({0}, reshape({1=0}, []), {upper=1})"},
    {"Unsqueeze", "expand_dims({0}, {#1={axes}})"},
    {"Upsample", UPSAMPLE("{#1={scales}}"), "mode=nearest|linear"},
    {"Where", "where({0}, {1}, {2})"},
    {"Xor", "{0} ^ {1}"},
};

const struct onnx_operator *operator_find(const char *name, int64_t opset)
{
    for (size_t i = ARRAY_LEN(operators); i > 0; i--)
        if (operators[i - 1].since <= opset && strcmp(operators[i - 1].name, name) == 0)
            return &operators[i - 1];
    return NULL;
}
