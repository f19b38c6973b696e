#include "garray/io/internal/hdf5.h"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "garray/base/any_value.h"
#include "garray/base/internal/element.h"
#include "garray/base/status_macros.h"
#include "garray/io/internal/format.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"

namespace garray::internal {
namespace {

using Code = absl::StatusCode;

// Complex numbers and bool are as h5py writes them.
Hdf5Id MemoryType(ElementType type) {
  const auto size = static_cast<size_t>(type.size);
  if (type.kind == ElementKind::kBool) {
    Hdf5Id flag(H5Tenum_create(H5T_NATIVE_INT8));
    for (const int8_t value : {int8_t{0}, int8_t{1}}) {
      H5Tenum_insert(*flag, value == 0 ? "FALSE" : "TRUE", &value);
    }
    return flag;
  }
  if (type.is_string()) return MemoryType(kElementType<uint8_t>);
  if (!type.is_number()) return Hdf5Id(H5Tcreate(H5T_OPAQUE, size));
  if (type.is_complex()) {
    const hid_t part = size == 2 * sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    Hdf5Id pair(H5Tcreate(H5T_COMPOUND, size));
    H5Tinsert(*pair, "r", 0, part);
    H5Tinsert(*pair, "i", size / 2, part);
    return pair;
  }
  const std::array numbers = {
      H5T_NATIVE_INT8,   H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64, H5T_NATIVE_UINT8,
      H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return Hdf5Id(H5Tcopy(numbers[static_cast<size_t>(type.kind)]));
}

// In NumPy's words. Two types have the same name if they differ in byte order at most.
std::string NameOf(hid_t type) {
  const size_t size = H5Tget_size(type);
  const auto has_members = [&](const char* first, const char* second) {
    return H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, first) >= 0 &&
           H5Tget_member_index(type, second) >= 0;
  };
  const auto is_half = [&](unsigned member) {
    return NameOf(*Hdf5Id(H5Tget_member_type(type, member))) == absl::StrCat("float", 4 * size);
  };
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return absl::StrCat(H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int", 8 * size);
    case H5T_FLOAT:
      return absl::StrCat("float", 8 * size);
    case H5T_OPAQUE:
      return absl::StrCat("opaque ", size, "-byte");
    case H5T_ENUM:
      return has_members("FALSE", "TRUE") ? "bool" : "enumerated";
    case H5T_COMPOUND:
      return has_members("r", "i") && is_half(0) && is_half(1) ? absl::StrCat("complex", 8 * size)
                                                               : "compound";
    case H5T_STRING:
      return "string";
    default:
      return "unsupported";
  }
}

absl::Status CheckStorage(hid_t dataset) {
  const Hdf5Id list(H5Dget_create_plist(dataset));
  // HDF5 would read a source that is missing as fill values.
  if (H5Pget_layout(*list) == H5D_VIRTUAL)
    return absl::UnimplementedError("it is a virtual dataset");
  for (int i = 0; i < H5Pget_nfilters(*list); ++i) {
    std::array<char, 64> name = {};
    const H5Z_filter_t filter =
        H5Pget_filter2(*list, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    return absl::UnimplementedError(absl::StrCat("this HDF5 lacks its filter \"", name.data(),
                                                 "\" (", filter, "): compress it with gzip"));
  }
  return absl::OkStatus();
}

absl::StatusOr<AnyValue> ReadText(hid_t attribute, hid_t type) {
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    if (H5Aread(attribute, type, static_cast<void*>(&text)) < 0) {
      return Hdf5Error(Code::kDataLoss, "cannot read it");
    }
    std::string value = text == nullptr ? "" : text;
    H5free_memory(text);
    return value;
  }
  std::string value(H5Tget_size(type), '\0');
  if (H5Aread(attribute, type, value.data()) < 0)
    return Hdf5Error(Code::kDataLoss, "cannot read it");
  value.resize(std::strlen(value.c_str()));
  if (H5Tget_strpad(type) == H5T_STR_SPACEPAD) value.resize(value.find_last_not_of(' ') + 1);
  return value;
}

template <class T>
absl::StatusOr<AnyValue> ReadNumber(hid_t attribute) {
  T value = 0;
  const Hdf5Id type = MemoryType(kElementType<T>);
  if (H5Aread(attribute, *type, &value) < 0) return Hdf5Error(Code::kDataLoss, "cannot read it");
  return value;
}

}  // namespace

Hdf5Scope::Hdf5Scope() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_context_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Hdf5Id::~Hdf5Id() {
  if (!valid()) return;
  const Hdf5Scope scope;
  H5Idec_ref(id_);
}

absl::Status Hdf5Error(absl::StatusCode code, absl::string_view action) {
  struct Cause {
    std::string text;
    bool out_of_memory = false;
  } cause;
  const auto take_first = [](unsigned position, const H5E_error2_t* error, void* out) -> herr_t {
    if (position > 0) return 0;
    *static_cast<Cause*>(out) = {
        .text = error->desc == nullptr ? "" : error->desc,
        .out_of_memory = error->min_num == H5E_NOSPACE || error->min_num == H5E_CANTALLOC};
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &cause);
  if (cause.out_of_memory)
    return absl::ResourceExhaustedError("out of memory in HDF5: " + cause.text);
  return {code, absl::StrCat(action, cause.text.empty() ? "" : ": ", cause.text)};
}

absl::Status About(absl::string_view kind, absl::string_view name, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(kind, " \"", name, "\": ", status.message())};
}

Hdf5Id CreationList(hid_t list_class) {
  Hdf5Id list(H5Pcreate(list_class));
  if (list_class == H5P_LINK_CREATE || list_class == H5P_ATTRIBUTE_CREATE) {
    H5Pset_char_encoding(*list, H5T_CSET_UTF8);
  } else {
    H5Pset_obj_track_times(*list, false);
  }
  return list;
}

absl::StatusOr<Hdf5Id> CreateGroup(hid_t parent, const std::string& name) {
  const Hdf5Scope scope;
  const Hdf5Id link = CreationList(H5P_LINK_CREATE);
  const Hdf5Id list = CreationList(H5P_GROUP_CREATE);
  Hdf5Id group(H5Gcreate2(parent, name.c_str(), *link, *list, H5P_DEFAULT));
  if (!group.valid()) return Hdf5Error(absl::StatusCode::kUnavailable, "cannot create it");
  return group;
}

absl::StatusOr<Dataset> Dataset::Create(hid_t parent, const std::string& name, ElementType type,
                                        CoordSpan shape) {
  const Hdf5Scope scope;
  Dataset dataset;
  dataset.shape_.assign(shape.begin(), shape.end());
  dataset.memory_type_ = MemoryType(type);
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  const Hdf5Id space(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  const Hdf5Id link = CreationList(H5P_LINK_CREATE);
  const Hdf5Id list = CreationList(H5P_DATASET_CREATE);
  H5Pset_fill_time(*list, H5D_FILL_TIME_NEVER);
  dataset.dataset_ = Hdf5Id(
      H5Dcreate2(parent, name.c_str(), *dataset.memory_type_, *space, *link, *list, H5P_DEFAULT));
  if (!dataset.dataset_.valid()) return Hdf5Error(Code::kUnavailable, "cannot create it");
  return dataset;
}

absl::StatusOr<Dataset> Dataset::Open(hid_t parent, const std::string& name,
                                      std::optional<ElementType> type) {
  const Hdf5Scope scope;
  Dataset dataset;
  dataset.dataset_ = Hdf5Id(H5Oopen(parent, name.c_str(), H5P_DEFAULT));
  if (!dataset.dataset_.valid()) return Hdf5Error(Code::kDataLoss, "cannot open it");
  if (H5Iget_type(dataset.id()) != H5I_DATASET) {
    return absl::InvalidArgumentError("it is a map or some other group, not an array");
  }
  const Hdf5Id space(H5Dget_space(dataset.id()));
  std::array<hsize_t, H5S_MAX_RANK> extents = {};
  const int dims = H5Sget_simple_extent_dims(*space, extents.data(), nullptr);
  dataset.shape_.assign(extents.begin(), extents.begin() + std::max(dims, 0));
  if (!type) return dataset;
  Hdf5Id stored(H5Dget_type(dataset.id()));
  dataset.memory_type_ = MemoryType(*type);
  if (NameOf(*stored) != NameOf(*dataset.memory_type_)) {
    return absl::InvalidArgumentError(absl::StrCat("it holds ", NameOf(*stored), " elements, not ",
                                                   NameOf(*dataset.memory_type_)));
  }
  // HDF5 converts no opaque type into one with another tag.
  if (H5Tget_class(*stored) == H5T_OPAQUE) dataset.memory_type_ = std::move(stored);
  GARRAY_RETURN_IF_ERROR(CheckStorage(dataset.id()));
  return dataset;
}

absl::StatusOr<ElementType> Dataset::TypeOf(hid_t parent, const std::string& name) {
  const Hdf5Scope scope;
  GARRAY_ASSIGN_OR_RETURN(const Dataset dataset, Open(parent, name, std::nullopt));
  const Hdf5Id stored(H5Dget_type(dataset.id()));
  const auto size = static_cast<int64_t>(H5Tget_size(*stored));
  for (uint8_t kind = 0; kind <= static_cast<uint8_t>(ElementKind::kBool); ++kind) {
    const ElementType type = {static_cast<ElementKind>(kind), size};
    if (CheckFixedSize(type).ok() && NameOf(*MemoryType(type)) == NameOf(*stored)) return type;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("it holds ", NameOf(*stored), " elements, which garray has no type for"));
}

std::vector<int64_t> Dataset::Chunk() const {
  const Hdf5Scope scope;
  const Hdf5Id list(H5Dget_create_plist(id()));
  std::vector<hsize_t> chunk(shape_.size());
  if (H5Pget_chunk(*list, static_cast<int>(chunk.size()), chunk.data()) < 0) return {};
  return {chunk.begin(), chunk.end()};
}

std::pair<Hdf5Id, Hdf5Id> Dataset::Select(const BoxRef& box) const {
  std::array<hsize_t, kMaxDimensions> start = {};
  std::array<hsize_t, kMaxDimensions> count = {};
  for (int d = 0; d < box.dims; ++d) {
    start[d] = box.lo[d];
    count[d] = box.extent(d);
  }
  Hdf5Id in_file(H5Dget_space(id()));
  H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
  return {std::move(in_file), Hdf5Id(H5Screate_simple(box.dims, count.data(), nullptr))};
}

absl::Status Dataset::Write(const BoxRef& box, const void* values) const {
  const Hdf5Scope scope;
  const auto [in_file, in_memory] = Select(box);
  if (H5Dwrite(id(), *memory_type_, *in_memory, *in_file, H5P_DEFAULT, values) >= 0) return {};
  return Hdf5Error(Code::kUnavailable, "cannot write it, perhaps for lack of space");
}

absl::Status Dataset::Read(const BoxRef& box, void* results) const {
  const Hdf5Scope scope;
  const auto [in_file, in_memory] = Select(box);
  if (H5Dread(id(), *memory_type_, *in_memory, *in_file, H5P_DEFAULT, results) < 0) {
    return Hdf5Error(Code::kDataLoss, "cannot read it");
  }
  // NumPy takes any byte but 0 for true, and h5py stores it as it is. A C++ bool is 0 or 1.
  if (H5Tget_class(*memory_type_) == H5T_ENUM) {
    for (uint8_t& flag : std::span(static_cast<uint8_t*>(results), box.size()))
      flag = flag != 0 ? 1 : 0;
  }
  return absl::OkStatus();
}

absl::Status WriteAttribute(hid_t object, const std::string& name, const AnyValue& value) {
  const Hdf5Scope scope;
  // A number is stored as int64, uint64 or float64.
  const ElementType given = value.type();
  const bool whole = given.is_integer() || given == kElementType<bool>;
  GARRAY_ASSIGN_OR_RETURN(
      const AnyValue stored,
      value.ConvertTo(given.is_string() || given == kElementType<uint64_t> ? given
                      : whole                                              ? kElementType<int64_t>
                                                                           : kElementType<double>));
  const std::string bytes(stored.bytes());
  Hdf5Id type = MemoryType(stored.type());
  if (given.is_string()) {
    // Of fixed length, since the heap that holds other strings has no checksum.
    type = Hdf5Id(H5Tcopy(H5T_C_S1));
    H5Tset_size(*type, std::max<size_t>(bytes.size(), 1));
    H5Tset_strpad(*type, H5T_STR_NULLPAD);
    H5Tset_cset(*type, H5T_CSET_UTF8);
  }
  const Hdf5Id space(H5Screate(H5S_SCALAR));
  const Hdf5Id list = CreationList(H5P_ATTRIBUTE_CREATE);
  const Hdf5Id attribute(H5Acreate2(object, name.c_str(), *type, *space, *list, H5P_DEFAULT));
  if (attribute.valid() && H5Awrite(*attribute, *type, bytes.c_str()) >= 0) return absl::OkStatus();
  return About("attribute", name, Hdf5Error(Code::kUnavailable, "cannot write it"));
}

absl::StatusOr<AnyValue> ReadAttribute(hid_t object, const std::string& name) {
  const Hdf5Scope scope;
  if (name.empty() || name.find('\0') != std::string::npos ||
      H5Aexists(object, name.c_str()) == 0) {
    return absl::NotFoundError("there is none of that name");
  }
  const Hdf5Id attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (!attribute.valid()) return Hdf5Error(Code::kDataLoss, "cannot open it");
  const Hdf5Id type(H5Aget_type(*attribute));
  const Hdf5Id space(H5Aget_space(*attribute));
  if (const hssize_t count = H5Sget_simple_extent_npoints(*space); count != 1) {
    return absl::InvalidArgumentError(absl::StrCat("it has ", count, " values, not one"));
  }
  switch (H5Tget_class(*type)) {
    case H5T_STRING:
      return ReadText(*attribute, *type);
    case H5T_FLOAT:
      return ReadNumber<double>(*attribute);
    case H5T_INTEGER:
    case H5T_ENUM:
      return H5Tget_sign(*type) == H5T_SGN_NONE ? ReadNumber<uint64_t>(*attribute)
                                                : ReadNumber<int64_t>(*attribute);
    default:
      return absl::InvalidArgumentError("its type is " + NameOf(*type));
  }
}

bool HasChecksum(hid_t object) {
  return !absl::IsNotFound(ReadAttribute(object, kChecksumAttribute).status());
}

absl::Status CheckChecksum(hid_t object, uint64_t found) {
  const absl::StatusOr<AnyValue> stored = ReadAttribute(object, kChecksumAttribute);
  if (absl::IsNotFound(stored.status())) return absl::OkStatus();
  if (!stored.ok()) return About("attribute", kChecksumAttribute, stored.status());
  if (*stored == AnyValue(found)) return absl::OkStatus();
  return absl::DataLossError(
      absl::StrCat("its checksum is wrong, so the file is damaged; if another program changed the ",
                   "data on purpose, delete the attribute ", kChecksumAttribute));
}

}  // namespace garray::internal
