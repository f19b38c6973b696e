#ifndef GARRAY_GRAPH_INTERNAL_NAME_LIST_H_
#define GARRAY_GRAPH_INTERNAL_NAME_LIST_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace garray::graph_internal {

// The most bytes in a vertex's name.
inline constexpr size_t kLongestName = 8 << 10;

// Strings that lie end to end.
class NameList {
 public:
  size_t size() const { return ends_.size(); }
  std::string_view operator[](size_t index) const {
    const size_t begin = index == 0 ? 0 : ends_[index - 1];
    return {bytes_.data() + begin, ends_[index] - begin};
  }

  void Clear() {
    bytes_.clear();
    ends_.clear();
  }
  void Add(std::string_view name) {
    bytes_.append(name);
    ends_.push_back(bytes_.size());
  }

 private:
  std::string bytes_;
  std::vector<size_t> ends_;
};

}  // namespace garray::graph_internal

#endif  // GARRAY_GRAPH_INTERNAL_NAME_LIST_H_
