// The names and numbers of the file format, which docs/checkpoints.md describes. Files that users
// hold depend on them.

#ifndef GARRAY_IO_INTERNAL_FORMAT_H_
#define GARRAY_IO_INTERNAL_FORMAT_H_

#include <bit>
#include <cstdint>

namespace garray::internal {

static_assert(std::endian::native == std::endian::little, "checksums hash little-endian bytes");

inline constexpr int64_t kFormatVersion = 1;

inline constexpr const char* kReservedPrefix = "garray_";
inline constexpr const char* kFormatAttribute = "garray_format";
inline constexpr const char* kChecksumAttribute = "garray_checksum";

// An array's checksum is made of sections: as many whole elements as fit this, and at least one.
inline constexpr int64_t kSectionBytes = 64 << 10;

// The datasets in a map's group. Strings lie end to end, and a second dataset says where each ends.
struct ColumnNames {
  const char* data;
  const char* ends;
};
inline constexpr ColumnNames kKeyNames = {"keys", "key_ends"};
inline constexpr ColumnNames kValueNames = {"values", "value_ends"};

// The attributes of a graph's group. The first is the version of its layout, and the others are 0
// or 1.
inline constexpr const char* kGraphAttribute = "garray_graph";
inline constexpr int64_t kGraphVersion = 1;
inline constexpr const char* kDirectedAttribute = "directed";
inline constexpr const char* kWeightedAttribute = "weighted";
inline constexpr const char* kScatteredAttribute = "scattered";
inline constexpr const char* kNamedAttribute = "named";

// The attributes of a sparse matrix's group: the version of its layout, and its shape. Its datasets
// have SciPy's names.
inline constexpr const char* kMatrixAttribute = "garray_sparse_matrix";
inline constexpr int64_t kMatrixVersion = 1;
inline constexpr const char* kRowsAttribute = "rows";
inline constexpr const char* kColumnsAttribute = "columns";
inline constexpr const char* kRowStartsName = "indptr";
inline constexpr const char* kEntryColumnsName = "indices";
inline constexpr const char* kEntryValuesName = "data";

// No part of the format: how much a rank moves in one step.
inline constexpr int64_t kPortionBytes = 1 << 20;

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_FORMAT_H_
