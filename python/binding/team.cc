#include <string>
#include <string_view>
#include <vector>

#include "garray/garray.h"
#include "garray/team/internal/collective.h"
#include "python/binding/calls.h"
#include "python/binding/nanobind.h"
#include "python/binding/parts.h"
#include "python/binding/values.h"

namespace garray::python {
namespace {

internal::Elements ElementsOf(const Memory& memory) {
  return {memory.type, memory.data, memory.size};
}

// `failure` is empty, or says how this rank has failed.
void AgreeOn(const Held<Team>& team, const std::string& operation, const std::string& arguments,
             const std::string& failure) {
  Call([&] {
    return team->Agree(operation, arguments,
                       failure.empty() ? absl::OkStatus() : absl::UnknownError(failure));
  });
}

}  // namespace

void BindTeam(nb::module_& module) {
  nb::class_<Held<Team>>(module, "Team")
      .def_prop_ro("rank", [](const Held<Team>& team) { return team->rank(); })
      .def_prop_ro("size", [](const Held<Team>& team) { return team->size(); })
      .def_prop_ro("node_ranks",
                   [](const Held<Team>& team) {
                     return std::vector<int>(team->node_ranks().begin(), team->node_ranks().end());
                   })
      .def("sync", Method(&Team::Sync))
      .def("close", Method(&Team::Close))
      .def("agree", AgreeOn)
      .def("flush",
           [](const Held<Team>& team) { Call([&] { return team->FlushAll(), absl::OkStatus(); }); })
      .def("progress",
           [](const Held<Team>& team) { Call([&] { return team->Progress(), absl::OkStatus(); }); })
      .def("split", [](const Held<Team>& team, int color,
                       int key) { return Make([&] { return team->Split(color, key); }); })
      .def("allreduce",
           [](const Held<Team>& team, const Memory& values, Op op) {
             Call([&] {
               return internal::Reduce(internal::StateOf(*team), internal::Reduction::kToAll,
                                       ElementsOf(values), ElementsOf(values), op);
             });
           })
      .def("allgather", [](const Held<Team>& team, const nb::bytes& own) {
        const std::string_view text = TextOf(own);
        const std::vector<char> all = Call([&] { return team->AllGather(text); });
        return nb::bytes(all.data(), all.size());
      });
}

}  // namespace garray::python
