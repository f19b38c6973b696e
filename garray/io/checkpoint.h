// Arrays, maps, graphs, sparse matrices and small attributes in one HDF5 file. docs/checkpoints.md
// is the manual.
//
//   GARRAY_RETURN_IF_ERROR(
//       garray::SaveCheckpoint(team, "run.h5", {{"grid", grid}, {"step", step}}));
//
//   GARRAY_ASSIGN_OR_RETURN(const auto reader, garray::CheckpointReader::Open(team, "run.h5"));
//   GARRAY_ASSIGN_OR_RETURN(auto grid, reader.LoadArray<double, 2>("grid"));
//   GARRAY_ASSIGN_OR_RETURN(const int64_t step, reader.Attribute<int64_t>("step"));

#ifndef GARRAY_IO_CHECKPOINT_H_
#define GARRAY_IO_CHECKPOINT_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/array/any_array.h"
#include "garray/array/array.h"
#include "garray/base/any_value.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/containers/any_hash_map.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/multi_map.h"
#include "garray/io/checkpoint_entry.h"
#include "garray/io/internal/contents.h"
#include "garray/io/internal/file_reader.h"
#include "garray/layout/any_distribution.h"
#include "garray/layout/distribution.h"
#include "garray/linear/sparse_matrix.h"
#include "garray/team/team.h"

namespace garray {

// Something to save: an array, a map, a graph or a matrix, which is borrowed, or an attribute. Its
// name has 1 to 255 bytes. That of an attribute does not begin "garray_", and any other has no '/'.
class CheckpointItem {
 public:
  template <class T, int N>
  CheckpointItem(const std::string& name, const Array<T, N>& array)
      : item_(Object{.name = name, .array = internal::ArrayAccess::CoreOf(array)}) {}
  CheckpointItem(const std::string& name, const AnyArray& array)
      : item_(Object{.name = name, .array = internal::AnyArrayAccess::CoreOf(array)}) {}

  template <class K, class V, class Hash, class Equal>
  CheckpointItem(const std::string& name, const HashMap<K, V, Hash, Equal>& map)
      : item_(Object{.name = name, .map = internal::MapAccess::CoreOf(map).get()}) {}
  template <class K, class V, class Hash, class Equal>
  CheckpointItem(const std::string& name, const MultiMap<K, V, Hash, Equal>& map)
      : item_(Object{.name = name, .map = internal::MultiMapAccess::CoreOf(map).get()}) {}
  CheckpointItem(const std::string& name, const AnyHashMap& map)
      : item_(Object{.name = name, .map = &*map.core_}) {}

  // Its properties are arrays, and so items of their own. Saving takes a copy of its arcs.
  CheckpointItem(const std::string& name, const Graph& graph)
      : item_(Object{.name = name, .graph = &graph}) {}
  // Saving takes a copy of its entries.
  CheckpointItem(const std::string& name, const AnySparseMatrix& matrix)
      : item_(Object{.name = name, .matrix = &matrix}) {}

  // An attribute is a number, or text of up to 32 KiB with no zero byte.
  template <class T>
    requires internal::AttributeNumber<T> || std::same_as<T, AnyValue>
  CheckpointItem(std::string name, T value) : item_(Attribute(std::move(name), std::move(value))) {}
  CheckpointItem(std::string name, std::string_view text)
      : item_(Attribute(std::move(name), text)) {}

 private:
  friend absl::Status SaveCheckpoint(const Team& team, const std::string& path,
                                     const std::vector<CheckpointItem>& items);

  using Object = internal::Contents::Object;
  using Attribute = internal::Contents::Attribute;

  std::variant<Object, Attribute> item_;
};

// Collective; it begins with a Sync. Every rank passes the same `items`, which belong to `team`.
// Replaces the file at `path`, which every rank can reach, all or nothing: it is on disk on return,
// and after an error or a crash the earlier one is whole. Returns ResourceExhausted if the disk
// lacks the room, or if a rank would pass its limit on file size, file descriptors or memory.
absl::Status SaveCheckpoint(const Team& team, const std::string& path,
                            const std::vector<CheckpointItem>& items);

// An open checkpoint, or any HDF5 file. Calls are not collective unless they say so. They return
// NotFound for a missing name, InvalidArgument for a wrong shape or type, DataLoss for damage, and
// ResourceExhausted if a rank is out of memory or file descriptors.
class CheckpointReader {
 public:
  // Collective.
  static absl::StatusOr<CheckpointReader> Open(const Team& team, const std::string& path) {
    GARRAY_ASSIGN_OR_RETURN(auto file, internal::FileReader::Open(team, path));
    return CheckpointReader(std::move(file));
  }

  const Team& team() const { return file_->team(); }

  // All but the attributes at the top of the file, sorted by name; and those of two kinds alone.
  const std::vector<std::string>& names() const { return file_->names(); }
  absl::StatusOr<std::vector<std::string>> GraphNames() const;
  absl::StatusOr<std::vector<std::string>> SparseMatrixNames() const;

  // All that it holds: the arrays and maps, also those inside groups, and then the attributes, each
  // sorted by name. A graph or a sparse matrix is a group of arrays.
  absl::StatusOr<std::vector<CheckpointEntry>> List() const { return file_->List(); }

  // The entry of an array, or why it cannot be loaded.
  absl::StatusOr<CheckpointEntry> DescribeArray(const std::string& name) const {
    return file_->DescribeArray(name);
  }

  // The shape of an array. The second form is for a Distribution, and takes N dimensions only.
  absl::StatusOr<std::vector<int64_t>> Shape(const std::string& name) const {
    return file_->Shape(name, std::nullopt);
  }
  template <int N>
  absl::StatusOr<Index<N>> Shape(const std::string& name) const {
    GARRAY_ASSIGN_OR_RETURN(const std::vector<int64_t> shape, file_->Shape(name, N));
    return internal::ToIndex<N>(shape);
  }

  // T is std::string, or a number: OutOfRange if an integer does not fit it.
  template <class T>
    requires internal::AttributeNumber<T> || std::same_as<T, std::string>
  absl::StatusOr<T> Attribute(const std::string& name) const {
    GARRAY_ASSIGN_OR_RETURN(const AnyValue value, AnyAttribute(name, kElementType<T>));
    return value.As<T>();
  }

  // Collective. Return a new array, in blocks or with a distribution of the stored shape. Unless
  // `options` name it, it is called `name`, which may be a path such as "fields/heat".
  template <class T, int N = 1>
  absl::StatusOr<Array<T, N>> LoadArray(const std::string& name,
                                        const ArrayOptions<T, N>& options = {}) const {
    GARRAY_ASSIGN_OR_RETURN(const CheckpointEntry entry,
                            file_->BeginArray(name, {kElementType<T>, N}));
    return Load(name, internal::ToIndex<N>(entry.shape), options);
  }
  template <class T, int N = 1>
  absl::StatusOr<Array<T, N>> LoadArray(const std::string& name,
                                        const std::type_identity_t<Distribution<N>>& distribution,
                                        const ArrayOptions<T, N>& options = {}) const {
    const internal::Layout& layout = internal::DistributionAccess::LayoutOf(distribution);
    GARRAY_RETURN_IF_ERROR(file_->BeginArray(name, {kElementType<T>, N, layout.shape()}).status());
    return Load(name, distribution, options);
  }

  // Collective. Returns a new map, with room for what it holds or for `options`, whichever is more.
  template <class K, class V, class Hash = void, class Equal = void>
  absl::StatusOr<HashMap<K, V, Hash, Equal>> LoadMap(const std::string& name,
                                                     HashMapOptions options = {}) const {
    GARRAY_RETURN_IF_ERROR(file_->BeginMap(name).status());
    if (options.name.empty()) options.name = name;
    GARRAY_ASSIGN_OR_RETURN(auto map, HashMap<K, V, Hash, Equal>::Create(file_->team(), options));
    GARRAY_RETURN_IF_ERROR(file_->FillMap(name, *internal::MapAccess::CoreOf(map)));
    return map;
  }

  // The same for a MultiMap. Each key's values keep their order.
  template <class K, class V, class Hash = void, class Equal = void>
  absl::StatusOr<MultiMap<K, V, Hash, Equal>> LoadMultiMap(const std::string& name,
                                                           HashMapOptions options = {}) const {
    GARRAY_RETURN_IF_ERROR(file_->BeginMap(name).status());
    if (options.name.empty()) options.name = name;
    GARRAY_ASSIGN_OR_RETURN(auto map, MultiMap<K, V, Hash, Equal>::Create(file_->team(), options));
    GARRAY_RETURN_IF_ERROR(file_->FillMap(name, *internal::MultiMapAccess::CoreOf(map)));
    return map;
  }
  // Collective. The same into an empty map of this team, such as one with a placement. After an
  // error it may hold some of the entries.
  template <class K, class V, class Hash, class Equal>
  absl::Status LoadInto(const std::string& name, HashMap<K, V, Hash, Equal>& map) const {
    GARRAY_RETURN_IF_ERROR(file_->BeginMap(name).status());
    return file_->FillMap(name, *internal::MapAccess::CoreOf(map));
  }
  template <class K, class V, class Hash, class Equal>
  absl::Status LoadInto(const std::string& name, MultiMap<K, V, Hash, Equal>& map) const {
    GARRAY_RETURN_IF_ERROR(file_->BeginMap(name).status());
    return file_->FillMap(name, *internal::MultiMapAccess::CoreOf(map));
  }

  // Collective. Returns a graph, which is called `name`; include garray/graph/graph.h. Its vertices
  // and arcs have the numbers that they had, so LoadArray with its distribution() or its
  // arc_distribution() brings back a property.
  absl::StatusOr<Graph> LoadGraph(const std::string& name) const;

  // Collective. Returns a sparse matrix, which is called `name` unless `options` name it.
  template <class T>
  absl::StatusOr<SparseMatrix<T>> LoadSparseMatrix(const std::string& name,
                                                   const SparseMatrixOptions& options = {}) const {
    GARRAY_ASSIGN_OR_RETURN(const AnySparseMatrix any, LoadAnySparseMatrix(name, options));
    return any.As<T>();
  }

  // An attribute, an array, a map and a matrix, in the types and dimensions that the file has. An
  // attribute is converted to `type`, if that is given.
  absl::StatusOr<AnyValue> AnyAttribute(const std::string& name,
                                        std::optional<ElementType> type = {}) const {
    return file_->Attribute(name, type);
  }
  absl::StatusOr<AnyArray> LoadAnyArray(const std::string& name,
                                        AnyArrayOptions options = {}) const;
  absl::StatusOr<AnyArray> LoadAnyArray(const std::string& name,
                                        const AnyDistribution& distribution,
                                        AnyArrayOptions options = {}) const;
  absl::StatusOr<AnyHashMap> LoadAnyMap(const std::string& name, HashMapOptions options = {}) const;
  absl::StatusOr<AnySparseMatrix> LoadAnySparseMatrix(const std::string& name,
                                                      SparseMatrixOptions options = {}) const;

 private:
  explicit CheckpointReader(std::shared_ptr<const internal::FileReader> file)
      : file_(std::move(file)) {}

  template <class Shape, class T, int N>
  absl::StatusOr<Array<T, N>> Load(const std::string& name, const Shape& shape,
                                   ArrayOptions<T, N> options) const {
    if (options.name.empty()) options.name = name;
    GARRAY_ASSIGN_OR_RETURN(auto array, Array<T, N>::Create(file_->team(), shape, options));
    GARRAY_RETURN_IF_ERROR(file_->FillArray(name, *internal::ArrayAccess::CoreOf(array)));
    return array;
  }

  internal::Handle<std::shared_ptr<const internal::FileReader>> file_;
};

}  // namespace garray

#endif  // GARRAY_IO_CHECKPOINT_H_
