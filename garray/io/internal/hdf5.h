// HDF5's handles, errors, types, datasets and attributes, in garray's terms.

#ifndef GARRAY_IO_INTERNAL_HDF5_H_
#define GARRAY_IO_INTERNAL_HDF5_H_

#include <hdf5.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "garray/base/any_value.h"
#include "garray/base/element_type.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/team/mpi_lock.h"

namespace garray::internal {

// Held round every call of HDF5, which calls MPI and would otherwise print its errors.
class Hdf5Scope {
 public:
  Hdf5Scope();
  Hdf5Scope(const Hdf5Scope&) = delete;
  Hdf5Scope& operator=(const Hdf5Scope&) = delete;
  ~Hdf5Scope() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_context_); }

 private:
  MpiLock lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_context_ = nullptr;
};

// Owns an identifier of any kind, or holds a failed call's.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(other.release()) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id();

  bool valid() const { return id_ >= 0; }
  hid_t operator*() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

// "`action`: " and the root cause of the call that has just failed. If that is a lack of memory, it
// returns ResourceExhausted instead, so that a sound file is not called damaged.
absl::Status Hdf5Error(absl::StatusCode code, absl::string_view action);

// "`kind` "`name`": " before the message of `status`.
absl::Status About(absl::string_view kind, absl::string_view name, const absl::Status& status);

// Settings that keep names in UTF-8, and times out of the file.
Hdf5Id CreationList(hid_t list_class);

// Collective on a parallel file.
absl::StatusOr<Hdf5Id> CreateGroup(hid_t parent, const std::string& name);

class Dataset {
 public:
  // Collective on a parallel file.
  static absl::StatusOr<Dataset> Create(hid_t parent, const std::string& name, ElementType type,
                                        CoordSpan shape);
  // Returns NotFound, or InvalidArgument if it is no dataset, or does not hold `type` if given.
  static absl::StatusOr<Dataset> Open(hid_t parent, const std::string& name,
                                      std::optional<ElementType> type);

  // The type that a dataset holds. Returns InvalidArgument if garray has none like it.
  static absl::StatusOr<ElementType> TypeOf(hid_t parent, const std::string& name);

  hid_t id() const { return *dataset_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  // The shape of its chunks, or nothing if it has none.
  std::vector<int64_t> Chunk() const;

  // This rank's alone. `box` is not empty and has steps of 1, and the buffer has no gaps.
  absl::Status Write(const BoxRef& box, const void* values) const;
  absl::Status Read(const BoxRef& box, void* results) const;

 private:
  Dataset() = default;

  // The selections in the file and in memory.
  std::pair<Hdf5Id, Hdf5Id> Select(const BoxRef& box) const;

  Hdf5Id dataset_;
  Hdf5Id memory_type_;
  std::vector<int64_t> shape_;
};

// Collective on a parallel file. `value` is text, an integer, a bool or a real number.
absl::Status WriteAttribute(hid_t object, const std::string& name, const AnyValue& value);
// Returns NotFound, or InvalidArgument if it is not one number or one string.
absl::StatusOr<AnyValue> ReadAttribute(hid_t object, const std::string& name);

bool HasChecksum(hid_t object);
// Returns DataLoss if `object` has a checksum, and that is not `found`.
absl::Status CheckChecksum(hid_t object, uint64_t found);

}  // namespace garray::internal

#endif  // GARRAY_IO_INTERNAL_HDF5_H_
