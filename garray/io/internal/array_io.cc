#include "garray/io/internal/array_io.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/internal/array_core.h"
#include "garray/array/internal/transfer.h"
#include "garray/base/internal/catch.h"
#include "garray/base/internal/hash.h"
#include "garray/base/internal/memory.h"
#include "garray/base/op.h"
#include "garray/base/status_macros.h"
#include "garray/io/internal/format.h"
#include "garray/io/internal/hdf5.h"
#include "garray/io/internal/share.h"
#include "garray/layout/box.h"
#include "garray/layout/internal/layout.h"
#include "garray/layout/internal/patch.h"
#include "garray/rma/internal/access.h"
#include "garray/team/team.h"

namespace garray::internal {
namespace {

constexpr Coords kUnitSteps = {1, 1, 1, 1, 1, 1, 1};

void Move(const ArrayCore& array, Access::Kind kind, const BoxRef& box, std::byte* buffer) {
  const Coords strides = DenseStrides(box);
  RunUnchecked(
      array, {.access = Access::Copy(kind, buffer), .box = box, .buffer_strides = strides.data()});
}

absl::Status Resize(std::vector<std::byte>& buffer, int64_t bytes) {
  return CatchOutOfMemory([&] { buffer.resize(bytes); });
}

// The elements from `first` up to `end` in row-major order.
struct ElementRun {
  void ForEachBox(absl::FunctionRef<void(const BoxRef& part, int64_t before)> visit) const {
    const Coords zeros = {};
    const BoxRef all = {array.layout().dims(), zeros.data(), array.layout().shape().data(),
                        kUnitSteps.data()};
    ForEachBoxOfStretch(all, first, end - first, visit);
  }

  // Its elements if they lie side by side in this rank's block, else null.
  std::byte* InPlace() const {
    int64_t start = -1;
    int64_t next = -1;
    bool adjacent = true;
    ForEachBox([&](const BoxRef& box, int64_t /*before*/) {
      array.layout().Split(box, DenseStrides(box).data(), [&](const Patch& patch) {
        if (start < 0) start = next = patch.offset;
        adjacent &=
            patch.rank == array.team().rank() && patch.offset == next && patch.run() == box.size();
        next += box.size();
      });
    });
    return adjacent ? array.OwnBlock() + (start * array.type().size) : nullptr;
  }

  const ArrayCore& array;
  int64_t first;
  int64_t end;
};

// Collective. Passes this rank's share of the array through memory, from the file if `load` and
// else from the array, and to the file unless that is null. Returns the whole array's checksum.
absl::StatusOr<uint64_t> Stream(const ArrayCore& array, const Dataset* file, bool load) {
  const int64_t size = array.type().size;
  const int64_t section = std::max<int64_t>(kSectionBytes / size, 1);
  const int64_t portion = section * std::max<int64_t>(kPortionBytes / (section * size), 1);
  const auto [first, end] = ShareOf(array.team(), DivideUp(array.layout().size(), section));
  const int64_t last = std::min(end * section, array.layout().size());
  std::vector<std::byte> buffer;
  uint64_t checksum = 0;
  absl::Status status;
  for (int64_t at = first * section; at < last && status.ok(); at += portion) {
    const ElementRun run = {array, at, std::min(at + portion, last)};
    std::byte* const in_place = run.InPlace();
    if (in_place == nullptr) status = Resize(buffer, (run.end - at) * size);
    if (!status.ok()) break;
    std::byte* const bytes = in_place != nullptr ? in_place : buffer.data();
    run.ForEachBox([&](const BoxRef& box, int64_t before) {
      std::byte* const part = bytes + (before * size);
      if (load) status.Update(file->Read(box, part));
      if (in_place == nullptr) {
        Move(array, load ? Access::Kind::kPut : Access::Kind::kGet, box, part);
      }
      if (!load && file != nullptr) status.Update(file->Write(box, part));
    });
    for (int64_t i = at; i < run.end; i += section) {
      checksum +=
          StableHash(bytes + ((i - at) * size), std::min(section, run.end - i) * size, i / section);
    }
    array.team().Progress();
  }
  GARRAY_RETURN_IF_ERROR(array.team().Agree(status));
  return array.team().AllReduce(checksum, Op::kSum);
}

// Collective, but the status is this rank's alone. Reads portions of whole chunks, so that each is
// decompressed once.
absl::Status ReadChunks(const Dataset& dataset, const std::vector<int64_t>& chunk,
                        const ArrayCore& array) {
  const CoordSpan shape = array.layout().shape();
  const int dims = array.layout().dims();
  if (array.layout().size() == 0) return absl::OkStatus();
  Coords portion = {};
  int64_t bytes = array.type().size;
  for (int d = 0; d < dims; ++d) bytes *= portion[d] = std::clamp<int64_t>(chunk[d], 1, shape[d]);
  int64_t portions = 1;
  // Small chunks cost HDF5 kilobytes of bookkeeping each.
  for (int64_t d = dims - 1, most_chunks = 1024; d >= 0; --d) {
    const int64_t chunks = std::clamp<int64_t>(std::min(kPortionBytes / bytes, most_chunks), 1,
                                               DivideUp(shape[d], portion[d]));
    portion[d] *= chunks;
    bytes *= chunks;
    most_chunks /= chunks;
    portions *= DivideUp(shape[d], portion[d]);
  }
  const auto [first, end] = ShareOf(array.team(), portions);
  if (first == end) bytes = 0;
  // The file sets the size of a chunk, up to 4 GiB, and HDF5 may hold a copy of it.
  GARRAY_RETURN_IF_ERROR(array.team().CheckMemory("its chunks", 2 * bytes));
  std::vector<std::byte> buffer;
  GARRAY_RETURN_IF_ERROR(Resize(buffer, bytes));
  for (int64_t number = first; number < end; ++number) {
    Coords lo = {};
    Coords hi = {};
    for (int64_t d = dims - 1, rest = number; d >= 0; --d) {
      lo[d] = rest % DivideUp(shape[d], portion[d]) * portion[d];
      hi[d] = std::min(lo[d] + portion[d], shape[d]);
      rest /= DivideUp(shape[d], portion[d]);
    }
    const BoxRef box = {dims, lo.data(), hi.data(), kUnitSteps.data()};
    // HDF5 may leave the buffer as it is where no chunk was ever written.
    std::ranges::fill(buffer, std::byte{});
    GARRAY_RETURN_IF_ERROR(dataset.Read(box, buffer.data()));
    Move(array, Access::Kind::kPut, box, buffer.data());
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteArray(const ArrayCore& array, const std::string& name, hid_t parent) {
  const absl::StatusOr<Dataset> dataset =
      Dataset::Create(parent, name, array.type(), array.layout().shape());
  GARRAY_RETURN_IF_ERROR(array.team().Agree(dataset.status()));
  GARRAY_ASSIGN_OR_RETURN(const uint64_t checksum, Stream(array, &*dataset, /*load=*/false));
  return array.team().Agree(WriteAttribute(dataset->id(), kChecksumAttribute, checksum));
}

absl::Status ReadArray(const Dataset& dataset, const ArrayCore& array) {
  const Team& team = array.team();
  const std::vector<int64_t> chunk = dataset.Chunk();
  if (!chunk.empty()) {
    GARRAY_RETURN_IF_ERROR(team.Agree(ReadChunks(dataset, chunk, array)));
    GARRAY_RETURN_IF_ERROR(team.Sync());
    GARRAY_ASSIGN_OR_RETURN(const bool has_checksum,
                            team.AllReduce(HasChecksum(dataset.id()), Op::kOr));
    if (!has_checksum) return absl::OkStatus();
  }
  GARRAY_ASSIGN_OR_RETURN(const uint64_t checksum,
                          Stream(array, chunk.empty() ? &dataset : nullptr, chunk.empty()));
  GARRAY_RETURN_IF_ERROR(team.Agree(CheckChecksum(dataset.id(), checksum)));
  return team.Sync();
}

}  // namespace garray::internal
