# What the documents say of ONNX operators in TensorRT. `operators.py` is the schema; nothing here was measured.
# A source is a URL, or OWNER/REPO[@REF]:PATH on GitHub. 7c51a63a7191 is the parser of TensorRT 11.1.

# The newest release whose operator table or release notes were read. Of later ones nothing is known.
read_to: '11.4'

# The oldest table is that of 7.1, so that release stands for "7.1 or earlier".
# `disputed_from`: the table and the parser's code disagree from that release up to `release`.
supported:
  - release: '7.1'
    operators: [Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh, AveragePool, BatchNormalization, Cast,
                Ceil, Clip, Concat, Constant, ConstantOfShape, Conv, ConvTranspose, Cos, Cosh, DepthToSpace,
                DequantizeLinear, Div, Elu, Equal, Erf, Exp, Expand, Flatten, Floor, GRU, Gather, Gemm,
                GlobalAveragePool, GlobalMaxPool, Greater, HardSigmoid, Identity, ImageScaler,
                InstanceNormalization, LRN, LSTM, LeakyRelu, Less, Log, LogSoftmax, Loop, MatMul, Max, MaxPool,
                Mean, Min, Mul, Neg, Not, Or, PRelu, Pad, ParametricSoftplus, Pow, QuantizeLinear, RNN,
                RandomUniform, RandomUniformLike, Range, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp,
                ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize,
                ScaledTanh, Scan, Selu, Shape, Sigmoid, Sin, Sinh, Size, Slice, Softmax, Softplus, Softsign,
                SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Tan, Tanh, ThresholdedRelu, Tile, TopK, Transpose,
                Unsqueeze, Upsample, Where]
    sources: ['onnx/onnx-tensorrt@7.1:operators.md']
  - release: '7.2'
    operators: [Celu, CumSum, EyeLike, GatherElements, GlobalLpPool, GreaterOrEqual, LessOrEqual, LpNormalization, LpPool,
                ReverseSequence]
    sources: ['onnx/onnx-tensorrt@7.2.1:docs/operators.md']
  - release: '8.0'
    operators: [NonMaxSuppression]
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md']
  - release: '8.0'
    disputed_from: '7.1'
    operators: [Dropout, If]
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7.1:builtin_op_importers.cpp']
  - release: '8.2'
    operators: [Einsum, GatherND, IsNaN, Round, Scatter, ScatterElements, ScatterND, Sign]
    sources: ['onnx/onnx-tensorrt@8.2-GA:docs/operators.md']
  - release: '8.4'
    operators: [HardSwish, Shrink, Xor]
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md']
  - release: '8.4'
    disputed_from: '7.1'
    operators: [Reciprocal]
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md', 'onnx/onnx-tensorrt@7.1:builtin_op_importers.cpp']
  - release: '8.5'
    operators: [GridSample, MeanVarianceNormalization, Mod, NonZero, OneHot, RoiAlign, Trilu]
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md']
  - release: '8.5'
    disputed_from: '8.4'
    operators: [RandomNormal, RandomNormalLike]
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md', 'onnx/onnx-tensorrt@8.4-GA:docs/operators.md']
  - release: '8.6'
    operators: [GroupNormalization, IsInf, LayerNormalization]
    sources: ['onnx/onnx-tensorrt@8.6-GA:docs/operators.md']
  - release: '9.1'
    operators: [CastLike]
    sources: ['onnx/onnx-tensorrt@9.1:docs/operators.md']
  - release: '9.2'
    operators: [Hardmax]
    sources: ['onnx/onnx-tensorrt@9.2:docs/operators.md']
  - release: '10.0'
    operators: [Gelu, Mish]
    sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md']
  - release: '10.1'
    operators: [DeformConv]
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md']
  - release: '10.4'
    operators: [BlackmanWindow, HammingWindow, HannWindow]
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - release: '10.5'
    operators: [STFT]
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - release: '10.14'
    operators: [Attention]
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - release: '10.15'
    operators: [RMSNormalization, RotaryEmbedding, TensorScatter]
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - release: '11.0'
    operators: [Swish]
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - release: '11.2'
    operators: [DFT]
    sources: ['https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.2.1.html']

unsupported:
  - operators: [AffineGrid, Bernoulli, BitShift, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, CenterCropPad, Col2Im,
                Compress, ConcatFromSequence, ConvInteger, Det, DynamicQuantizeLinear, ImageDecoder, MatMulInteger,
                MaxRoiPool, MaxUnpool, MelWeightMatrix, Multinomial, NegativeLogLikelihoodLoss, Optional,
                OptionalGetElement, OptionalHasElement, QLinearConv, QLinearMatMul, RegexFullMatch, SequenceAt,
                SequenceConstruct, SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength, SequenceMap,
                SoftmaxCrossEntropyLoss, SplitToSequence, StringConcat, StringNormalizer, StringSplit,
                TfIdfVectorizer, Unique]
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']

# Operators outside ONNX that the parser has, or that are among NVIDIA's own plugins.
bundled:
  - {since: '8.0', sources: ['NVIDIA/TensorRT@release/8.0:plugin', 'NVIDIA/TensorRT@release/11.1:plugin'],
     names: [CropAndResizeDynamic, CustomEmbLayerNormPluginDynamic, CustomFCPluginDynamic, CustomQKVToContextPluginDynamic,
             CustomSkipLayerNormPluginDynamic, DetectionLayer_TRT, EfficientNMS_TRT, FlattenConcat_TRT, GenerateDetection_TRT,
             GroupNormalizationPlugin, InstanceNormalization_TRT, MultilevelCropAndResize_TRT, MultilevelProposeROI_TRT,
             PriorBox_TRT, ProposalLayer_TRT, PyramidROIAlign_TRT, RPROI_TRT, Region_TRT, Reorg_TRT, ResizeNearest_TRT]}
  - {since: '8.0', removed_in: '11.0', sources: ['NVIDIA/TensorRT@release/10.16:plugin', 'NVIDIA/TensorRT:CHANGELOG.md'],
     names: [BatchTilePlugin_TRT, BatchedNMSDynamic_TRT, BatchedNMS_TRT, CoordConvAC, CropAndResize, CustomGeluPluginDynamic,
             EfficientNMS_ONNX_TRT, LReLU_TRT, NMSDynamic_TRT, NMS_TRT, Normalize_TRT, Proposal, ProposalDynamic, SpecialSlice_TRT]}
  - {since: '8.2', sources: ['NVIDIA/TensorRT@release/8.2:plugin'],
     names: [DecodeBbox3DPlugin, EfficientNMS_Explicit_TF_TRT, EfficientNMS_Implicit_TF_TRT, PillarScatterPlugin, VoxelGeneratorPlugin]}
  - {since: '8.4', names: [DisentangledAttention_TRT, MultiscaleDeformableAttnPlugin_TRT], sources: ['NVIDIA/TensorRT@release/8.4:plugin']}
  - {since: '8.5', names: [ROIAlign_TRT], sources: ['NVIDIA/TensorRT@release/8.5:plugin']}
  - {since: '8.5', removed_in: '11.0', names: [Clip_TRT], sources: ['NVIDIA/TensorRT@release/8.5:plugin', 'NVIDIA/TensorRT:CHANGELOG.md']}
  # For the diffusion demo; only some builds of 8.5 have them.
  - {since: '8.5', removed_in: '8.6', verified: false, names: [fMHA_V2, fMHCA, LayerNorm, GroupNorm, SplitGeLU, SeqLen2Spatial],
     sources: ['NVIDIA/TensorRT@release/8.5:CHANGELOG.md']}
  - {since: '8.6', names: [ModulatedDeformConv2d], sources: ['NVIDIA/TensorRT@release/8.6:plugin']}
  - {since: '8.6', names: [TRT_FP8QuantizeLinear, TRT_FP8DequantizeLinear], sources: ['onnx/onnx-tensorrt@8.6-GA:builtin_op_importers.cpp']}
  - {since: '10.0', names: [TRT_INT4QuantizeLinear, TRT_INT4DequantizeLinear], sources: ['onnx/onnx-tensorrt@10.0-GA:onnxOpImporters.cpp']}
  - {since: '10.16', names: [DistCollective], sources: ['NVIDIA/TensorRT:CHANGELOG.md']}
  - {since: '11.0', names: [TRT_Attention, TRT_KVCacheUpdate, TRT_MoE], sources: ['NVIDIA/TensorRT:CHANGELOG.md']}
  - {since: '11.0', names: [TopkLastDim], sources: ['NVIDIA/TensorRT@release/11.0:plugin']}

# The opset in which ONNX brought in each operator above, and the one from which it has deprecated some for good.
opsets:
  sources: ['onnx/onnx:docs/Changelog.md']
  deprecated: {Upsample: 10, Scatter: 11}
  first:
    1: [Abs, Add, And, ArgMax, ArgMin, AveragePool, BatchNormalization, Cast, Ceil, Clip, Concat, Constant, Conv,
        ConvTranspose, DepthToSpace, Div, Dropout, Elu, Equal, Exp, Flatten, Floor, GRU, Gather, Gemm,
        GlobalAveragePool, GlobalLpPool, GlobalMaxPool, Greater, HardSigmoid, Hardmax, Identity, If,
        InstanceNormalization, LRN, LSTM, LeakyRelu, Less, Log, LogSoftmax, Loop, LpNormalization, LpPool, MatMul, Max,
        MaxPool, MaxRoiPool, Mean, Min, Mul, Neg, Not, Or, PRelu, Pad, Pow, RNN, RandomNormal, RandomNormalLike,
        RandomUniform, RandomUniformLike, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax,
        ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Selu, Shape, Sigmoid, Size, Slice,
        Softmax, Softplus, Softsign, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Tanh, Tile, TopK, Transpose,
        Unsqueeze, Upsample, Xor]
    7: [Acos, Asin, Atan, Cos, Multinomial, Sin, Tan]
    8: [Expand, Scan]
    9: [Acosh, Asinh, Atanh, Compress, ConstantOfShape, Cosh, Erf, EyeLike, IsNaN, MaxUnpool, MeanVarianceNormalization,
        NonZero, OneHot, Scatter, Shrink, Sign, Sinh, TfIdfVectorizer, Where]
    10: [ConvInteger, DequantizeLinear, IsInf, MatMulInteger, Mod, NonMaxSuppression, QLinearConv, QLinearMatMul,
         QuantizeLinear, Resize, ReverseSequence, RoiAlign, StringNormalizer, ThresholdedRelu]
    11: [BitShift, ConcatFromSequence, CumSum, Det, DynamicQuantizeLinear, GatherElements, GatherND, Range, Round,
         ScatterElements, ScatterND, SequenceAt, SequenceConstruct, SequenceEmpty, SequenceErase, SequenceInsert,
         SequenceLength, SplitToSequence, Unique]
    12: [Celu, Einsum, GreaterOrEqual, LessOrEqual, NegativeLogLikelihoodLoss, SoftmaxCrossEntropyLoss]
    14: [HardSwish, Trilu]
    15: [Bernoulli, CastLike, Optional, OptionalGetElement, OptionalHasElement]
    16: [GridSample]
    17: [BlackmanWindow, DFT, HammingWindow, HannWindow, LayerNormalization, MelWeightMatrix, STFT, SequenceMap]
    18: [BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, CenterCropPad, Col2Im, GroupNormalization, Mish]
    19: [DeformConv]
    20: [AffineGrid, Gelu, ImageDecoder, RegexFullMatch, StringConcat, StringSplit]
    23: [Attention, RMSNormalization, RotaryEmbedding]
    24: [Swish, TensorScatter]

# A limit holds up to `lifted_in`, the first release without it. It is stated from `documented_from` (it may be older),
# and the sources disagree from `disputed_from` on, or everywhere if it is `doubtful`; `note` then says how.
# One with `since` did not hold before that release, or a stricter one did.
limits:
  - id: topk-constant-k
    operators: [TopK]
    rule: K must be an initializer
    lifted_in: '8.6'
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: topk-largest-k
    operators: [TopK]
    rule: K must be at most 3840
    disputed_from: '11.0'
    note: TensorRT 11 still documents the limit, but has TopK plugins that may take more.
    sources: ['NVIDIA/TensorRT@release/8.5:include/NvInfer.h', 'NVIDIA/TensorRT@release/10.16:include/NvInfer.h',
              'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: topk-sorted
    operators: [TopK]
    rule: sorted must be 1
    documented_from: '10.1'
    doubtful: true
    note: The table says so, but the parser does not refuse sorted=0.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:onnxOpImporters.cpp']
  - id: integer-ranking
    operators: [TopK, ArgMax, ArgMin]
    rule: the input must not be of integers
    lifted_in: '8.6'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: zero-point
    operators: [QuantizeLinear, DequantizeLinear]
    rule: the zero point must be 0
    documented_from: '8.0'
    note: From 10.11 a parser flag allows other zero points, on a DLA only.
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: zero-point-given
    operators: [QuantizeLinear, DequantizeLinear]
    rule: INT8 needs the zero point as an input
    documented_from: '8.2'
    lifted_in: '9.0'
    sources: ['onnx/onnx-tensorrt@8.5-GA:builtin_op_importers.cpp',
              'onnx/onnx-tensorrt@8.6-GA:builtin_op_importers.cpp']
  - id: unsigned-quantization
    operators: [QuantizeLinear, DequantizeLinear]
    rule: the quantized type must not be UINT8
    documented_from: '8.5'
    disputed_from: '10.10'
    note: From 10.10 the parser imports UINT8 constants, and from 10.11 a flag allows UINT8 on a DLA.
    sources: ['onnx/onnx-tensorrt@8.5-GA:builtin_op_importers.cpp', 'onnx/onnx-tensorrt@10.1-GA:onnxOpImporters.cpp',
              'NVIDIA/TensorRT:CHANGELOG.md']
  - id: positive-scale
    operators: [QuantizeLinear, DequantizeLinear]
    rule: every scale must be positive
    documented_from: '8.2'
    sources: ['onnx/onnx-tensorrt@8.5-GA:builtin_op_importers.cpp', 'NVIDIA/TensorRT@release/11.1:include/NvInfer.h']
  - id: constant-scale
    operators: [QuantizeLinear, DequantizeLinear]
    rule: the scale must be a build-time constant
    disputed_from: '10.8'
    note: Releases with FP4 also have dynamic quantization, and the reference of 11.1 drops the limit.
    sources: ['NVIDIA/TensorRT@release/8.5:include/NvInfer.h', 'NVIDIA/TensorRT@release/10.3:include/NvInfer.h',
              'NVIDIA/TensorRT@release/11.1:include/NvInfer.h']
  - id: per-channel-activation
    operators: [QuantizeLinear, DequantizeLinear]
    rule: only weights may have a scale for each channel
    doubtful: true
    note: The API reference says so, but the parser does not refuse it.
    sources: ['NVIDIA/TensorRT@release/11.1:include/NvInfer.h']
  - id: block-quantization
    operators: [QuantizeLinear, DequantizeLinear]
    rule: scales must not be given by block
    lifted_in: '10.0'
    sources: ['onnx/onnx-tensorrt@9.3:builtin_op_importers.cpp', 'onnx/onnx-tensorrt@10.1-GA:onnxOpImporters.cpp']
  - id: block-type
    operators: [QuantizeLinear, DequantizeLinear]
    rule: blocks are for INT4, FP4 and FP8 only
    since: '10.0'
    doubtful: true
    note: The API reference says so, but the parser does not refuse INT8 blocks.
    sources: ['NVIDIA/TensorRT@release/11.1:include/NvInfer.h']
  - id: dequantize-int32
    operators: [DequantizeLinear]
    rule: the input must not be INT32, as a quantized bias is
    documented_from: '8.0'
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: grid-sample-rank
    operators: [GridSample]
    rule: the input must have rank 4
    lifted_in: '11.2'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'NVIDIA/TensorRT@release/8.5:include/NvInfer.h',
              'https://docs.nvidia.com/deeplearning/tensorrt/latest/getting-started/release-notes-11/11.2.1.html']
  - id: layer-norm-outputs
    operators: [LayerNormalization]
    rule: there is no Mean or InvStdDev output
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: group-norm-21
    operators: [GroupNormalization]
    rule: the form of opset 21 is not supported
    lifted_in: '10.9'
    sources: ['NVIDIA/TensorRT:CHANGELOG.md']
  - id: conv-constant-weights
    operators: [Conv, ConvTranspose]
    rule: the weights must be an initializer
    lifted_in: '8.5'
    doubtful: true
    note: The table says so, but the parser has a path for computed weights.
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md', 'onnx/onnx-tensorrt@8.4-GA:builtin_op_importers.cpp']
  - id: conv-rank
    operators: [Conv, ConvTranspose]
    rule: there are at most three spatial dimensions
    disputed_from: '8.5'
    note: Later tables drop the limit, but no release notes add more dimensions.
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md', 'onnx/onnx-tensorrt@8.5-GA:docs/operators.md']
  - id: instance-norm-constants
    operators: [InstanceNormalization]
    rule: scale and B must be initializers
    lifted_in: '8.6'
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md']
  - id: instance-norm-rank
    operators: [InstanceNormalization]
    rule: the input must have rank 3 to 5
    lifted_in: '8.6'
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md']
  - id: reverse-sequence-static
    operators: [ReverseSequence]
    rule: the input's shape must be static
    lifted_in: '8.6'
    sources: ['onnx/onnx-tensorrt@8.5-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: range-constant-floats
    operators: [Range]
    rule: floating-point inputs must be initializers
    lifted_in: '8.4'
    sources: ['onnx/onnx-tensorrt@8.2-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: clip-constant-bounds
    operators: [Clip]
    rule: min and max must be initializers
    lifted_in: '8.2'
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md']
  - id: split-constant-sizes
    operators: [Split]
    rule: split must be an initializer
    lifted_in: '8.2'
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md']
  - id: einsum-equation
    operators: [Einsum]
    rule: the equation must have no ellipsis or diagonal
    disputed_from: '9.0'
    lifted_in: '10.12'
    note: The table drops the limit in 9.0, but the changelog adds these forms in 10.12.
    sources: ['onnx/onnx-tensorrt@8.6-GA:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: pad-constant-axes
    operators: [Pad]
    rule: axes must be an initializer
    documented_from: '10.0'
    lifted_in: '10.4'
    sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: pad-wrap
    operators: [Pad]
    rule: the mode must not be wrap
    lifted_in: '10.0'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: pad-zeros
    operators: [Pad]
    rule: only padding with a constant is supported
    lifted_in: '8.2'
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: slice-constant-axes
    operators: [Slice]
    rule: axes must be an initializer
    lifted_in: '10.3'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: squeeze-constant-axes
    operators: [Squeeze, Unsqueeze]
    rule: axes must be an initializer
    lifted_in: '10.7'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: squeeze-foldable-axes
    operators: [Squeeze, Unsqueeze]
    rule: axes must be a build-time constant
    since: '10.7'
    doubtful: true
    note: The changelog adds dynamic axes in 10.7, but the table still wants a constant.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: cumsum-constant-axis
    operators: [CumSum]
    rule: axis must be an initializer
    lifted_in: '10.8'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: cumsum-foldable-axis
    operators: [CumSum]
    rule: axis must be a build-time constant
    since: '10.8'
    doubtful: true
    note: The changelog adds dynamic axes in 10.8, but the table still wants a constant.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: pow-integer-exponent
    operators: [Pow]
    rule: the exponent must not be an integer
    lifted_in: '10.8'
    sources: ['onnx/onnx-tensorrt@10.1-GA:importerUtils.cpp', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: pow-integer-base
    operators: [Pow]
    rule: the base must not be an integer
    lifted_in: '10.12'
    sources: ['onnx/onnx-tensorrt@10.1-GA:importerUtils.cpp', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: scatter-elements-reduction
    operators: [ScatterElements]
    rule: reduction is not supported
    lifted_in: '10.0'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: scatter-nd-reduction
    operators: [ScatterND]
    rule: reduction must be none
    documented_from: '10.0'
    sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: scatter-nd-attribute
    operators: [ScatterND]
    rule: reduction must be left out, even if it is none
    since: '10.0'
    disputed_from: '10.2'
    lifted_in: '10.9'
    note: The parsers of 10.0 and 10.1 refuse the attribute, and the changelog has a fix in 10.9.
    sources: ['onnx/onnx-tensorrt@10.1-GA:onnxOpImporters.cpp', 'NVIDIA/TensorRT:CHANGELOG.md']
  - id: reduce-constant-axes
    operators: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum,
                ReduceSumSquare]
    rule: axes must be an initializer
    documented_from: '8.2'
    sources: ['onnx/onnx-tensorrt@8.2-GA:onnx2trt_utils.cpp', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: pool-dilation
    operators: [AveragePool, LpPool, MaxPool]
    rule: dilations must all be 1
    documented_from: '8.2'
    sources: ['onnx/onnx-tensorrt@8.2-GA:onnx2trt_utils.cpp', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: pool-rank
    operators: [AveragePool, MaxPool]
    rule: there are at most three spatial dimensions
    sources: ['onnx/onnx-tensorrt@8.2-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: max-pool-indices
    operators: [MaxPool]
    rule: there is no Indices output
    documented_from: '8.2'
    sources: ['onnx/onnx-tensorrt@8.2-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: resize-cubic
    operators: [Resize]
    rule: the mode must not be cubic
    lifted_in: '8.5'
    note: Later tables still leave cubic out, but the parser has it from 8.5.
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md', 'onnx/onnx-tensorrt@8.5-GA:builtin_op_importers.cpp']
  - id: resize-coordinates
    operators: [Resize]
    rule: the coordinate mode must not be tf_crop_and_resize or half_pixel_symmetric
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: resize-antialias
    operators: [Resize]
    rule: antialias is not supported
    documented_from: '10.0'
    sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: resize-aspect
    operators: [Resize]
    rule: keep_aspect_ratio_policy must be stretch
    documented_from: '10.0'
    sources: ['onnx/onnx-tensorrt@10.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: if-ranks
    operators: [If]
    rule: the branches' outputs must have the same rank
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: if-shapes
    operators: [If]
    rule: the branches' outputs must have shapes that broadcast
    disputed_from: '9.0'
    lifted_in: '10.1'
    note: The changelog has a fix for outputs of different sizes in 9.0.
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.0-GA:docs/operators.md',
              'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: loop-scan-length
    operators: [Loop]
    rule: the length of a scan output must be fixed
    documented_from: '10.1'
    doubtful: true
    note: The parser gives such an output a fixed length instead of refusing it.
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: loop-carried-shapes
    operators: [Loop]
    rule: carried values must keep their shape
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: lstm-attributes
    operators: [LSTM]
    rule: layout and input_forget must be 0
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: recurrent-activations
    operators: [GRU, LSTM, RNN]
    rule: both directions must have the same activations
    sources: ['onnx/onnx-tensorrt@8.0-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: one-hot-depth
    operators: [OneHot]
    rule: depth must be a build-time constant
    documented_from: '9.2'
    sources: ['onnx/onnx-tensorrt@9.2:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: hardmax-axis
    operators: [Hardmax]
    rule: the size along axis must be static
    sources: ['onnx/onnx-tensorrt@9.2:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: eye-like-static
    operators: [EyeLike]
    rule: the input's shape must be static
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: stft-constants
    operators: [STFT]
    rule: frame_step and window must be initializers
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: stft-real
    operators: [STFT]
    rule: the signal must be real and FP32
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: attention-rank
    operators: [Attention]
    rule: Q, K and V must have rank 4
    documented_from: '11.1'
    disputed_from: '11.2'
    note: The parser of TensorRT-RTX 1.7 takes some of this, so releases after 11.1 may too.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: attention-cache
    operators: [Attention]
    rule: there are no past or present tensors, softcap or QK output
    disputed_from: '11.2'
    note: The parser of TensorRT-RTX 1.7 takes some of this, so releases after 11.1 may too.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: tensor-scatter-layout
    operators: [TensorScatter]
    rule: the cache must have rank 4, and axis must be -2
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: deform-conv-layout
    operators: [DeformConv]
    rule: there are at most two spatial dimensions, padded alike at both ends
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: nms-constants
    operators: [NonMaxSuppression]
    rule: the box count and both thresholds must be initializers
    lifted_in: '8.5'
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md']
  - id: nms-experimental
    operators: [NonMaxSuppression]
    rule: support is experimental, and the output is padded to a fixed shape
    lifted_in: '8.5'
    doubtful: true
    note: The model may build and give other outputs.
    sources: ['onnx/onnx-tensorrt@8.4-GA:docs/operators.md', 'onnx/onnx-tensorrt@10.1-GA:docs/Changelog.md']
  - id: random-seed
    operators: [RandomNormal, RandomNormalLike, RandomUniform, RandomUniformLike]
    rule: seed is ignored
    doubtful: true
    note: The model may build and give other outputs.
    sources: ['onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: dropout-training
    operators: [Dropout]
    rule: training_mode must be an initializer, and false
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: batch-norm-training
    operators: [BatchNormalization]
    rule: training_mode must be 0
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:onnxOpCheckers.cpp']
  - id: constant-kinds
    operators: [Constant]
    rule: the value must not be sparse or text
    sources: ['onnx/onnx-tensorrt@10.1-GA:docs/operators.md', 'onnx/onnx-tensorrt@7c51a63a7191:docs/operators.md']
  - id: lp-order
    operators: [LpNormalization, LpPool]
    rule: p must be 1 or 2
    documented_from: '10.1'
    sources: ['onnx/onnx-tensorrt@10.1-GA:onnxOpCheckers.cpp']
