// Distributions, arrays, and their transfers.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/wait.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

using HeldArray = Held<AnyArray>;

// An array's transfers are blocking unless they are given a request.
Request* RequestIn(const Held<Request>* held) { return held == nullptr ? nullptr : &**held; }

void BindDistribution(nb::module_& module) {
  nb::class_<AnyBox>(module, "Box")
      .def(nb::init<AnyIndex, AnyIndex, AnyIndex>())
      .def_prop_ro("lo", &AnyBox::lo)
      .def_prop_ro("hi", &AnyBox::hi)
      .def_prop_ro("step", &AnyBox::step);

  using D = AnyDistribution;
  nb::class_<D>(module, "Distribution")
      .def_static("block",
                  [](const AnyIndex& shape, int ranks) { return ValueOf(D::Block(shape, ranks)); })
      .def_static("block_on_grid",
                  [](const AnyIndex& shape, const AnyIndex& grid) {
                    return ValueOf(D::BlockOnGrid(shape, grid));
                  })
      .def_static("cyclic", [](const AnyIndex& shape, const AnyIndex& block,
                               int ranks) { return ValueOf(D::BlockCyclic(shape, block, ranks)); })
      .def_static("cyclic_on_grid",
                  [](const AnyIndex& shape, const AnyIndex& block, const AnyIndex& grid) {
                    return ValueOf(D::BlockCyclicOnGrid(shape, block, grid));
                  })
      .def_static("irregular",
                  [](const std::vector<std::vector<int64_t>>& bounds) {
                    return ValueOf(D::Irregular(bounds));
                  })
      .def_prop_ro("shape", &D::shape)
      .def_prop_ro("grid", &D::grid)
      .def("owner",
           [](const D& self, const AnyIndex& index) { return ValueOf(self.Locate(index)).rank; })
      .def("owned", [](const D& self, int rank) { return ValueOf(self.Owned(rank)); })
      .def("equals", [](const D& self, const D& other) { return self == other; })
      .def("describe", &D::ToString);
}

// The block with its ghost cells.
nb::object LocalBlock(const HeldArray& array, nb::handle dtype) {
  const AnyLocalView local = ValueOf(array->Local());
  if (TypeOf(dtype) != local.type()) throw nb::type_error("the dtype is not the array's");
  AnyIndex shape = local.shape();
  AnyIndex strides = local.strides();
  auto* first = static_cast<std::byte*>(local.data());
  for (size_t d = 0; d < shape.size(); ++d) {
    strides[d] *= local.type().size;
    if (local.size() == 0) continue;  // An empty block has no ghost cells.
    shape[d] += 2 * local.ghosts()[d];
    first -= local.ghosts()[d] * strides[d];
  }
  return ViewOf(dtype, first, shape, strides, array->KeepLocalMemory());
}

nb::object GlobalIndices(const HeldArray& array, int d) {
  const AnyLocalView local = ValueOf(array->Local());
  std::vector<int64_t> indices(local.shape().at(d));
  for (size_t i = 0; i < indices.size(); ++i)
    indices[i] = local.GlobalIndex(d, static_cast<int64_t>(i));
  return NewArray(std::move(indices));
}

void GetBox(const HeldArray& array, const AnyBox& box, const Memory& results,
            const Held<Request>* request) {
  const auto caller = CallerIn(array->team());
  Call([&] {
    return request != nullptr ? array->GetAsync(box, results.buffer(), RequestIn(request), caller)
                              : array->Get(box, results.buffer(), caller);
  });
}

// Without an `op` it is a put.
void WriteBox(const HeldArray& array, const AnyBox& box, const Memory& values, std::optional<Op> op,
              const Held<Request>* request) {
  const auto caller = CallerIn(array->team());
  Call([&] {
    if (request == nullptr) {
      return op ? array->Accumulate(box, values.values(), *op, caller)
                : array->Put(box, values.values(), caller);
    }
    return op ? array->AccumulateAsync(box, values.values(), *op, RequestIn(request), caller)
              : array->PutAsync(box, values.values(), RequestIn(request), caller);
  });
}

// How a list travels.
enum class Way : uint8_t { kBlocking, kAsync, kCollective };

Way WayOf(bool collective, const Held<Request>* request) {
  return collective ? Way::kCollective : request != nullptr ? Way::kAsync : Way::kBlocking;
}

void GetList(const HeldArray& array, const Memory& list, bool rows, const Memory& results,
             bool collective, const Held<Request>* request) {
  const auto caller = CallerIn(array->team());
  const std::span<const int64_t> at = list.As<int64_t>();
  const AnyBuffer<void> out = results.buffer();
  Call([&] {
    switch (WayOf(collective, request)) {
      case Way::kCollective:
        return rows ? array->CollectiveGatherRows(at, out) : array->CollectiveGather(at, out);
      case Way::kAsync:
        return rows ? array->GatherRowsAsync(at, out, RequestIn(request), caller)
                    : array->GatherAsync(at, out, RequestIn(request), caller);
      default:
        return rows ? array->GatherRows(at, out, caller) : array->Gather(at, out, caller);
    }
  });
}

void WriteList(const HeldArray& array, const Memory& list, bool rows, const Memory& values,
               std::optional<Op> op, bool collective, const Held<Request>* held) {
  const auto caller = CallerIn(array->team());
  const std::span<const int64_t> at = list.As<int64_t>();
  const AnyBuffer<const void> in = values.values();
  Request* const request = RequestIn(held);
  Call([&] {
    switch (WayOf(collective, held)) {
      case Way::kCollective:
        return rows ? array->CollectiveScatterAccumulateRows(at, in, op.value_or(Op::kReplace))
                    : array->CollectiveScatterAccumulate(at, in, op.value_or(Op::kReplace));
      case Way::kAsync:
        if (!op)
          return rows ? array->ScatterRowsAsync(at, in, request, caller)
                      : array->ScatterAsync(at, in, request, caller);
        return rows ? array->ScatterAccumulateRowsAsync(at, in, *op, request, caller)
                    : array->ScatterAccumulateAsync(at, in, *op, request, caller);
      default:
        if (!op) return rows ? array->ScatterRows(at, in, caller) : array->Scatter(at, in, caller);
        return rows ? array->ScatterAccumulateRows(at, in, *op, caller)
                    : array->ScatterAccumulate(at, in, *op, caller);
    }
  });
}

// The same for one value at all indices.
void SpreadOverList(const HeldArray& array, const Memory& list, const AnyValue& value, Op op,
                    const Held<Request>* request) {
  const auto caller = CallerIn(array->team());
  const std::span<const int64_t> at = list.As<int64_t>();
  Call([&] {
    return request != nullptr
               ? array->ScatterAccumulateAsync(at, value, op, RequestIn(request), caller)
               : array->ScatterAccumulate(at, value, op, caller);
  });
}

void BindRequest(nb::module_& module) {
  nb::class_<Held<Request>>(module, "Request")
      .def("__init__", [](Held<Request>* self) { new (self) Held<Request>(Request()); })
      .def("test",
           [](const Held<Request>& request) {
             return Call([&] { return absl::StatusOr<bool>(request->Test()); });
           })
      .def("wait", [](const Held<Request>& request) {
        Call([&] { return internal::WaitForTransferOrInterrupt([&] { return request->Test(); }); });
      });
}

}  // namespace

void BindArray(nb::module_& module) {
  BindDistribution(module);
  BindRequest(module);
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<HeldArray>(module, "Array")
      .def_static(
          "create",
          [](const Held<Team>& team, ElementType type, const AnyDistribution& distribution,
             const std::string& name, const std::optional<AnyValue>& fill, const AnyIndex& ghosts,
             const std::vector<bool>& periodic) {
            return Make([&] {
              return AnyArray::Create(*team, type, distribution, {name, fill, ghosts, periodic});
            });
          },
          given, given, given, given, optional, given, given)
      .def_prop_ro("name", [](const HeldArray& array) { return array->name(); })
      .def_prop_ro("dtype", [](const HeldArray& array) { return array->type(); })
      .def_prop_ro("distribution", [](const HeldArray& array) { return array->distribution(); })
      .def("free", Method(&AnyArray::Free))
      .def("local", LocalBlock)
      .def("global_indices", GlobalIndices)
      .def("get_box", GetBox, given, given, optional)
      .def("write_box", WriteBox, given, given, optional, optional)
      .def("get_list", GetList, given, given, given, given, optional)
      .def("write_list", WriteList, given, given, given, optional, given, optional)
      .def("spread_over_list", SpreadOverList, given, given, given, optional)
      .def(
          "fetch_op",
          [](const HeldArray& array, const Memory& list, const Memory& values,
             const Memory& results, Op op) {
            const auto caller = CallerIn(array->team());
            const std::span<const int64_t> at = list.As<int64_t>();
            Call([&] { return array->FetchOp(at, values.values(), results.buffer(), op, caller); });
          })
      .def("load",
           [](const HeldArray& array, const AnyBox& box, const Memory& results) {
             const auto caller = CallerIn(array->team());
             Call([&] { return array->Load(box, results.buffer(), caller); });
           })
      .def("compare_exchange",
           [](const HeldArray& array, const AnyIndex& index, const AnyValue& expected,
              const AnyValue& desired) {
             const auto caller = CallerIn(array->team());
             return Call([&] { return array->CompareExchange(index, expected, desired, caller); });
           })
      .def("wait_until",
           [](const HeldArray& array, const AnyIndex& index, const AnyValue& value) {
             const auto caller = CallerIn(array->team());
             return Call([&] { return WaitUntil(*array, index, value, caller); });
           })
      .def(
          "flush",
          [](const HeldArray& array, std::optional<int> rank, bool local) {
            Call([&] {
              if (rank) return local ? array->FlushLocal(*rank) : array->Flush(*rank);
              local ? array->FlushLocalAll() : array->FlushAll();
              return absl::OkStatus();
            });
          },
          optional, given);

  nb::class_<Held<Halo>>(module, "Halo")
      .def_static("create",
                  [](const HeldArray& array) { return Make([&] { return Halo::Create(*array); }); })
      .def("start", Method(&Halo::Start))
      .def("wait", Method(&Halo::Wait));
}

}  // namespace garray::python
