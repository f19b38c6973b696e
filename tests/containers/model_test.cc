// Random calls of every kind on a map, against a std::map.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "garray/containers/hash_map.h"
#include "tests/containers/fixtures.h"
#include "tests/containers/samples.h"
#include "tests/model.h"
#include "tests/mpi_test.h"

namespace garray::test {
namespace {

using Model = std::map<int64_t, int64_t>;

template <class T>
std::vector<T> Samples(const std::vector<int64_t>& numbers) {
  std::vector<T> samples(numbers.size());
  std::ranges::transform(numbers, samples.begin(), Sample<T>);
  return samples;
}

// A map beside its model. Every rank follows the model through all ranks' steps.
template <class Map>
class Twin {
 public:
  using K = typename Map::key_type;
  using V = typename Map::mapped_type;

  Twin(const Team& team, int keys)
      : map_(Map::Create(team, {.capacity = 0}).value()), keys_(keys) {}

  void Run() {
    for (int round = 0; round < 12 && !testing::Test::HasFailure(); ++round) {
      UpdateCollectively(round % 5);
      Compare();
      if (round % 4 == 3) ASSERT_OK(map_.Compact());
      const int actor = round % team().size();
      if (round == 4) ASSERT_OK(map_.Reserve(int64_t{keys_} * team().size(), 1000));
      for (int i = 0; round >= 4 && i < 80; ++i) Step(team().rank() == actor);
      Compare();
    }
  }

 private:
  const Team& team() const { return map_.team(); }
  static V Add(const typename Map::Value& a, const typename Map::Value& b) {
    return Sample<V>((NumberOf<V>(a) + NumberOf<V>(b)) % 1000);
  }
  std::optional<V> Held(int64_t key) const {
    return model_.contains(key) ? std::optional(Sample<V>(model_.at(key))) : std::nullopt;
  }

  void Step(bool acting) {
    const int kind = random_.Below(6);
    const int64_t key = random_.Below(keys_);
    const int64_t value = random_.Below(1000);
    const std::optional<V> held = Held(key);
    const int64_t expected = held && value % 2 == 0 ? model_[key] : 1000;
    if (kind == 0) model_.emplace(key, value);
    if (kind == 1 || (kind == 3 && expected != 1000)) model_[key] = value;
    if (kind == 2) model_.erase(key);
    if (kind == 4) model_[key] = (model_[key] + value) % 1000;
    if (!acting) return;
    const K k = Sample<K>(key);
    const V v = Sample<V>(value);
    if (kind == 0) EXPECT_EQ(map_.Insert(k, v).value(), !held);
    if (kind == 1) EXPECT_EQ(map_.InsertOrAssign(k, v).value(), !held);
    if (kind == 2) EXPECT_EQ(map_.Erase(k).value(), held.has_value());
    if (kind == 3) EXPECT_EQ(map_.CompareExchange(k, Sample<V>(expected), v).value(), held);
    if (kind == 4) ASSERT_OK(map_.Accumulate(k, v, Add));
    if (kind == 5) EXPECT_EQ(map_.Contains(k), held.has_value());
    EXPECT_EQ(map_.Find(k), Held(key));
  }

  // Keys repeat within a rank's list; across ranks too, where the order does not matter.
  void UpdateCollectively(int kind) {
    std::vector<int64_t> keys;
    std::vector<int64_t> values;
    for (int i = random_.Below(2 * keys_); i > 0 && kind < 4; --i) {
      const int key = random_.Below(keys_);
      const int value = random_.Below(1000);
      if (kind == 0) model_.emplace(key, value);
      if (kind == 1) model_[key] = value;
      if (kind == 2) model_[key] = (model_[key] + value) % 1000;
      if (kind == 3) model_.erase(key);
      if ((kind < 2 ? key : value) % std::min(team().size(), 4) != team().rank()) continue;
      keys.push_back(key);
      values.push_back(value);
    }
    if (kind == 0) ASSERT_OK(map_.CollectiveInsert(Samples<K>(keys), Samples<V>(values)));
    if (kind == 1) ASSERT_OK(map_.CollectiveInsertOrAssign(Samples<K>(keys), Samples<V>(values)));
    if (kind == 2) ASSERT_OK(map_.CollectiveAccumulate(Samples<K>(keys), Samples<V>(values), Add));
    if (kind == 3) ASSERT_OK(map_.CollectiveErase(Samples<K>(keys)));
    if (kind < 4) return;
    std::erase_if(model_, [](const auto& entry) { return (entry.first + entry.second) % 3 == 0; });
    ASSERT_OK(map_.CollectiveEraseIf([](const auto& key, const auto& value) {
      return (NumberOf<K>(key) + NumberOf<V>(value)) % 3 == 0;
    }));
  }

  void Compare() {
    EXPECT_EQ(map_.CollectiveSize().value(), model_.size());
    Model own = model_;
    std::erase_if(own, [&](const auto& entry) {
      return map_.Owner(Sample<K>(entry.first)) != team().rank();
    });
    Model local;
    for (const auto& [key, value] : map_.Local()) local[NumberOf<K>(key)] = NumberOf<V>(value);
    EXPECT_EQ(local, own);
    EXPECT_EQ(map_.Local().size(), own.size());

    const auto keys = Random(team().rank()).Values(team().rank() == 1 ? 0 : keys_, 0, keys_ + 9);
    std::vector<std::optional<V>> expected(keys.size());
    std::ranges::transform(keys, expected.begin(), [&](int64_t key) { return Held(key); });
    std::vector<std::optional<V>> results(keys.size(), Sample<V>(1));
    ASSERT_OK(map_.Find(Samples<K>(keys), results));
    EXPECT_EQ(results, expected);
    std::ranges::fill(results, Sample<V>(1));
    ASSERT_OK(map_.CollectiveFind(Samples<K>(keys), results));
    EXPECT_EQ(results, expected);
  }

  Map map_;
  int keys_;
  Model model_;
  Random random_ = Random(11);
};

TEST_P(Maps, WordsMatchTheModel) { Twin<Words>(team(), 3000).Run(); }
TEST_P(Maps, StringsMatchTheModel) { Twin<Strings>(team(), 200).Run(); }
TEST_P(MapsWithSmallBuffers, StringsMatchTheModel) { Twin<Strings>(team(), 700).Run(); }

// Enough for the counts of passing entries to saturate.
TEST_P(Maps, CollidingKeysMatchTheModel) {
  Twin<HashMap<int16_t, Wide, ConstantHash>>(team(), one_node() ? 600 : 50).Run();
}

}  // namespace
}  // namespace garray::test
