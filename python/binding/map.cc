#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/team_state.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

using HeldMap = Held<AnyHashMap>;

// Keys or values: a NumPy array, or a tuple of bytes or str.
class Items {
 public:
  explicit Items(nb::handle items) : memory_(MemoryOf(items)) {
    if (memory_) return;
    for (const nb::handle item : nb::cast<nb::tuple>(items)) texts_.push_back(TextOf(item));
  }

  AnyList list() const {
    return memory_ ? AnyList(memory_->type, memory_->data, memory_->size) : AnyList(texts_);
  }

 private:
  std::optional<Memory> memory_;
  std::vector<std::string_view> texts_;
};

// Returns for each key whether it was there before.
template <class Write>
nb::object WithOutcomes(const AnyList& keys, Write write) {
  std::vector<KeyOutcome> outcomes(keys.size());
  Call([&] { return write(outcomes); });
  std::vector<uint8_t> present(outcomes.size());
  std::ranges::transform(outcomes, present.begin(),
                         [](KeyOutcome each) { return each == KeyOutcome::kWasPresent; });
  return NewArray(std::move(present)).attr("view")("bool");
}

// Without an `op` it inserts, and with kReplace it assigns.
nb::object WriteEach(const HeldMap& map, nb::handle key_items, nb::handle value_items,
                     std::optional<Op> op) {
  const Items keys(key_items);
  const Items values(value_items);
  return WithOutcomes(keys.list(), [&](std::span<KeyOutcome> outcomes) {
    if (!op) return map->InsertEach(keys.list(), values.list(), outcomes);
    if (op == Op::kReplace) return map->InsertOrAssignEach(keys.list(), values.list(), outcomes);
    return map->AccumulateEach(keys.list(), values.list(), *op, outcomes);
  });
}

void WriteCollectively(const HeldMap& map, nb::handle key_items, nb::handle value_items, Op op) {
  const Items keys(key_items);
  const Items values(value_items);
  Call([&] {
    return op == Op::kReplace ? map->CollectiveInsertOrAssign(keys.list(), values.list())
                              : map->CollectiveAccumulate(keys.list(), values.list(), op);
  });
}

// A growing list of keys or values.
class Column {
 public:
  explicit Column(ElementType type) : type_(type) {}

  void Add(const AnyValue& item) {
    if (type_.is_string()) return texts_.push_back(item);
    numbers_.insert(numbers_.end(), item.bytes().begin(), item.bytes().end());
  }

  // A list of bytes, or a NumPy array.
  nb::object Take() {
    return type_.is_string() ? nb::cast(texts_)
                             : NewArray(std::move(numbers_)).attr("view")(DtypeOf(type_));
  }

 private:
  ElementType type_;
  std::vector<AnyValue> texts_;
  std::vector<uint8_t> numbers_;
};

std::pair<nb::object, nb::object> LocalEntries(const HeldMap& map) {
  Column keys(map->key_type());
  Column values(map->value_type());
  Call([&] {
    return map->ForEachLocal([&](const AnyValue& key, const AnyValue& value) {
      keys.Add(key);
      values.Add(value);
    });
  });
  return {keys.Take(), values.Take()};
}

}  // namespace

bool MapsCanGrow(const Team& team) {
  const internal::TeamState& state = internal::StateOf(team);
  return state.one_node() || state.transport() == Transport::kServed;
}

void BindMap(nb::module_& module) {
  using Key = const AnyValue&;
  nb::class_<HeldMap>(module, "Map")
      .def_static("create",
                  [](const Held<Team>& team, ElementType key, ElementType value,
                     const std::string& name, int64_t capacity) {
                    return Make([&] {
                      return AnyHashMap::Create(
                          *team, key, value,
                          {.name = name, .capacity = capacity, .grows = MapsCanGrow(*team)});
                    });
                  })
      .def_prop_ro("name", [](const HeldMap& map) { return map->name(); })
      .def_prop_ro("key_type", [](const HeldMap& map) { return map->key_type(); })
      .def_prop_ro("value_type", [](const HeldMap& map) { return map->value_type(); })
      .def("free", Method(&AnyHashMap::Free))
      .def("size", Method(&AnyHashMap::CollectiveSize))
      .def("owner", Method(&AnyHashMap::Owner))
      .def("insert", Method(&AnyHashMap::Insert))
      .def("assign", Method(&AnyHashMap::InsertOrAssign))
      .def("erase", Method(&AnyHashMap::Erase))
      .def("compare_exchange", Method(&AnyHashMap::CompareExchange))
      .def("fetch_op", Method(&AnyHashMap::FetchOp))
      .def("local_entries", LocalEntries)
      .def("write_each", WriteEach, nb::arg(), nb::arg(), nb::arg().none())
      .def("write_collectively", WriteCollectively)
      .def("find", [](const HeldMap& map, Key key) { return Call([&] { return map->Find(key); }); })
      .def("find_numbers",
           [](const HeldMap& map, nb::handle items, const Memory& values, const Memory& found,
              bool collective) {
             const Items keys(items);
             const std::span<bool> flags = found.As<bool>();
             Call([&] {
               return collective ? map->CollectiveFind(keys.list(), values.buffer(), flags)
                                 : map->Find(keys.list(), values.buffer(), flags);
             });
           })
      .def("find_strings",
           [](const HeldMap& map, nb::handle items, bool collective) {
             const Items keys(items);
             std::vector<std::optional<AnyValue>> values(keys.list().size());
             Call([&] {
               return collective ? map->CollectiveFind(keys.list(), values)
                                 : map->Find(keys.list(), values);
             });
             return values;
           })
      .def("erase_each", [](const HeldMap& map, nb::handle items) {
        const Items keys(items);
        return WithOutcomes(keys.list(), [&](std::span<KeyOutcome> outcomes) {
          return map->EraseEach(keys.list(), outcomes);
        });
      });
}

}  // namespace garray::python
