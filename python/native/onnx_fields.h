// The fields of onnx.proto that the index reads, by message.
#pragma once

#include <array>
#include <cstdint>

#include "python/native/protobuf_wire.h"

namespace snugfit::onnx {

using wire::bytes_tag;
using wire::number_tag;
using wire::Tag;

namespace model_proto {
inline constexpr Tag kIrVersion = number_tag(1);
inline constexpr Tag kGraph = bytes_tag(7);
inline constexpr Tag kOpsetImport = bytes_tag(8);
inline constexpr Tag kFunctions = bytes_tag(25);
}  // namespace model_proto

namespace graph_proto {
inline constexpr Tag kNode = bytes_tag(1);
inline constexpr Tag kInitializer = bytes_tag(5);
inline constexpr Tag kInput = bytes_tag(11);
inline constexpr Tag kOutput = bytes_tag(12);
inline constexpr Tag kValueInfo = bytes_tag(13);
inline constexpr Tag kSparseInitializer = bytes_tag(15);
}  // namespace graph_proto

namespace node_proto {
inline constexpr Tag kInput = bytes_tag(1);
inline constexpr Tag kOutput = bytes_tag(2);
inline constexpr Tag kName = bytes_tag(3);
inline constexpr Tag kOpType = bytes_tag(4);
inline constexpr Tag kAttribute = bytes_tag(5);
inline constexpr Tag kDomain = bytes_tag(7);
inline constexpr Tag kMetadataProps = bytes_tag(9);
}  // namespace node_proto

namespace attribute_proto {
inline constexpr Tag kName = bytes_tag(1);
inline constexpr Tag kTensor = bytes_tag(5);
inline constexpr Tag kGraph = bytes_tag(6);
inline constexpr Tag kTensors = bytes_tag(10);
inline constexpr Tag kGraphs = bytes_tag(11);
inline constexpr Tag kSparseTensor = bytes_tag(22);
inline constexpr Tag kSparseTensors = bytes_tag(23);
}  // namespace attribute_proto

namespace tensor_proto {
inline constexpr Tag kDim = number_tag(1);
inline constexpr Tag kPackedDims = bytes_tag(1);
inline constexpr Tag kDataType = number_tag(2);
inline constexpr Tag kName = bytes_tag(8);
inline constexpr Tag kExternalData = bytes_tag(13);
inline constexpr Tag kDataLocation = number_tag(14);
inline constexpr std::uint64_t kExternal = 1;
inline constexpr std::array<std::uint64_t, 3> kWeightTypes{1, 10, 16};  // FLOAT, FLOAT16 and BFLOAT16
}  // namespace tensor_proto

namespace sparse_tensor_proto {
inline constexpr Tag kValues = bytes_tag(1);
inline constexpr Tag kIndices = bytes_tag(2);
}  // namespace sparse_tensor_proto

namespace value_info_proto {
inline constexpr Tag kName = bytes_tag(1);
inline constexpr Tag kType = bytes_tag(2);
}  // namespace value_info_proto

namespace entry_proto {
inline constexpr Tag kKey = bytes_tag(1);
inline constexpr Tag kValue = bytes_tag(2);
}  // namespace entry_proto

}  // namespace snugfit::onnx
