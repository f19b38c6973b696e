#ifndef GARRAY_REMOTE_MAP_FUNCTION_H_
#define GARRAY_REMOTE_MAP_FUNCTION_H_

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "garray/base/internal/arguments.h"
#include "garray/base/internal/handle.h"
#include "garray/base/status_macros.h"
#include "garray/containers/hash_map.h"
#include "garray/containers/internal/field.h"
#include "garray/containers/internal/map_access.h"
#include "garray/containers/internal/map_core.h"
#include "garray/remote/internal/function_core.h"
#include "garray/remote/internal/key_call.h"
#include "garray/remote/internal/typed_function.h"
#include "garray/remote/remote_function.h"
#include "garray/rma/request.h"
#include "garray/team/team.h"

namespace garray {

template <class Map, class Signature>
class MapFunction;

// A RemoteFunction that runs at the owner of a key, atomically on that key's value:
//
//   using Claim = garray::MapFunction<Nodes, bool(int)>;
//   GARRAY_ASSIGN_OR_RETURN(Claim claim, Claim::Create(nodes,
//       [](uint64_t key, std::optional<Node>& node, int walker) {
//         if (!node || node->walker >= 0) return false;
//         node->walker = walker;
//         return true;
//       }));
//   GARRAY_ASSIGN_OR_RETURN(const bool mine, claim.Call(key, team.rank()));
//
// The function gets a copy of the value, or nothing if the key is absent. What it leaves there is
// stored, so it may also insert or erase the key. If it fails or throws, or the owner has no room,
// the map is unchanged. It makes no call on this map. All else is as for RemoteFunction.
template <class K, class V, class Hash, class Equal, class Result, class... Arguments>
class MapFunction<HashMap<K, V, Hash, Equal>, Result(Arguments...)> {
  using Typed = internal::TypedFunction<Result, K, Arguments...>;
  using Key = internal::ViewOf<K>;

 public:
  using Reply = internal::CallResult<Result>;

  // Collective over the map's team.
  template <
      std::invocable<const Key&, std::optional<V>&, const internal::ViewOf<Arguments>&...> Function>
  static absl::StatusOr<MapFunction> Create(HashMap<K, V, Hash, Equal>& map, Function function,
                                            const FunctionOptions& options = {}) {
    const std::shared_ptr<internal::MapCore>& core = internal::MapAccess::CoreOf(map);
    const auto body = [core, kept = std::make_shared<Function>(std::move(function))](
                          std::string_view arguments, internal::Invocation& call) {
      const auto visit = [&](std::optional<std::string>& bytes) {
        std::optional<V> value;
        if (bytes) value.emplace(internal::FromField<V>(*bytes));
        const auto with_value = [&](const Key& key, const auto&... rest) {
          return (*kept)(key, value, rest...);
        };
        Typed::Run(call, [&] { return std::apply(with_value, Typed::Unpack(arguments)); });
        bytes.reset();
        if (value) bytes.emplace(internal::ToField(*value));
      };
      return CallOnKey(core, arguments, call, visit);
    };
    internal::FunctionCore::Spec spec = Typed::SpecFor(options.name);
    spec.signature += " on " + core->label().identity();
    spec.own = core->window().CheckOpen();
    GARRAY_ASSIGN_OR_RETURN(auto calls, internal::FunctionCore::Create(map.team(), spec, body));
    return MapFunction(core, std::move(calls));
  }

  const Team& team() const { return core_->label().team(); }

  Reply Call(const Key& key, const internal::ViewOf<Arguments>&... arguments) const {
    return Typed::Call(*core_, Owner(internal::ToField(key)), key, arguments...);
  }
  void CallAsync(const Key& key, const internal::ViewOf<Arguments>&... arguments, Reply* reply,
                 Request* request = nullptr) const {
    Typed::Start(*core_, Owner(internal::ToField(key)), reply, request, /*more=*/false, key,
                 arguments...);
  }
  absl::Status CallEach(internal::ListOf<K> keys, internal::ListOf<Arguments>... arguments,
                        internal::List<Reply> replies) const {
    return Typed::CallEach(
        *core_, keys.size(), [&](int64_t i) { return Owner(keys.Get(i, kElementType<K>)); },
        replies, keys, arguments...);
  }

 private:
  MapFunction(std::shared_ptr<internal::MapCore> map, std::unique_ptr<internal::FunctionCore> core)
      : map_(std::move(map)), core_(std::move(core)) {}

  int Owner(internal::Field key) const { return OwnerOfKey(*map_, key); }

  internal::Handle<std::shared_ptr<internal::MapCore>> map_;
  internal::Handle<std::unique_ptr<internal::FunctionCore>> core_;
};

}  // namespace garray

#endif  // GARRAY_REMOTE_MAP_FUNCTION_H_
